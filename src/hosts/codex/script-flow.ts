// Follows the results of a code-mode script's tool calls through the script, to see whether it only prints them.
import type { AnyNode, CallExpression, Pattern, Program } from 'acorn';

/** What a value may hold: nothing of a command's output, results (alone or in collections), or the text itself. */
const CLEAN = 0;
const RESULT = 1;
const TEXT = 2;
type Taint = number;

/** Fields of a result, or of a collection of results, that are the same for a pointer as for the text. */
const UNAFFECTED = ['exit_code', 'session_id', 'status', 'length'];
const FROM_TEXT = ['output', 'original_token_count'];
/** Names that are understood only where they are called in the usual way. */
const RESERVED = ['tools', 'text', 'eval', 'Function', 'globalThis', 'arguments'];
const CHILDREN = ['init', 'test', 'update', 'block', 'handler', 'finalizer', 'body', 'consequent', 'alternate'];

class Computes extends Error {}

function refuse(): never {
  throw new Computes();
}

const nameOf = (node: AnyNode): string | undefined =>
  node.type === 'Identifier' ? node.name : node.type === 'Literal' ? String(node.value) : undefined;

/** Names are not told apart by scope, which can only taint more. Any syntax that is not listed counts as computing. */
class Flow {
  private readonly names = new Map<string, Taint>();
  /** Names that hold a position in a list, and names that were declared as a new list. */
  private readonly counters = new Set<string>();
  private readonly lists = new Set<string>();
  private returned: Taint = CLEAN;
  grew = false;

  visit(node: AnyNode | null | undefined): Taint {
    if (!node) return CLEAN;
    switch (node.type) {
      case 'Literal':
      case 'EmptyStatement':
      case 'BreakStatement':
      case 'ContinueStatement':
        return CLEAN;
      case 'Identifier':
        return RESERVED.includes(node.name) ? refuse() : (this.names.get(node.name) ?? CLEAN);
      case 'Program':
      case 'BlockStatement':
      case 'IfStatement':
      case 'ForStatement':
      case 'WhileStatement':
      case 'TryStatement':
      case 'CatchClause':
        // A test may see the text itself, since a pointer is as truthy as what it stands for.
        return this.most(CHILDREN.flatMap((key) => (node as unknown as Record<string, AnyNode>)[key] ?? []));
      case 'ExpressionStatement':
      case 'ChainExpression':
        return this.visit(node.expression);
      case 'AwaitExpression':
        return this.visit(node.argument);
      case 'SpreadElement':
        return this.field(this.visit(node.argument));
      case 'ReturnStatement':
        this.returned = Math.max(this.visit(node.argument), this.returned);
        return CLEAN;
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) {
          if (id.type === 'Identifier' && init?.type === 'ArrayExpression') this.lists.add(id.name);
          if (id.type === 'Identifier' && init?.type === 'Literal' && init.value === 0) this.counters.add(id.name);
          this.bind(id, this.visit(init));
        }
        return CLEAN;
      case 'ForOfStatement': {
        const item = this.visit(node.right);
        if (item === TEXT && !this.lists.has(nameOf(node.right) ?? '')) refuse();
        this.bind(node.left.type === 'VariableDeclaration' ? (node.left.declarations[0]?.id ?? null) : node.left, item);
        return this.visit(node.body);
      }
      case 'AssignmentExpression': {
        const value = node.operator === '=' ? this.visit(node.right) : this.joined([node.left, node.right]);
        if (value && !['=', '+='].includes(node.operator)) refuse();
        return this.bind(node.left, value);
      }
      case 'ArrayExpression':
        return this.most(node.elements);
      case 'ObjectExpression':
        return this.most(node.properties);
      case 'Property':
        if (node.computed) this.clean([node.key]);
        // A result that is kept under such a name must not come out clean.
        if (node.computed || UNAFFECTED.includes(nameOf(node.key) ?? '')) return this.joined([node.value]);
        return this.visit(node.value);
      case 'TemplateLiteral':
        return this.joined(node.expressions);
      case 'BinaryExpression':
        return node.operator === '+' ? this.joined([node.left, node.right]) : this.clean([node.left, node.right]);
      case 'LogicalExpression':
        return this.most([node.left, node.right]);
      case 'ConditionalExpression':
        this.visit(node.test);
        return this.most([node.consequent, node.alternate]);
      case 'UnaryExpression':
      case 'UpdateExpression':
      case 'ThrowStatement':
        if (node.type !== 'UnaryExpression' || node.operator !== '!') return this.clean([node.argument]);
        this.visit(node.argument);
        return CLEAN;
      case 'NewExpression':
        return this.clean([node.callee, ...node.arguments]);
      case 'MemberExpression': {
        if (!node.computed) return this.field(this.visit(node.object), nameOf(node.property));
        const key = nameOf(node.property) ?? '';
        const position = node.property.type === 'Literal' ? /^\d+$/.test(key) : this.counters.has(key);
        const holder = this.visit(node.object);
        this.clean([node.property]);
        return holder === CLEAN || (holder === RESULT && position) ? holder : refuse();
      }
      case 'CallExpression':
        return this.call(node);
      default:
        return refuse();
    }
  }

  private most(nodes: readonly (AnyNode | null)[]): Taint {
    return Math.max(CLEAN, ...nodes.map((node) => this.visit(node)));
  }

  private joined(nodes: readonly AnyNode[]): Taint {
    return this.most(nodes) ? TEXT : CLEAN;
  }

  private clean(nodes: readonly AnyNode[]): Taint {
    return this.most(nodes) ? refuse() : CLEAN;
  }

  private field(holder: Taint, name = ''): Taint {
    if (holder === TEXT) return name === 'length' || /^\d*$/.test(name) ? refuse() : TEXT;
    if (holder === CLEAN || UNAFFECTED.includes(name)) return CLEAN;
    return FROM_TEXT.includes(name) ? TEXT : RESULT;
  }

  private bind(target: Pattern | null, value: Taint): Taint {
    if (target?.type === 'Identifier') {
      if (value > this.visit(target)) {
        this.names.set(target.name, value);
        this.grew = true;
      }
    } else if (target?.type === 'ArrayPattern' && value !== TEXT) {
      for (const element of target.elements) this.bind(element, value);
    } else if (target?.type === 'ObjectPattern') {
      for (const part of target.properties) {
        if (part.type !== 'Property' || part.computed) refuse();
        this.bind(part.value, this.field(value, nameOf(part.key)));
      }
    } else if (target) refuse();
    return value;
  }

  private call({ callee, arguments: args }: CallExpression): Taint {
    if (callee.type !== 'MemberExpression' || callee.computed) {
      if (nameOf(callee) === 'String') return this.joined(args);
      if (nameOf(callee) !== 'text') return this.clean([callee, ...args]);
      this.most(args);
      return CLEAN;
    }
    const owner = nameOf(callee.object) ?? '';
    const method = nameOf(callee.property) ?? '';
    if (owner === 'tools') return this.clean(args) || RESULT;
    if (owner === 'JSON' && method === 'stringify') return this.clean(args.slice(1)) || this.joined(args.slice(0, 1));
    if (owner === 'Promise' && ['all', 'allSettled'].includes(method)) return this.most(args);
    const receiver = this.visit(callee.object);
    if (['map', 'forEach', 'then'].includes(method)) return this.callback(args, receiver);
    if (method === 'entries') return receiver;
    if (['join', 'trim', 'trimEnd'].includes(method)) return this.clean(args) || (receiver ? TEXT : CLEAN);
    if (method !== 'push' || !this.lists.has(owner)) return receiver ? refuse() : this.clean(args);
    this.bind(callee.object as Pattern, this.most(args));
    return CLEAN;
  }

  private callback([callback, ...rest]: CallExpression['arguments'], item: Taint): Taint {
    if (rest.length === 0 && callback && nameOf(callback) === 'text') return CLEAN;
    if (rest.length > 0 || callback?.type !== 'ArrowFunctionExpression' || callback.params.length > 2) return refuse();
    const [first = null, position] = callback.params;
    this.bind(first, item);
    if (position) this.counters.add(nameOf(position) ?? refuse());
    const outer = this.returned;
    this.returned = CLEAN;
    const body = this.visit(callback.body);
    const value = callback.expression ? body : this.returned;
    this.returned = outer;
    return value;
  }
}

/** Whether nothing but what the script prints depends on the text of a tool's result. */
export function onlyPrints(program: Program): boolean {
  const flow = new Flow();
  try {
    do {
      flow.grew = false;
      flow.visit(program);
    } while (flow.grew);
    return true;
  } catch (error) {
    if (error instanceof Computes) return false;
    throw error;
  }
}
