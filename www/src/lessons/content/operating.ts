import type { Group } from '../types.ts';

const FIVE_WRITES = Array<string>(5).fill('INCR sent');

export const OPERATING: Group = {
  title: 'Running it',
  lessons: [
    {
      id: 'pipelines',
      title: 'Pipelines',
      summary: 'Send many commands for the price of one.',
      stored: true,
      steps: [
        { text: 'Each of these waits until the one before is stored. Add up their times.', run: FIVE_WRITES },
        {
          text: 'These are sent without waiting for replies, so their times overlap. In code, `pipeline()` makes them one trip and one commit.',
          run: FIVE_WRITES,
          pipelined: true,
        },
      ],
      javascript: `const batch = db.pipeline();
for (let i = 0; i < 1000; i++) batch.set(\`row:\${i}\`, i);

const results = await batch.exec(); // An [error, reply] for each.
console.log(results.length); // 1000`,
    },
    {
      id: 'databases',
      title: 'Databases and a password',
      summary: 'Sixteen separate sets of keys, behind one password.',
      steps: [
        {
          text: 'A connection starts in database 0. `SELECT` moves it, and the prompt shows where it is.',
          run: ['SET colour red', 'SELECT 9', 'GET colour', 'SELECT 0', 'GET colour'],
        },
        {
          text: 'Set a password and reconnect. A new connection can do nothing until it gives the password.',
          run: ['CONFIG SET requirepass sesame', 'QUIT', 'GET colour'],
        },
        {
          text: 'A password guards a server. It does not encrypt what a browser has stored.',
          run: ['AUTH guess', 'AUTH sesame', 'GET colour'],
        },
      ],
      javascript: `const scratch = db.duplicate();
await scratch.select(9);

await db.set('colour', 'red');
console.log(await scratch.get('colour')); // null`,
    },
    {
      id: 'snapshots',
      title: 'Snapshots and the log',
      summary: 'How data survives a reload, and how to take it away.',
      stored: true,
      steps: [
        {
          text: 'Each write is added to a log before you get its reply. A reload plays the log again.',
          run: ['SET note "Keep this"'],
        },
        {
          text: 'A snapshot holds everything at one instant, and replaces the log. `SAVE` replies when it is stored, and `LASTSAVE` says when that was.',
          run: ['SAVE', 'LASTSAVE'],
        },
        { text: '`BGSAVE` replies at once, and other commands go on meanwhile.', run: ['BGSAVE', 'GET note'] },
        {
          text: '`BGREWRITEAOF` shortens the log, which here is the same job. For a backup on another machine, download a dump.rdb from the Data view.',
          run: ['BGREWRITEAOF'],
        },
      ],
      javascript: `await db.set('note', 'Keep this');
const backup = await db.snapshot(); // The bytes of a dump.rdb.

const copy = await open({ snapshot: backup });
console.log(await copy.get('note')); // Keep this`,
    },
    {
      id: 'tuning',
      title: 'Memory and slow commands',
      summary: 'Set a limit, choose what gives way, and find what is slow.',
      steps: [
        {
          text: 'Allow 2 MB, and write two values of 1.2 MB. By default a write that does not fit is refused.',
          run: ['CONFIG SET maxmemory 2mb', 'SETRANGE old 1200000 x', 'SETRANGE new 1200000 x'],
        },
        {
          text: 'A cache would rather forget. With `allkeys-lru`, the key that has gone unused the longest makes room.',
          run: ['CONFIG SET maxmemory-policy allkeys-lru', 'SETRANGE new 1200000 x', 'KEYS *', 'INFO memory'],
        },
        {
          text: 'The slow log keeps commands that took longer than a number of microseconds. With 0 it keeps all, and with -1 none. The entry has an id, a time, the duration and the command.',
          run: [
            'MULTI',
            'CONFIG SET slowlog-log-slower-than 0',
            'BITCOUNT new',
            'CONFIG SET slowlog-log-slower-than -1',
            'EXEC',
            'SLOWLOG GET 1',
          ],
        },
      ],
      javascript: `await db.config('SET', 'maxmemory', '2mb', 'maxmemory-policy', 'allkeys-lru');

for (let i = 0; i < 100; i++) await db.set(\`page:\${i}\`, 'x'.repeat(100_000));
console.log((await db.dbsize()) < 100); // true`,
    },
  ],
};
