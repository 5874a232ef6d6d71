/** One word for the platform's shell, whatever the text holds. PowerShell takes curly quotes for straight ones. */
export function quoteOn(platform: NodeJS.Platform, text: string): string {
  return `'${platform === 'win32' ? text.replace(/['\u2018-\u201b]/g, '$&$&') : text.replaceAll("'", "'\\''")}'`;
}

export const quote = (text: string): string => quoteOn(process.platform, text);
