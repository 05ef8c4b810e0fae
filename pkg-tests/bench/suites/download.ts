/** All that a browser downloads for each build. */
import { measureSizes } from '../../../scripts/sizes.ts';
import { limitTarget, printTable } from '../report.ts';

const sizes = measureSizes();
printTable('Download, kB', sizes);
for (const { build, brotli, budget } of sizes) limitTarget(`Download of ${build}, brotli`, budget, brotli, ' kB');
