/** The values given to these options, as `--name value` or `--name=value`. */
export function optionValues(args: string[], names: string[]): string[] {
  return args.flatMap((arg, at) => {
    if (names.includes(arg)) return args.slice(at + 1, at + 2);
    const name = names.find((option) => arg.startsWith(`${option}=`));
    return name ? [arg.slice(name.length + 1)] : [];
  });
}

/** The arguments from the first that is neither an option nor the value of one in `valued`. */
export function afterOptions(args: string[], valued: string[] = []): string[] {
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !valued.includes(args[index - 1] ?? ''));
  return at < 0 ? [] : args.slice(at);
}

export function operands(args: string[], valued: string[] = []): string[] {
  return args.filter((arg, at) => !arg.startsWith('-') && !valued.includes(args[at - 1] ?? ''));
}
