// Paths from a repository's root, as git spells them. The root itself is the empty path.

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const within = (folder: string, path: string): boolean => folder === '' || `${path}/`.startsWith(`${folder}/`);
export const child = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** A folder, then each one above it, up to the root. */
export const upwards = (folder: string): string[] => (folder === '' ? [''] : [folder, ...upwards(folderOf(folder))]);
