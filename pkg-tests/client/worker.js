import { open } from 'redlet';

// Random numbers and timers throw here.
const db = await open();
await db.set('kept', 'global');
await db.set('early', 'v', 'PX', 5);

export default {
  async fetch({ url }) {
    // The timer for this key dies with its request.
    if (url.endsWith('/start')) return Response.json([await db.get('kept'), await db.set('brief', 'v', 'PX', 30)]);
    return Response.json([await db.blpop('none', 0.05), await db.get('brief'), await db.dbsize()]);
  },
};
