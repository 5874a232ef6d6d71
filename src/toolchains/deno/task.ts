/** The command of a task in the text of a deno.json, which may hold comments. A task is a string, or has a `command`. */
export function taskIn(config: string, name: string): string | undefined {
  const bare = config.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g, '$1');
  try {
    const task = JSON.parse(bare.replace(/("(?:\\.|[^"\\])*")|,(?=\s*[}\]])/g, '$1')).tasks?.[name];
    const command = task?.command ?? task;
    return typeof command === 'string' ? command : undefined;
  } catch {
    return undefined;
  }
}
