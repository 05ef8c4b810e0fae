import assert from 'node:assert/strict';
import { test } from 'node:test';
import { consoleOf, go, promptOf, replyOf, run, send, shows } from './support.js';

const SECOND = 'Second console';

async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await promptOf(page).press('ControlOrMeta+v');
}

export function testConsole(playground) {
  test('the console', async (t) => {
    const { page, leave } = await playground.visit();
    const [first, second, prompt] = [consoleOf(page), consoleOf(page, SECOND), promptOf(page)];

    await t.test('shows text as text, other bytes as escapes, and errors', async () => {
      assert.equal(await run(page, String.raw`set greeting "你好, привет\xff"`), 'OK');
      assert.equal(await run(page, 'GET greeting'), String.raw`"你好, привет\xff"`);
      assert.match(await run(page, 'LPOP greeting'), /^\(error\) WRONGTYPE/);
      assert.match(await run(page, 'GET "greeting'), /quote is not closed/);
      assert.match(await run(page, 'help getdel'), /^GETDEL key\n {2}\w/);
    });

    await t.test('recalls, hints and completes', async () => {
      await prompt.press('ArrowUp');
      assert.equal(await prompt.inputValue(), 'help getdel');
      for (const [typed, word] of [
        ['getr', 'GETRANGE'],
        ['GET gr', 'greeting'],
        ['SET a b kee', 'KEEPTTL'],
      ]) {
        await prompt.fill(typed);
        await first.getByRole('button', { name: word, exact: true }).waitFor();
        await prompt.press('Tab');
        assert.equal(await prompt.inputValue(), typed.replace(/\w+$/, `${word} `));
      }
      await prompt.fill('GETRANGE greeting ');
      await shows(first.locator('.hint'), 'start end');
    });

    await t.test('gives a long reply in pages', async () => {
      await run(page, `RPUSH long ${'x '.repeat(150)}`);
      const entry = await send(page, 'LRANGE long 0 -1');
      assert.equal((await replyOf(entry)).split('\n').length, 100);
      await entry.getByText('Show the next').click();
      await shows(entry, '150) "x"');
      await run(page, 'SETRANGE large 1001999 x');
      assert.match(await run(page, 'GET large'), /^"(\\x00){2000}"1,000,000 more bytes$/);
    });

    await t.test('waits, subscribes and monitors beside a second console, until cancelled', async () => {
      await page.getByLabel('Open a second console').click();
      const wait = await send(page, 'BLPOP jobs 0', SECOND);
      await run(page, 'RPUSH jobs one');
      assert.equal(await replyOf(wait), '1) "jobs"\n2) "one"');
      await (await send(page, 'BLPOP jobs 0', SECOND)).getByText('Cancel').click();
      await shows(second, '(cancelled)');
      await run(page, 'RPUSH jobs two');
      assert.equal(await run(page, 'LLEN jobs'), '(integer) 1');

      await run(page, 'SUBSCRIBE news', SECOND);
      await run(page, 'MONITOR', SECOND);
      assert.equal(await run(page, 'PUBLISH news hi'), '(integer) 1');
      await run(page, 'SET watched 1');
      await page.getByRole('treeitem', { name: 'string watched' }).waitFor();
      await shows(second, '"SET" "watched" "1"');
      await shows(second, '3) "hi"');
      assert.equal(await second.locator('.pushed').count(), 3, "the page's own reads are left out");
      await promptOf(page, SECOND).press('Escape');
      await shows(second, '1) "unsubscribe"');
      assert.equal(await run(page, 'PUBLISH news hi'), '(integer) 0');
      await page.getByLabel('Close the second console').click();
    });

    await t.test('tidies a pasted line, and shows a pasted or dropped script before it runs', async () => {
      await paste(page, '127.0.0.1:6379> SET\u00a0a “b c” # note');
      assert.equal(await prompt.inputValue(), 'SET a "b c"');
      await prompt.fill('');
      await paste(page, '127.0.0.1:6379[9]> SET pasted 1\r\nOK\r\n127.0.0.1:6379[9]> INCR pasted\r\n(integer) 2\r\n');
      await shows(page, '3 commands will run, 2 lines skipped');
      await page.locator('.script').getByRole('button', { name: 'Run' }).click();
      await shows(page, 'Ran 3, 0 errors');
      assert.equal(await run(page, 'GET pasted'), '"2"');
      await shows(first.locator('.input-line'), 'redlet[9]>');
      await go(page, '#keys');
      await page.evaluate(() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(['\ufeffPING\r\nSADD tags a #b'], 'script.txt'));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      });
      await shows(page.locator('.plan .is-problem'), 'Line 2');
      assert.ok(await page.locator('.script').getByRole('button', { name: 'Run' }).isDisabled());
    });
    await leave();
  });
}
