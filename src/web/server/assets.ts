import { readFileSync } from 'node:fs';
import type { Handler } from 'hono';
import { getMimeType } from 'hono/utils/mime';

/** Serves the built page from memory: no request becomes a path, and an upgrade cannot change it under a server. */
export function assets(page: string): Handler {
  const files = new Map<string, string>(Object.entries(JSON.parse(readFileSync(page, 'utf8')).files));
  return (context) => {
    const name = context.req.path.slice(1) || 'index.html';
    const [file, type] = [files.get(name), getMimeType(name)];
    return file && type ? context.body(file, 200, { 'content-type': type }) : context.notFound();
  };
}
