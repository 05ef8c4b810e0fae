import type { Group } from '../types.ts';

export const SHARING: Group = {
  title: 'Working together',
  lessons: [
    {
      id: 'chat',
      title: 'Chat between tabs',
      summary: 'Publish a message, and every listener gets it.',
      stored: true,
      steps: [
        { text: 'Listen to a channel. Messages will appear here as they come.', run: ['SUBSCRIBE room:tea'] },
        { text: 'The second tab listens to every room, with a pattern.', run: ['PSUBSCRIBE room:*'], tab: 2 },
        {
          text: 'Say hello. The reply counts the listeners in all tabs.',
          run: ['PUBLISH room:tea "Hello from the second tab"'],
          tab: 2,
        },
        {
          text: 'Answer. A message is not kept: with nobody listening, it is gone.',
          run: ['PUBLISH room:tea "Hello from the first"', 'PUBLISH lobby "Anyone?"'],
        },
      ],
      javascript: `// In every tab:
db.on('message', (channel, text) => console.log(text)); // Hello
await db.subscribe('room:tea');

// In any tab:
await db.publish('room:tea', 'Hello');

// To follow data instead of messages, use a live query:
db.live('hgetall', 'cart').subscribe((cart) => {
  document.title = JSON.stringify(cart);
});`,
    },
    {
      id: 'lock',
      title: 'A lock',
      summary: 'Let only one tab do a job at a time.',
      stored: true,
      steps: [
        {
          text: '`NX` sets the key only if it is free. The value names the holder, and the lifetime frees the lock if the holder vanishes.',
          run: ['SET lock:sync tab-1 NX PX 120000'],
        },
        {
          text: 'The second tab cannot take it. Nor can it release it: `IFEQ` deletes only a value that matches.',
          run: ['SET lock:sync tab-2 NX PX 120000', 'DELEX lock:sync IFEQ tab-2'],
          tab: 2,
        },
        {
          text: 'The holder can enter again, which renews the lock, and can release it.',
          run: ['SET lock:sync tab-1 IFEQ tab-1 PX 120000', 'DELEX lock:sync IFEQ tab-1'],
        },
        {
          text: 'Now it is free. The lock is stored data, so it outlives any tab.',
          run: ['SET lock:sync tab-2 NX PX 120000'],
          tab: 2,
        },
      ],
      imports: "import { createLock } from 'redlet/recipes';",
      javascript: `const lock = createLock(db, 'sync');

// It waits for its turn, and releases the lock afterwards.
await lock.run(async () => {
  console.log(await lock.tryAcquire()); // null
});`,
    },
    {
      id: 'queue',
      title: 'A task queue',
      summary: 'Give each task to one worker, urgent ones first.',
      stored: true,
      steps: [
        { text: 'Tasks join a list at one end and leave at the other.', run: ['RPUSH tasks resize:1', 'LPOP tasks'] },
        {
          text: 'The second tab is a worker. `BRPOP` waits for a task, for ever with a timeout of 0. Of several workers, the one that has waited longest is served.',
          run: ['BRPOP urgent tasks 0'],
          tab: 2,
        },
        {
          text: 'Add a task, and the worker wakes at once. Then add two more.',
          run: ['LPUSH tasks resize:2', 'LPUSH tasks resize:3', 'LPUSH urgent refund:9'],
        },
        { text: 'The keys are tried in order, so the urgent task overtakes.', run: ['BRPOP urgent tasks 0'], tab: 2 },
        {
          text: 'To delay a task, score it with the time when it is due, and ask for those whose time has come. Say it is now 1500.',
          run: ['ZADD later 1000 remind:1 2000 remind:2', 'ZRANGE later 0 1500 BYSCORE', 'ZREM later remind:1'],
        },
      ],
      imports: "import { createQueue } from 'redlet/recipes';",
      javascript: `const tasks = createQueue(db, 'tasks');
await tasks.add('resize:3');
await tasks.add('refund:9', { priority: 1 });
await tasks.add('remind:1', { delayMs: 60_000 });

// A task that is not acknowledged goes to another worker.
const task = await tasks.take();
console.log(task.data); // refund:9
await task.ack();`,
    },
    {
      id: 'transactions',
      title: 'Transactions',
      summary: 'Run several commands with nothing in between.',
      steps: [
        {
          text: 'After `MULTI`, commands are queued. `EXEC` runs them as one, and `DISCARD` drops them.',
          run: ['MULTI', 'DECRBY ada 30', 'INCRBY grace 30', 'EXEC', 'MULTI', 'DEL grace', 'DISCARD'],
        },
        {
          text: 'A command that cannot even be queued cancels them all.',
          run: ['MULTI', 'INCR grace', 'INCRBY grace', 'EXEC'],
        },
        {
          text: 'One that fails as it runs fails alone. Nothing is rolled back.',
          run: ['MULTI', 'LPUSH grace oops', 'INCR grace', 'EXEC'],
        },
        {
          text: 'After `WATCH`, any change to the key makes `EXEC` do nothing and reply nil. You would then read again and retry.',
          run: ['WATCH grace', 'SET grace 0', 'MULTI', 'DECRBY grace 31', 'EXEC'],
        },
      ],
      javascript: `await db.set('ada', 100);

async function pay(from, to, amount) {
  await db.watch(from);
  if (Number(await db.get(from)) < amount) return db.unwatch();
  const done = await db.multi().decrby(from, amount).incrby(to, amount).exec();
  if (!done) await pay(from, to, amount);
}

await pay('ada', 'grace', 30);
console.log(await db.get('ada')); // 70`,
    },
  ],
};
