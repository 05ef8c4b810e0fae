/** The licences of the code that the wasm contains, which must travel with it. */
import { globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { WASM_TARGET } from '../setup.ts';
import { capture, readText } from '../shell.ts';

interface Crate {
  name: string;
  version: string;
  license: string;
  manifest_path: string;
}

export function notices(): string {
  const common = ['--all-features', '--locked'];
  const linked = capture('cargo', [
    'tree',
    ...common,
    '--target',
    WASM_TARGET,
    '--edges',
    'normal,no-proc-macro',
    '--prefix',
    'none',
  ]);
  const metadata = capture('cargo', ['metadata', ...common, '--filter-platform', WASM_TARGET, '--format-version', '1']);
  const crates = (JSON.parse(metadata).packages as Crate[]).filter(
    ({ name, version }) => name !== 'redlet' && `\n${linked}`.includes(`\n${name} v${version}`),
  );
  const sections = crates.map(({ name, version, license, manifest_path }) => {
    const folder = dirname(manifest_path);
    const files = globSync(['LICENSE*', 'LICENSES/*'], { cwd: folder }).filter((file) => file !== 'LICENSES');
    const file = files.find((file) => file.includes('MIT')) ?? files[0];
    const text = file ? readText(join(folder, file)).trim() : '';
    return `## ${name} ${version} (${license})\n\n${text}\n`;
  });
  const opening =
    "The wasm contains these crates, and parts of Rust's standard library (MIT or Apache-2.0). LICENSE covers Lua.";
  return `# Notices\n\n${opening}\n\n${sections.join('\n')}`;
}
