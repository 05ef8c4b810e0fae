/**
 * Takes panic messages out of a release wasm, where a panic is a trap and nothing prints them. Stable Rust has no
 * flag for this. Every check stays, and still traps; what goes is the code that would word the failure, and the
 * file, line and column of each place that can fail. That is 10 kB of the download, and the builder's own paths.
 *
 * The edits keep every length, so no offset changes. wasm-opt then removes what has become dead.
 */

/** std's functions that only ever panic. */
const PANICS = new RegExp(
  `^(${[
    'core::panicking::',
    'core::(option|result)::(expect|unwrap)_failed',
    'core::(slice|str)::.*_fail\\b',
    'core::cell::panic_already_',
    'alloc::raw_vec::(handle_error|capacity_overflow)',
    'alloc::alloc::handle_alloc_error',
  ].join('|')})`,
);

const SECTION = { custom: 0, code: 10, data: 11 };
const FUNCTION_NAMES = 1;
const [UNREACHABLE, NOP, END] = [0x00, 0x01, 0x0b];
/** A `core::panic::Location`: the address and length of a file's name, a line and a column. */
const LOCATION_BYTES = 16;

class Reader {
  #rest: Buffer;

  constructor(bytes: Buffer) {
    this.#rest = bytes;
  }

  take(length: number): Buffer {
    const taken = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return taken;
  }

  number(): number {
    const [byte] = this.take(1);
    return byte < 0x80 ? byte : byte - 0x80 + 0x80 * this.number();
  }

  sized(): Buffer {
    return this.take(this.number());
  }

  list<T>(item: () => T): T[] {
    return Array.from({ length: this.number() }, item);
  }

  /** The contents of each remaining section, or subsection, that has this number. */
  sections(id: number): Reader[] {
    const [reader, found] = [new Reader(this.#rest), [] as Reader[]];
    while (reader.#rest.length > 0) {
      const [number, contents] = [reader.number(), reader.sized()];
      if (number === id) found.push(new Reader(contents));
    }
    return found;
  }
}

/** `wasm` must still have its names. It is changed in place. */
export function stripPanics(wasm: Buffer<ArrayBuffer>): Buffer {
  const module = new Reader(wasm.subarray(8));
  const [[code], [data]] = [module.sections(SECTION.code), module.sections(SECTION.data)];
  const [names] = module
    .sections(SECTION.custom)
    .find((section) => `${section.sized()}` === 'name')!
    .sections(FUNCTION_NAMES);
  const imported = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(
    ({ kind }) => kind === 'function',
  ).length;

  const bodies = code.list(() => code.sized());
  for (const [index, name] of names.list(() => [names.number(), `${names.sized()}`] as const)) {
    // Some names carry their crate's hash, as in `core[1a2b]::panicking`.
    if (!PANICS.test(name.replace(/\[\w+\]/g, ''))) continue;
    const body = bodies[index - imported];
    body.fill(NOP).set([0, UNREACHABLE]);
    body[body.length - 1] = END;
  }
  eraseLocations(data);
  return wasm;
}

function eraseLocations(data: Reader): void {
  // The first segment is the read-only data: its count, its flags, `i32.const ADDRESS end`, and its bytes.
  const [, , , address, , bytes] = [
    data.number(),
    data.number(),
    data.number(),
    data.number(),
    data.number(),
    data.sized(),
  ];
  const files: Buffer[] = [];
  for (let at = -address & 3; at + LOCATION_BYTES <= bytes.length; at += 4) {
    const [start, length] = [bytes.readUInt32LE(at) - address, bytes.readUInt32LE(at + 4)];
    const file = start >= 0 && length < 1000 ? bytes.subarray(start, start + length) : undefined;
    if (!file || !/^[ -~]+\.rs$/.test(file.toString('latin1'))) continue;
    files.push(file);
    bytes.fill(0, at, at + LOCATION_BYTES);
  }
  // The linker lets a short C string share the end of a longer one, so each name keeps its ending.
  for (const file of files) file.fill(0, 0, file.length - '.rs'.length);
}
