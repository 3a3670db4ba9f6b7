// usage: FLAGMATRIX=build/flagmatrix node tests/browser/measure.mjs
// Prints the size and the speed of the page at 10,000 results. A time is the median of five, up to the next drawn frame.
import {mkdtempSync, rmSync, statSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {withPage} from './browser.mjs';
import {largeRecord} from './records.mjs';

const ROUNDS = 5;

for (const cases of [10, 1]) {
    const folder = mkdtempSync(join(tmpdir(), 'flagmatrix-page-')),
        times = new Map();
    const file = largeRecord(folder, cases).render();
    await withPage(async page => {
        await page.send('Performance.enable', {timeDomain: 'threadTicks'});
        const busy = async () =>
            1000 *
            (await page.send('Performance.getMetrics')).metrics.find(metric => metric.name === 'TaskDuration').value;
        async function time(name, action) {
            const before = name === 'load' ? 0 : await busy(),
                start = performance.now();
            await action();
            times.set(name, [...(times.get(name) ?? []), [performance.now() - start, (await busy()) - before]]);
        }
        for (let round = 0; round < ROUNDS; round++) {
            await time('load', () => page.open(file).then(() => page.settle()));
            await time('change an axis', () => page.choose('#case-0', 'Columns', 'b'));
            await time('sort', () => page.click('.results th button', 'GPU ms'));
            await time('filter', () => page.filter('sum b=b3'));
            await time('open a result', () => page.click('.results .link'));
        }
    });
    console.log(`${cases} x ${10000 / cases} results: ${statSync(file).size} bytes`);
    const median = (all, side) =>
        all
            .map(pair => pair[side])
            .sort((a, b) => a - b)
            [ROUNDS >> 1].toFixed(0);
    for (const [name, all] of times)
        console.log(`  ${name}: ${median(all, 0)} ms, of which the page's thread worked ${median(all, 1)}`);
    rmSync(folder, {recursive: true});
}
