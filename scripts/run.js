// Runs main.ts on Node 24, which executes TypeScript as it is. This file must itself run on Node 20.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE, installFromConda } from './cache.js';

function findNode() {
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath;
  const cached = join(CACHE, 'node/bin/node');
  if (existsSync(cached) || installFromConda('node', 'nodejs=24')) return cached;
  console.error('Building Redlet needs Node 24 or later. Install it, for example with: nvm install 24');
  process.exit(1);
}

const node = findNode();
const main = fileURLToPath(new URL('main.ts', import.meta.url));
const env = {
  REDLET_NODE_20: process.versions.node.startsWith('20.') ? process.execPath : undefined,
  ...process.env,
  PATH: dirname(node) + delimiter + process.env.PATH,
};
process.exit(spawnSync(node, [main, ...process.argv.slice(2)], { stdio: 'inherit', env }).status ?? 1);
