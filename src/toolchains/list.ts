import { go } from './go/index.ts';
import { just } from './just/index.ts';
import { make } from './make/index.ts';
import { node } from './node/index.ts';
import { python } from './python/index.ts';
import { rust } from './rust/index.ts';
import { shell } from './shell/index.ts';
import type { Toolchain } from './toolchain.ts';

/** In the order in which their checks are proposed. */
export const TOOLCHAINS: Toolchain[] = [node, python, go, rust, make, just, shell];
