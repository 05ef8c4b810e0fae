// The per-user folder of tools. Plain JavaScript, because run.js uses it to get Node 24.
import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'redlet');

/**
 * Installs a conda-forge package in a folder of the cache, with whichever conda client the machine has.
 * @param {string} folder
 * @param {string} spec
 * @returns {boolean} whether it worked
 */
export function installFromConda(folder, spec) {
  const args = ['create', '--yes', '--quiet', '--prefix', join(CACHE, folder), '--override-channels'];
  return ['micromamba', 'mamba', 'conda'].some(
    (client) => spawnSync(client, [...args, '--channel', 'conda-forge', spec], { stdio: 'inherit' }).status === 0,
  );
}
