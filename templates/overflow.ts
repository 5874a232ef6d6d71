/** Comes before the start of a text that is too long for the host to pass on whole. */
export function overflowNote(path: string, text: string): string {
  const size = `${text.split('\n').length} lines, ${Math.ceil(Buffer.byteLength(text) / 1000)} KB`;
  return `[lh] Only the start of this message fits here. All of it binds you, so first read ${path} (${size}) to its end, in parts if the output is cut.`;
}
