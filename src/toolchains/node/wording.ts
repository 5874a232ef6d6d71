import type { Wording } from '../toolchain.ts';

export const wording: Wording = {
  noise: [
    /^\s*(at|❯) .*(node_modules|node:|<anonymous>\)$)/,
    /^(> \S+@\S* |> \w+$|npm (error|ERR!|warn|notice)|Node\.js v\d)/,
    /^\s*(● Test suite failed to run|[-+] (Expected|Received)\b *[-+\d ]*$|\+ actual - expected|duration_ms:)/,
    /^[#ℹ] (Subtest:|(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) \d)/,
  ],
  missingProgram: [/ENOTCACHED|could not determine executable/],
  refusedUnixSocket: [/\b(listen|connect) EPERM:? (operation not permitted )?(?!operation )[^\s:]+(?=\s|$)/],
  refusedHost: [/\bconnect ENETUNREACH\b/],
  refusedSocket: [/\b(listen|connect|bind|socket|spawnSync \S+) EPERM\b/],
  probe: [/\blh\.report\b/],
};
