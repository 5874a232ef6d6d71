import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Handler } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { InputError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';

/** Serves the built page from memory: no request becomes a path, and an upgrade cannot change it under a server. */
export function assets(folder: string): Handler {
  const names = ifPresent(() => readdirSync(folder)) ?? [];
  if (!names.includes('index.html')) {
    throw new InputError(`The workbench's page is missing from ${folder}. Install lh-codex-kit again.`);
  }
  const files = new Map(names.map((name) => [name, readFileSync(join(folder, name))]));
  return (context) => {
    const name = context.req.path.slice(1) || 'index.html';
    const [file, type] = [files.get(name), getMimeType(name)];
    return file && type ? context.body(new Uint8Array(file), 200, { 'content-type': type }) : context.notFound();
  };
}
