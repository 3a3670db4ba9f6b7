// usage: FLAGMATRIX=build/flagmatrix node tests/browser/measure.mjs
// Prints the size and the speed of the page at 10,000 results. A time is the median of five, up to the next drawn frame.
import {execFileSync} from 'node:child_process';
import {mkdtempSync, rmSync, statSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {withPage} from './browser.mjs';
import {largeRecord} from './records.mjs';

const ROUNDS = 5;

for (const cases of [10, 1]) {
    const folder = mkdtempSync(join(tmpdir(), 'flagmatrix-page-')), times = new Map();
    const file = largeRecord(folder, cases).render();
    async function time(name, action) {
        const start = performance.now();
        await action();
        times.set(name, [...times.get(name) ?? [], performance.now() - start]);
    }
    await withPage(async page => {
        for (let round = 0; round < ROUNDS; round++) {
            await time('flagmatrix report', () => execFileSync(process.env.FLAGMATRIX, ['report', folder]));
            await time('load', () => page.open(file).then(() => page.settle()));
            await time('change an axis', () => page.choose('#case-0', 'Columns', 'b'));
            await time('sort', () => page.click('.results th button', 'GPU ms'));
            await time('filter', () => page.filter('sum b=b3'));
            await time('open a result', () => page.click('.results .link'));
        }
    });
    console.log(`${cases} x ${10000 / cases} results: ${statSync(file).size} bytes`);
    for (const [name, all] of times) console.log(`  ${name}: ${all.sort((a, b) => a - b)[ROUNDS >> 1].toFixed(0)} ms`);
    rmSync(folder, {recursive: true});
}
