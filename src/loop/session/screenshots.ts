import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Host } from '../../hosts/host.ts';
import type { Artifacts } from '../../journal/artifacts.ts';
import { ArtifactFolder } from '../../workspace/results/artifact-folder.ts';

/** Keeps the images that a reviewer got from MCP tools, as `1-browser_take_screenshot.png` and so on. */
export async function keepScreenshots(
  { screenshotsIn }: Host,
  transcript: string | null,
  logs: string,
): Promise<Artifacts | undefined> {
  if (transcript === null || !existsSync(transcript)) return undefined;
  const kept = new ArtifactFolder(logs, `review-${randomBytes(6).toString('hex')}`);
  let n = 0;
  try {
    for await (const { tool, image } of screenshotsIn(transcript)) {
      const name = `${++n}-${tool.replace(/[^\w-]/g, '_').slice(0, 60)}`;
      const extension = /^image\/([a-z]{1,8})/.exec(image?.mimeType ?? '')?.[1] ?? 'bin';
      if (image) kept.add(`${name}.${extension}`, () => Buffer.from(image.base64, 'base64'));
      else kept.leaveOut(name, 'unrecorded');
    }
  } catch {
    // The review stands without them.
    kept.leaveOut("the reviewer's transcript", 'not-copied');
  }
  return kept.record();
}
