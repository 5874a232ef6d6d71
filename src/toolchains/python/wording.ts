import type { Wording } from '../toolchain.ts';

export const wording: Wording = {
  missingProgram: [/No module named pytest$/],
  refusedUnixSocket: [/\[Errno 1\] Operation not permitted(?<=\bAF_UNIX\b[\s\S]{0,3000})/],
  refusedSocket: [
    /\[Errno 1\] Operation not permitted(?:(?<=\bsocket\.py\b[\s\S]{0,600})|(?=[\s\S]{0,200}\bsocket\.py\b))/,
  ],
  probe: [/\blh[_-]probe\b|--junitxml=\S*lh-reports-/],
};
