import assert from 'node:assert/strict';
import { test } from 'node:test';
import { go, run, shows } from './support.js';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

export function testKeys(playground) {
  test('the keys', async (t) => {
    const { page, leave } = await playground.visit();
    const [tree, value] = [page.getByRole('tree'), page.getByRole('region', { name: 'Value' })];

    async function edit(label, text) {
      await value.getByLabel(label, { exact: true }).fill(text);
      await page.keyboard.press('Enter');
    }

    await t.test('markup in a key, a value, a message and a share link is text', async () => {
      await run(page, `HSET "${MARKUP}" "${MARKUP}" "${MARKUP}"`);
      await shows(tree, MARKUP);
      await shows(value.getByRole('rowheader'), MARKUP);
      assert.equal(await value.locator('.cell').inputValue(), MARKUP);
      await run(page, 'SUBSCRIBE room');
      await run(page, `PUBLISH room "${MARKUP}"`);
      await shows(page.locator('.pushed'), MARKUP);
      assert.equal(await page.locator('main img').count(), 0);

      await go(page, '#script');
      await page.locator('.cm-content').fill(`SET shared "${MARKUP} 100% a/b+c&d 你好"`);
      await page.getByRole('button', { name: 'Share' }).click();
      await shows(page, 'Copied');
      const opened = await page.context().newPage();
      await opened.goto(await page.evaluate(() => navigator.clipboard.readText()));
      for (const place of ['.cm-content', '.plan']) await shows(opened.locator(place), `${MARKUP} 100% a/b+c&d 你好`);
      assert.equal(await opened.locator('main img').count(), 0);
      assert.equal(await run(opened, 'EXISTS shared'), '(integer) 0', 'the link ran nothing');
      await go(page, '#keys');
      await run(opened, 'SET elsewhere 1');
      await shows(tree, 'elsewhere');
      await go(opened, '#status');
      await shows(opened, 'Another tab');
      await opened.close();
    });

    await t.test('tables edit hashes, lists and sets, and keep every byte', async () => {
      await run(page, String.raw`HSET "h\xfe" "f\xff" old`);
      await edit(String.raw`Value of f\xff`, String.raw`it's "new"\x00`);
      assert.equal(await run(page, String.raw`HGET "h\xfe" "f\xff"`), String.raw`"it's \"new\"\x00"`);
      await run(page, 'RPUSH list a b a');
      await value.getByLabel('Remove item 2').click();
      await shows(value, '2 items');
      await edit('New item', 'c');
      assert.equal(await run(page, 'LRANGE list 0 -1'), '1) "a"\n2) "b"\n3) "c"');
      await run(page, 'SADD set a');
      await edit('Value of a', 'b');
      await value.getByLabel('Value of a', { exact: true }).waitFor({ state: 'detached' });
      assert.equal(await run(page, 'SMEMBERS set'), '1) "b"');
    });

    await t.test('each type has its view', async () => {
      await run(page, `SET json '{"id":12345678901234567890,"a":[]}' EX 4000`);
      await shows(value, '"id": 12345678901234567890, "a": []');
      await shows(value, /^1h \dm$/);
      await run(page, String.raw`SET bits "\x94"`);
      await value.getByLabel('From bit 0: 1 0 0 1 0 1 0 0').waitFor();
      await run(page, 'ZADD board 1 low 9 high');
      await shows(value.locator('.ranks li').first(), 'high');
      await run(page, 'GEOADD cities 121.47 31.23 Shanghai 120.16 30.24 Hangzhou 118.8 32.06 Nanjing');
      await run(page, 'GEORADIUSBYMEMBER cities Shanghai 167000 m');
      await shows(value, '2 of 3 within 167 km');
      await run(page, 'XADD log 7-1 event started');
      await shows(value.locator('.timeline'), 'started');
    });

    await t.test('a key leaves the tree when it expires', async () => {
      await shows(tree, 'elsewhere');
      await run(page, 'PEXPIRE elsewhere 400');
      await tree.getByText('elsewhere').waitFor({ state: 'detached' });
    });

    await t.test('100,000 keys draw only the rows in sight, and can be walked by keyboard', async () => {
      await run(page, 'FLUSHALL');
      await go(page, '#data');
      await page.getByRole('button', { name: 'Add keys' }).click();
      await shows(page, 'now has 100,000 keys');
      await go(page, '#keys');
      await shows(tree, '100,000');
      for (const key of ['Home', 'Enter', 'End', 'ArrowRight', 'End']) await tree.press(key);
      await shows(value, 'sample:99:99999');
      assert.ok((await tree.getByRole('treeitem').count()) < 50);
      await page.getByLabel('Filter the keys').fill('*:4242?');
      await shows(page, '10 of 100,000');
    });
    await leave();
  });
}
