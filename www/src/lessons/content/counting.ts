import type { Group } from '../types.ts';

const users = (count: number) => Array.from({ length: count }, (_, index) => `user${index}`).join(' ');

export const COUNTING: Group = {
  title: 'Counting',
  lessons: [
    {
      id: 'counters',
      title: 'Counters, stock and likes',
      summary: 'Add and subtract without losing an update.',
      steps: [
        {
          text: '`INCR` reads, adds and writes as one step, so two tabs never overwrite each other. A missing key counts as 0.',
          run: ['INCR views', 'INCRBY views 10'],
        },
        {
          text: 'To sell, subtract first and look at the reply. Below zero, there was none left.',
          run: ['SET stock:kettle 1', 'DECR stock:kettle', 'DECR stock:kettle'],
        },
        {
          text: 'A hash holds many counters under one key.',
          run: ['HINCRBY likes post:7 1', 'HINCRBY likes post:7 1'],
        },
        {
          text: '`GETSET` takes the total and resets it, with no view lost between.',
          run: ['GETSET views 0', 'GET views'],
        },
      ],
      javascript: `await Promise.all(Array.from({ length: 1000 }, () => db.incr('views')));
console.log(await db.getset('views', 0)); // 1000

await db.set('stock:kettle', 1);
const isSold = (await db.decr('stock:kettle')) >= 0;
console.log(isSold); // true`,
    },
    {
      id: 'ids',
      title: 'Unique ids',
      summary: 'Hand out numbers that never repeat.',
      steps: [
        {
          text: 'No two callers get the same reply from `INCR`, so the reply is an id.',
          run: ['INCR order:id', 'INCR order:id'],
        },
        {
          text: 'To save trips, take a block. This caller now owns 3 to 1002, and the next one starts after it.',
          run: ['INCRBY order:id 1000', 'INCR order:id'],
        },
        {
          text: 'Counters have 64 bits, and stay exact where a JavaScript number would round.',
          run: ['SET order:id 9007199254740992', 'INCR order:id'],
        },
      ],
      javascript: `async function takeIds(count) {
  const last = await db.incrby('order:id', count);
  return Array.from({ length: count }, (_, i) => last - count + 1 + i);
}

console.log((await takeIds(3)).join()); // 1,2,3
console.log((await takeIds(2)).join()); // 4,5`,
    },
    {
      id: 'visits',
      title: 'Visits per minute',
      summary: 'One counter for each minute, which clears itself away.',
      steps: [
        {
          text: 'Put the minute in the name of the key, and let the key live for an hour.',
          run: ['INCRBY visits:0900 12', 'EXPIRE visits:0900 3600', 'INCRBY visits:0901 31', 'EXPIRE visits:0901 3600'],
        },
        {
          text: '`MGET` reads a whole chart at once. A quiet minute is nil.',
          run: ['MGET visits:0900 visits:0901 visits:0902'],
        },
        {
          text: 'An expired key is never listed. `KEYS` looks at every key in one go; `SCAN` does it a page at a time, until its cursor is 0.',
          run: ['EXPIRE visits:0900 0', 'KEYS visits:*', 'SCAN 0 MATCH visits:* COUNT 100'],
        },
      ],
      javascript: `const minute = Math.floor(Date.now() / 60_000);
const key = \`visits:\${minute}\`;
await db.multi().incr(key).expire(key, 3600).exec();

const counts = await db.mget([2, 1, 0].map((ago) => \`visits:\${minute - ago}\`));
console.log(counts.map(Number).join()); // 0,0,1`,
    },
    {
      id: 'rate-limit',
      title: 'Rate limits',
      summary: 'Allow ten requests a minute, and no more.',
      steps: [
        {
          text: 'Count requests in a key that lives for a minute, and refuse once the count is over 10. With `NX`, only the first request starts the clock.',
          run: ['MULTI', 'INCR limit:ada', 'EXPIRE limit:ada 60 NX', 'EXEC'],
        },
        {
          text: 'That allows a burst on each side of a reset. For an exact window, keep the time of each request in a sorted set.',
          run: ['ZADD posts:ada 10 first 45 second 68 third'],
        },
        {
          text: 'At second 75, drop what is older than a minute and count the rest.',
          run: ['ZREMRANGEBYSCORE posts:ada -inf 15', 'ZCARD posts:ada'],
        },
      ],
      imports: "import { createRateLimiter } from 'redlet/recipes';",
      javascript: `const limiter = createRateLimiter(db, 'posts', { limit: 10, windowMs: 60_000 });

const tries = Array.from({ length: 12 }, () => limiter.consume('ada'));
const answers = await Promise.all(tries);
console.log(answers.filter(({ allowed }) => allowed).length); // 10`,
    },
    {
      id: 'check-in',
      title: 'Daily check-in',
      summary: 'A year of attendance in 46 bytes.',
      steps: [
        {
          text: 'Give each day one bit of a string. Bits 0, 3 and 5 make the byte 10010100, or 0x94.',
          run: ['SETBIT days:ada 0 1', 'SETBIT days:ada 3 1', 'SETBIT days:ada 5 1', 'GET days:ada'],
        },
        {
          text: 'Was she here on day 3? On how many days? And which day did she first miss?',
          run: ['GETBIT days:ada 3', 'BITCOUNT days:ada', 'BITPOS days:ada 0'],
        },
        {
          text: 'The string grows to hold the last day of the year.',
          run: ['SETBIT days:ada 364 1', 'STRLEN days:ada'],
        },
      ],
      javascript: `for (const day of [0, 3, 5]) await db.setbit('days:ada', day, 1);

console.log(await db.bitcount('days:ada')); // 3
const [byte] = await db.getBuffer('days:ada');
console.log(byte.toString(2)); // 10010100`,
    },
    {
      id: 'visitors',
      title: 'Unique visitors',
      summary: 'Count any number of different people in 12 kB.',
      steps: [
        {
          text: 'A HyperLogLog counts different items without keeping them. A second visit changes nothing.',
          run: ['PFADD monday ada grace ada', 'PFCOUNT monday'],
        },
        {
          text: 'Add ten thousand. The count is an estimate, usually within one percent, and the key will never be larger than this.',
          run: [`PFADD tuesday ${users(10_000)}`, 'PFCOUNT tuesday', 'STRLEN tuesday'],
        },
        {
          text: 'Days merge into a week, in which each person still counts once.',
          run: ['PFMERGE week monday tuesday', 'PFCOUNT week'],
        },
      ],
      javascript: `const ids = Array.from({ length: 10_000 }, (_, i) => \`user\${i}\`);
await db.pfadd('tuesday', ids);

console.log(await db.pfcount('tuesday')); // 10067`,
    },
  ],
};
