export { diskPath, foldersAbove } from './raw-paths.ts';
