// The files that a command or a reviewer left. Their content is an agent's, so the page decides what type each has.
import { useEffect, useState } from 'preact/hooks';
import type { ArtifactView, Gallery as View } from '../server/audit-view.ts';
import { type ApiError, apiFile } from './api.ts';
import type { Loaded } from './data.ts';
import { bytes, figure } from './format.ts';
import { Notice, Pending, Unfold } from './parts.tsx';

const FILES_SHOWN = 6;

/** No SVG, which would run its scripts in a tab of its own. */
const PICTURES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
  ['gif', 'image/gif'],
  ['webp', 'image/webp'],
]);

const pictureType = (name: string) => PICTURES.get(name.slice(name.lastIndexOf('.') + 1).toLowerCase());

async function addressOf(id: string, file: string): Promise<string> {
  const content = await apiFile(`runs/${id}/artifact?file=${encodeURIComponent(file)}`);
  return URL.createObjectURL(new Blob([content], { type: pictureType(file) ?? 'application/octet-stream' }));
}

function Picture({ id, file, caption }: { id: string; file: string; caption: string }) {
  const [{ data: address, error }, setLoaded] = useState<Loaded<string>>({});
  const [isBroken, setBroken] = useState(false);
  useEffect(() => {
    const loading = addressOf(id, file).then(
      (data): Loaded<string> => ({ data }),
      (error: ApiError): Loaded<string> => ({ error }),
    );
    loading.then(setLoaded);
    return () => void loading.then(({ data }) => data && URL.revokeObjectURL(data));
  }, []);
  return (
    <figure>
      {!address && <Pending error={error} />}
      {isBroken && <Notice tone="warn" text="This file is no picture." />}
      {address && !isBroken && (
        <a href={address} target="_blank" rel="noreferrer" title="Open at full size">
          <img src={address} alt={caption} onError={() => setBroken(true)} />
        </a>
      )}
      <figcaption>{caption}</figcaption>
    </figure>
  );
}

function Save({ id, artifact }: { id: string; artifact: ArtifactView }) {
  const { name, file } = artifact;
  const [error, setError] = useState<ApiError>();
  async function save() {
    const href = await addressOf(id, file);
    Object.assign(document.createElement('a'), { href, download: name.slice(name.lastIndexOf('/') + 1) }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <>
      <p class="facts">
        <code>{name}</code>
        <span>{bytes(artifact.bytes)}</span>
        <button type="button" class="unfold" aria-label={`Save ${name}`} onClick={() => save().catch(setError)}>
          Save
        </button>
      </p>
      {error && <Pending error={error} />}
    </>
  );
}

interface GalleryProps {
  id: string;
  gallery: View;
  /** Whose files these are, for beside an earlier round's. */
  caption: string;
}

export function Gallery({ id, gallery: { label, files, leftOut }, caption }: GalleryProps) {
  const [all, setAll] = useState(false);
  return (
    <section class="stack" aria-label={`Files from ${label}`}>
      {(all ? files : files.slice(0, FILES_SHOWN)).map((artifact) => {
        const { name, file, before } = artifact;
        return (
          <div key={file} class="artifact">
            <Save id={id} artifact={artifact} />
            {pictureType(name) && (
              <div class="pictures">
                {before && <Picture id={id} file={before.file} caption={`Round ${before.round}`} />}
                <Picture id={id} file={file} caption={caption} />
              </div>
            )}
          </div>
        );
      })}
      {files.length > FILES_SHOWN && <Unfold open={all} set={setAll} label={`Show all ${figure(files.length)}`} />}
      {leftOut && <Notice tone="warn" title="Left out" text={leftOut} />}
    </section>
  );
}
