/** The playground in Chromium. The topics are modules, so that they share one build and one browser. */
import { after } from 'node:test';
import { testConsole } from './console.js';
import { testData } from './data.js';
import { testKeys } from './keys.js';
import { testLessons } from './lessons.js';
import { testSite } from './site.js';
import { startPlayground } from './support.js';

const playground = await startPlayground();
after(playground.close);

for (const addTests of [testConsole, testKeys, testData, testLessons, testSite]) addTests(playground);
