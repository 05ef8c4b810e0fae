/** Every lesson, step by step. lessons.txt has the replies, where `…` is any text within a line and `……` any lines. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { LESSONS } from '../../www/src/lessons/catalogue.ts';
import { programOf } from '../../www/src/lessons/types.ts';
import { serveSite } from '../support/site.ts';
import { go, run, shows } from './support.js';

const EXPECTED = new Map(
  readFileSync(new URL('lessons.txt', import.meta.url), 'utf8')
    .split(/^== /m)
    .map((part) => [part.slice(0, part.indexOf('\n')), part.slice(part.indexOf('\n')).trim()]),
);

function assertFits(actual, expected) {
  const pattern = RegExp.escape(expected).replaceAll('……', '[^>]*').replaceAll('…', '.*');
  if (!new RegExp(`^${pattern}$`).test(actual)) assert.equal(actual, expected);
}

async function openSecondTab(page) {
  const [second] = await Promise.all([
    page.context().waitForEvent('page'),
    page.getByText('Open the second tab').click(),
  ]);
  return second;
}

const transcriptOf = (step) =>
  step
    .locator('.entry:not(.pushed)')
    .evaluateAll((entries) =>
      entries.flatMap((entry) => [
        `> ${entry.querySelector('.command').textContent.slice(0, 100)}`,
        ...Array.from(entry.querySelectorAll('.line'), (line) => line.textContent),
      ]),
    );

/** Gives the lesson's transcript, and its tabs. */
export async function takeLesson(page, { id, title, steps }) {
  await go(page, `#lessons/${id}`);
  await page.getByRole('heading', { name: title, exact: true }).waitFor();
  const tabs = { 1: page };
  const stepAt = (index) => tabs[steps[index].tab ?? 1].locator('.step').nth(index);
  const done = (index) => stepAt(index).and(stepAt(index).page().locator('.is-done')).waitFor();
  for (const [index, { tab = 1, run: lines }] of steps.entries()) {
    tabs[tab] ??= await openSecondTab(page);
    await stepAt(index)
      .getByLabel(`Run step ${index + 1}`)
      .click();
    // A blocking step is finished by the next. A later command's reply shows that the wait has reached the engine.
    await (lines[0].startsWith('BRPOP') ? run(tabs[tab], 'PING', 'Lesson console') : done(index));
  }
  const lines = [];
  for (const index of steps.keys()) lines.push(...(await done(index).then(() => transcriptOf(stepAt(index)))));
  return { transcript: lines.join('\n'), tabs: Object.values(tabs) };
}

export function testLessons(playground) {
  test("every lesson gives its replies, and none touches the visitor's keys", async (t) => {
    const { page, leave } = await playground.visit();
    await run(page, 'SET user:1 mine');
    for (const lesson of LESSONS) {
      await t.test(lesson.title, async () => {
        const { transcript, tabs } = await takeLesson(page, lesson);
        assertFits(transcript, EXPECTED.get(lesson.id));
        if (lesson.id === 'chat') {
          for (const tab of tabs) await shows(tab.locator('.step .pushed'), /^\d\) "Hello from the first"/);
          for (const tab of tabs) await shows(tab.locator('.step .pushed'), /^\d\) "Hello from the second tab"/);
        }
        await tabs[1]?.close();
      });
    }
    await go(page, '#lessons');
    await shows(page, `${LESSONS.length} of ${LESSONS.length} done`);
    assert.deepEqual([await run(page, 'KEYS *'), await run(page, 'GET user:1')], ['1) "user:1"', '"mine"']);
    await leave();
  });

  test("each lesson's JavaScript prints what its comments say", async (t) => {
    const site = await serveSite();
    const page = await playground.browser.newPage();
    t.after(() => Promise.all([page.close(), site.close()]));
    await page.goto(site.url);
    for (const lesson of LESSONS) {
      const program = programOf(lesson).replace(/'redlet\/(\w+)'/g, `'${site.url}redlet/$1.js'`);
      const expected = Array.from(program.matchAll(/console\.log\(.*\/\/ (.*)/g), ([, text]) => text);
      const printed = await page.evaluate(printedBy, [program, expected.length]);
      assert.ok(expected.length > 0);
      assert.deepEqual(printed, expected, lesson.id);
    }
  });
}

async function printedBy([program, count]) {
  const printed = [];
  const all = new Promise((resolve) => {
    console.log = (value) => printed.push(String(value)) === count && resolve(printed);
  });
  await import(URL.createObjectURL(new Blob([program], { type: 'text/javascript' })));
  return all;
}
