// Drives Codex through its app server, as the TUI and the editors do: turns can be steered and interrupted.
import { createInterface } from 'node:readline';
import type { Fixture, SessionOptions } from './fixture.ts';
import type { Model } from './model.ts';
import { until } from './tiny.ts';

// biome-ignore lint/suspicious/noExplicitAny: Codex's protocol is large, and a test reads a field or two of it.
type Message = any;

export class Interactive {
  readonly messages: Message[] = [];
  thread = '';
  private turn = '';
  private lastId = 0;
  private readonly server;

  private constructor(
    fixture: Fixture,
    readonly model: Model,
  ) {
    this.server = fixture.exec(['codex', 'app-server'], { stdin: 'pipe', buffer: false, stderr: 'ignore' });
    createInterface({ input: this.server.stdout }).on('line', (line) => this.messages.push(JSON.parse(line)));
  }

  /** Opens a thread, lends it to `work`, and ends Codex. */
  static async session(
    fixture: Fixture,
    options: SessionOptions,
    work: (codex: Interactive) => Promise<void>,
  ): Promise<void> {
    const codex = new Interactive(fixture, await fixture.serve(options));
    try {
      await codex.request('initialize', {
        clientInfo: { name: 'test', version: '1' },
        capabilities: { experimentalApi: true },
      });
      codex.send({ method: 'initialized' });
      const started = await codex.request('thread/start', {
        cwd: fixture.repo,
        sandbox: 'workspace-write',
        approvalPolicy: 'never',
      });
      codex.thread = started.thread.id;
      await work(codex);
    } finally {
      codex.server.stdin?.end();
      codex.model.close();
      await codex.server;
    }
  }

  private send(message: object): void {
    this.server.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  async request(method: string, params: object): Promise<Message> {
    const id = ++this.lastId;
    this.send({ id, method, params });
    const reply = () => this.messages.find((message) => message.id === id && !message.method);
    await until(reply, `a reply to ${method}`);
    if (reply().error) throw new Error(`${method}: ${reply().error.message}`);
    return reply().result;
  }

  async begin(text: string, more: object = {}): Promise<void> {
    this.turn = (
      await this.request('turn/start', { threadId: this.thread, input: [{ type: 'text', text }], ...more })
    ).turn.id;
  }

  ended(): Promise<void> {
    return until(() =>
      this.messages.some(({ method, params }) => method === 'turn/completed' && params.turn.id === this.turn),
    );
  }

  /** One whole turn. */
  async ask(text: string, more?: object): Promise<void> {
    await this.begin(text, more);
    await this.ended();
  }

  async steer(text: string): Promise<void> {
    await this.request('turn/steer', {
      threadId: this.thread,
      expectedTurnId: this.turn,
      input: [{ type: 'text', text }],
    });
  }

  /** Esc. */
  async interrupt(): Promise<void> {
    await this.request('turn/interrupt', { threadId: this.thread, turnId: this.turn });
    await this.ended();
  }

  /** What the root's hooks showed the user. */
  get notices(): string {
    const hooks = this.messages.filter(
      ({ method, params }) => method === 'hook/completed' && params.threadId === this.thread,
    );
    const entries = hooks.flatMap(({ params }) => params.run.entries);
    return entries.flatMap(({ kind, text }) => (kind === 'warning' ? [text] : [])).join('\n');
  }

  /** All that the root's model had seen by its last request. */
  get manager(): string {
    return this.model.requests.findLast(({ role }) => role === 'root')?.text ?? '';
  }
}
