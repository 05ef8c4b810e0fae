/** `/subscribe/<channel>` and `/psubscribe/<pattern>`, as server-sent events. */
import type { Client } from '../client/client.js';
import { encodeText } from '../engine/text.js';

/** A reader that falls this far behind is cut off. */
const MOST_UNREAD_BYTES = 4 * 2 ** 20;

/** The stream takes `db` over, and closes it when it ends. */
export async function eventStream(
  db: Client<unknown>,
  kind: 'subscribe' | 'psubscribe',
  names: string[],
): Promise<Response> {
  let controller!: ReadableStreamDefaultController<Uint8Array>;
  let isOpen = true;
  const stream = new ReadableStream<Uint8Array>(
    {
      start(given) {
        controller = given;
      },
      cancel() {
        isOpen = false;
        return db.close();
      },
    },
    { highWaterMark: MOST_UNREAD_BYTES, size: (event) => event.length },
  );
  const emit = (...fields: unknown[]) => {
    if (!isOpen) return;
    // Upstash's client reads each line by itself, so a line break could forge an event even if framed as the standard says.
    controller.enqueue(encodeText(`data: ${fields.join(',').replace(/\r/g, '\\r').replace(/\n/g, '\\n')}\n\n`));
    if (controller.desiredSize! < 0) db.disconnect();
  };
  db.on('message', (...fields) => emit('message', ...fields));
  db.on('pmessage', (...fields) => emit('pmessage', ...fields));
  db.on('error', () => {});
  db.on('end', () => isOpen && controller.close());
  try {
    if (names.length === 0) await db.call(kind);
    for (const name of names) emit(kind, name, await db.call(kind, name));
  } catch (error) {
    await db.close();
    throw error;
  }
  return new Response(stream, { headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-store' } });
}
