import { useMemo, useSyncExternalStore } from 'react';
import type { Client } from 'redlet';

const PRICES = { Tea: 4, Coffee: 6, Cocoa: 5 };

/** One atomic step, so two tabs that remove the last item at once cannot leave a count below zero. */
const REMOVE_ONE = `
  if redis.call('HINCRBY', KEYS[1], ARGV[1], -1) <= 0 then redis.call('HDEL', KEYS[1], ARGV[1]) end`;

export function Cart({ db }: { db: Client }) {
  const query = useMemo(() => db.live('hgetall', 'cart'), [db]);
  const cart = useSyncExternalStore(query.subscribe, query.get);
  if (!cart) return <p>Loading…</p>;

  const lines = Object.entries(PRICES).map(([name, price]) => ({ name, price, count: Number(cart[name] ?? 0) }));
  const total = lines.reduce((sum, { price, count }) => sum + price * count, 0);
  return (
    <>
      <h1>Your cart</h1>
      <p>Open this page in a second tab, or reload it: the cart is the same everywhere.</p>
      <ul>
        {lines.map(({ name, price, count }) => (
          <li key={name}>
            <span>
              {name}, ${price}
            </span>
            <button
              type="button"
              aria-label={`Remove ${name}`}
              disabled={count === 0}
              onClick={() => db.eval(REMOVE_ONE, 1, 'cart', name)}
            >
              −
            </button>
            <output aria-label={`${name} in the cart`}>{count}</output>
            <button type="button" aria-label={`Add ${name}`} onClick={() => db.hincrby('cart', name, 1)}>
              +
            </button>
          </li>
        ))}
      </ul>
      <footer>
        <strong>Total: ${total}</strong>
        <button type="button" disabled={total === 0} onClick={() => db.del('cart')}>
          Empty the cart
        </button>
      </footer>
    </>
  );
}
