/** Redis Cluster's slots: the CRC-16 (XMODEM) of a key, or of its hash tag, modulo 16,384. */

export const SLOTS = 16_384;

const OPEN = 0x7b;
const CLOSE = 0x7d;

export function slotOf(key: Uint8Array): number {
  const open = key.indexOf(OPEN);
  const close = open < 0 ? -1 : key.indexOf(CLOSE, open);
  let crc = 0;
  for (const byte of close > open + 1 ? key.subarray(open + 1, close) : key) {
    let mixed = ((crc >> 8) ^ byte) & 0xff;
    mixed ^= mixed >> 4;
    crc = ((crc << 8) ^ (mixed << 12) ^ (mixed << 5) ^ mixed) & 0xffff;
  }
  return crc % SLOTS;
}

/** Each shard has one run of slots. */
export const shardOf = (slot: number, shards: number): number => Math.floor((slot * shards) / SLOTS);
