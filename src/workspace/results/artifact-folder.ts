import { isUtf8 } from 'node:buffer';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ARTIFACT_LIMITS, type Artifacts, type Omission } from '../../journal/artifacts.ts';
import { attempt } from '../../system/errors.ts';
import { secretMask } from '../../system/secrets.ts';
import { clip, oneLine } from '../../system/text.ts';

const MAX_NAMED = 3;

/** Fills one folder among a run's logs, as far as the limits allow. The folder is made with its first file. */
export class ArtifactFolder {
  private readonly artifacts: Artifacts;
  /** The bytes that it can still take. */
  room = ARTIFACT_LIMITS.bytes;

  constructor(
    private readonly logs: string,
    folder: string,
  ) {
    this.artifacts = { folder, files: [], leftOut: [] };
  }

  /** `read` is called only if there is a place for the file. No failure here may cost a verdict. */
  add(name: string, read: () => Buffer | Omission): void {
    const { folder, files } = this.artifacts;
    const path = join(this.logs, folder, name);
    const content = files.length < ARTIFACT_LIMITS.files ? this.masked(attempt(read) ?? 'not-copied') : 'too-many';
    if (typeof content === 'string' || content.length > this.room) {
      this.leaveOut(name, typeof content === 'string' ? content : 'too-large');
      return;
    }
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      files.push({ name, bytes: content.length });
      this.room -= content.length;
    } catch {
      attempt(() => rmSync(path, { force: true }));
      this.leaveOut(name, 'not-copied');
    }
  }

  private masked(content: Buffer | Omission): Buffer | Omission {
    return typeof content !== 'string' && isUtf8(content) ? Buffer.from(secretMask()(content.toString())) : content;
  }

  leaveOut(name: string, why: Omission): void {
    const { leftOut } = this.artifacts;
    const group = leftOut.find((other) => other.why === why) ?? { why, names: [], count: 0 };
    if (group.count === 0) leftOut.push(group);
    if (group.count++ < MAX_NAMED) group.names.push(clip(oneLine(name), 80));
  }

  /** Undefined if there was nothing to keep. */
  record(): Artifacts | undefined {
    const { files, leftOut } = this.artifacts;
    return files.length + leftOut.length > 0 ? this.artifacts : undefined;
  }
}
