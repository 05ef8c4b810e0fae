/**
 * wasm-bindgen's glue keeps its one instance in module-level variables. Wrapped in a function, the same
 * code gives an independent instance on each call, which is collected once nothing refers to it.
 */
import { TaskError } from '../shell.ts';

const EXPORT = /^export (class|function|const|enum) (\w+)/gm;
/** What Rust exports for Lua's C alone, and the slim build lacks. */
const FOR_LUA = /^ +readonly redlet_.*\n/gm;

function exportedNames(source: string): string[] {
  return [...source.matchAll(EXPORT)].map(([, , name]) => name).filter((name) => name !== 'initSync');
}

export function glueFactory(glue: string): string {
  const body = glue.replace(EXPORT, '$1 $2').replace(/^export \{ initSync, .*/m, '');
  const stray = /^(import|export)\b.*/m.exec(body);
  if (stray) throw new TaskError(`The wasm's glue cannot be wrapped in a function, because of: ${stray[0]}`);
  return `export function instantiate(compiled) {
${body}
const instance = new WebAssembly.Instance(compiled, __wbg_get_imports());
return { exports: __wbg_finalize_init(instance, compiled), bindings: { ${exportedNames(glue).join(', ')} } };
}
`;
}

export function glueTypes(types: string): string {
  const bindings = types.slice(0, types.indexOf('export type InitInput'));
  const names = exportedNames(bindings);
  return `${bindings.replace(EXPORT, 'declare $1 $2')}
export type { ${names.join(', ')} };

export interface Bindings {
${names.map((name) => `    readonly ${name}: typeof ${name};`).join('\n')}
}

export interface Exports ${/interface InitOutput (\{.*?^\})/ms.exec(types)![1].replace(FOR_LUA, '')}

/** Makes a new instance of the engine, which shares nothing with any other. */
export function instantiate(module: WebAssembly.Module): { bindings: Bindings; exports: Exports };
`;
}
