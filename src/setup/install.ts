import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toml } from 'smol-toml';
import { stringify as yaml } from 'yaml';
import { PROTOCOL } from '../../templates/protocol.ts';
import { ROLE_TEXT } from '../../templates/roles.ts';
import { CONFIG_ENTRIES } from '../codex/entries.ts';
import { LAYOUT, ROLE } from '../codex/layout.ts';
import { writeStateFiles } from '../run/state-folder.ts';

export function install(root: string, scripts: string, checks: object[]): void {
  mkdirSync(join(root, LAYOUT.roles), { recursive: true });
  cpSync(scripts, join(root, LAYOUT.scripts), { recursive: true });
  for (const role of ['executor', 'reviewer'] as const) {
    const { description, instructions } = ROLE_TEXT[role];
    const text = toml({ name: ROLE[role], description, developer_instructions: instructions });
    writeFileSync(join(root, LAYOUT.roles, `${ROLE[role]}.toml`), text);
  }
  appendFileSync(join(root, LAYOUT.config), `# lh-codex-kit:begin\n${toml(CONFIG_ENTRIES)}\n# lh-codex-kit:end\n`);
  const policy = `\`\`\`yaml lh-policy\n${yaml({ checks })}\`\`\``;
  const section = `<!-- lh-codex-kit:begin -->\n${PROTOCOL}\n\n${policy}\n<!-- lh-codex-kit:end -->\n`;
  appendFileSync(join(root, LAYOUT.instructions), section);
  writeStateFiles(root, {});
}
