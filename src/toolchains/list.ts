import { bun } from './bun/index.ts';
import { cmake } from './cmake/index.ts';
import { deno } from './deno/index.ts';
import { dotnet } from './dotnet/index.ts';
import { go } from './go/index.ts';
import { gradle } from './gradle/index.ts';
import { just } from './just/index.ts';
import { make } from './make/index.ts';
import { maven } from './maven/index.ts';
import { node } from './node/index.ts';
import { php } from './php/index.ts';
import { python } from './python/index.ts';
import { ruby } from './ruby/index.ts';
import { rust } from './rust/index.ts';
import { shell } from './shell/index.ts';
import type { Toolchain } from './toolchain.ts';
import { xvfb } from './xvfb/index.ts';

/** In the order in which their checks are proposed. */
export const TOOLCHAINS: Toolchain[] = [
  node,
  deno,
  bun,
  python,
  go,
  rust,
  cmake,
  maven,
  gradle,
  dotnet,
  ruby,
  php,
  make,
  just,
  shell,
  xvfb,
];
