/** The playground's logic that needs no browser: quoting, reply format, syntax hints, the key tree and scripts. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { filterNames, rowsOf } from '../../www/src/keys/tree.ts';
import { commandsOf, planScript } from '../../www/src/script/plan.ts';
import { asWord, encode, escapeBytes, quote, unescapeBytes } from '../../www/src/text/bytes.ts';
import { linesOf } from '../../www/src/text/reply.ts';
import { expectedAt, follow } from '../../www/src/text/syntax.ts';
import { faultOf, splitWords, textsOf } from '../../www/src/text/words.ts';

const split = (line) => textsOf(splitWords(line));

test('a line splits as in redis-cli', () => {
  assert.deepEqual(split(String.raw`  SET "a b\n\x41\"\q" 'c\'d\n' e\n k"x y" ""`), [
    'SET',
    'a b\nA"q',
    "c'd\\n",
    'e\\n',
    'kx y',
    '',
  ]);
  for (const line of ['GET "a', "GET it's", String.raw`GET "a\"`])
    assert.match(faultOf(splitWords(line)), /not closed/);
  assert.match(faultOf(splitWords('GET "a"b')), /followed by a space/);
});

test('text stays text, and other bytes are escapes that read back the same', () => {
  assert.equal(escapeBytes(encode('上海 привет 👨‍🔬')), '上海 привет 👨‍🔬');
  assert.equal(escapeBytes(Uint8Array.of(0xe4, 0xb8, 0x8a, 0xe6, 0xb5, 0, 0xff, 10)), String.raw`上\xe6\xb5\x00\xff\n`);
  assert.equal(escapeBytes(encode('\ufeffa\u202e')), String.raw`\xef\xbb\xbfa\xe2\x80\xae`);
  for (let pair = 0; pair < 65_536; pair += 7) {
    const bytes = Uint8Array.of(pair >> 8, pair & 255, 0xbd);
    assert.deepEqual(unescapeBytes(escapeBytes(bytes)), bytes);
    assert.deepEqual(splitWords(asWord(bytes))[0].bytes, bytes);
  }
});

test('nested replies are numbered and indented as in redis-cli', () => {
  const print = (reply) =>
    Array.from(linesOf(reply), ({ lead, text }) => lead + (typeof text === 'string' ? text : quote(text)));
  const array = (...value) => ({ type: 'array', value });
  const one = { type: 'integer', value: 1 };
  const lines = print(array(array(one, array()), ...Array(9).fill({ type: 'null', value: null })));
  assert.deepEqual([lines[0], lines[1], lines.at(-1)], [' 1) 1) (integer) 1', '    2) (empty array)', '10) (nil)']);
  const map = {
    type: 'map',
    value: [
      [
        { type: 'bulk', bytes: encode('a') },
        { type: 'double', value: -Infinity },
      ],
    ],
  };
  assert.deepEqual(print(map), ['1# "a" => (double) -inf']);
});

test('options are offered in any order, and once', () => {
  const offered = (line) => expectedAt(follow(split(line))).map((leaf) => leaf.token ?? leaf.name);
  assert.deepEqual(offered('set k v ex'), ['seconds']);
  assert.ok(offered('set k v ex 5').includes('NX') && !offered('set k v ex 5').includes('PX'));
  assert.deepEqual(offered('object encoding'), ['key']);
});

test('keys fold by prefix, and filter by text or pattern', () => {
  const names = ['a', 'user:1:x', 'user:1:y', 'user:2:x', 'z:only'];
  const labels = (isOpen) =>
    rowsOf(names, isOpen).map(({ label, depth, keys }) => `${depth} ${label} ${keys ?? ''}`.trim());
  assert.deepEqual(
    labels(() => false),
    ['0 a', '0 user: 3', '0 z:only'],
  );
  assert.deepEqual(
    labels(() => true),
    ['0 a', '0 user: 3', '1 1: 2', '2 x', '2 y', '1 2:x', '0 z:only'],
  );
  assert.deepEqual(filterNames(names, 'ONL'), ['z:only']);
  assert.deepEqual(filterNames(names, 'u*:?:x'), ['user:1:x', 'user:2:x']);
});

describe('a pasted script', () => {
  const SAMPLE = readFileSync(new URL('sample.txt', import.meta.url), 'utf8');
  const problemsOf = (script) => planScript(script).filter(({ kind }) => kind === 'problem');
  const eachCommand = (change) => SAMPLE.replace(/^[A-Z].*/gm, change);

  function read(script) {
    assert.deepEqual(problemsOf(script), []);
    return commandsOf(planScript(script)).map(split);
  }

  const FORMS = {
    'a byte-order mark and CRLF': `\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`,
    'non-breaking spaces': SAMPLE.replaceAll(' ', '\u00a0'),
    'curly quotes': SAMPLE.replace(/(?<=[ {])"/g, '“')
      .replaceAll('"', '”')
      .replace(/ '/g, ' ‘')
      .replaceAll("'", '’'),
    'dashes for minus signs': SAMPLE.replaceAll(' -', ' –'),
    'prompts and replies': eachCommand('127.0.0.1:6379> $&\nOK\n1) "GET"\n(integer) 1\nrole:master'),
    'short prompts in a code fence': `\`\`\`sh\n$ redis-cli\n${eachCommand('> $&')}redis> exit\n\`\`\``,
    'replies with no prompts': eachCommand('$&\n"a b"\n(nil)'),
    'trailing comments': eachCommand("$& # it's a comment"),
    'shell commands': eachCommand('$$ redis-cli -p 6380 $&'),
    'colour codes': eachCommand('\x1b[32m$&\x1b[0m'),
    'continued lines': eachCommand((line) => line.replace(' ', ' \\\n  ')),
  };

  test('runs each line of the clean sample as it is', () => {
    assert.deepEqual(read(SAMPLE), SAMPLE.match(/^[A-Z].*/gm).map(split));
  });

  for (const [form, script] of Object.entries(FORMS)) {
    test(`means the same with ${form}`, () => assert.deepEqual(read(script), read(SAMPLE)));
  }

  test('runs in the database that its prompts show', () => {
    const script =
      'localhost:6379[9]> GET a\nlocalhost:6379[9]> SELECT 0\nlocalhost:6379> MULTI\nlocalhost:6379(TX)> EXEC';
    assert.deepEqual(commandsOf(planScript(script)), ['SELECT 9', 'GET a', 'SELECT 0', 'MULTI', 'EXEC']);
  });

  test('keeps a # that is a value, and a Lua script of several lines', () => {
    const lines = [
      'SADD tags #a #b',
      'BITFIELD k GET u8 #1',
      'SET k #',
      'SET k "a # b"',
      'EVAL "local a = 1\nreturn a" 0',
    ];
    assert.deepEqual(commandsOf(planScript(lines.join('\n'))), lines);
  });

  test('names the line and the cause of what is in doubt', () => {
    const cases = [
      ['RPUSH list a #b', /comment or be a value/],
      ['SET a "b', /quote is not closed/],
      ['SET a “b', /curly quote/],
      ['SET a "b\u00a0c"', /non-breaking space/],
      ['SET a b;', /final ";"/],
      ['Now read it back:', /"Now" is not a command/],
      ['S\0E\0T\0', /UTF-8/],
    ];
    for (const [line, cause] of cases) {
      const [problem] = problemsOf(`PING\n${line}`);
      assert.equal(problem?.line, 2, line);
      assert.match(problem.note, cause);
    }
    assert.match(problemsOf('> PING\nDEL a')[0].note, /has no prompt/);
    assert.match(problemsOf('PING\n'.repeat(300_000))[0].note, /a million characters/);
  });
});
