// GPU time with its interval, and GPU time against registers. All points of a kind are one path, so thousands are quick.

const MOST_NAMED_POINTS = 40, POINT_ROW = 20, PLOT_HEIGHT = 280, LABEL_CHARACTER = 7;
const LOG_RANGE = 12; // a wider ratio of the largest time to the smallest gets a logarithmic axis

function linearTicks(low, high, most) {
    const rough = (high - low) / most, unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * ([1, 2, 5].find(factor => unit * factor >= rough) ?? 10), first = Math.ceil(low / step);
    return Array.from({length: most + 1}, (_, i) => (first + i) * step).filter(tick => tick <= high);
}

function logTicks(low, high, most) {
    const first = Math.floor(Math.log10(low)), decades = Math.ceil(Math.log10(high)) - first + 1;
    const within = factors => Array.from({length: decades}, (_, i) => factors.map(factor => factor * 10 ** (first + i)))
        .flat().filter(tick => tick >= low && tick <= high);
    const ticks = [[1, 2, 5], [1, 3]].map(within).find(some => some.length <= most + 1) ?? within([1]);
    return ticks.filter((_, i) => i % Math.ceil(ticks.length / (most + 1)) === 0);
}

const extreme = (values, pick) => values.reduce((a, b) => pick(a, b));

// A linear axis starts at 0, so that noise does not look like a difference.
function timeScale(points, from, to, most) {
    const log = extreme(points.map(point => point.ms), Math.max) > LOG_RANGE * extreme(points.map(point => point.ms), Math.min);
    const low = log ? extreme(points.map(point => point.low > 0 ? point.low : point.ms), Math.min) / 1.4 : 0;
    const high = extreme(points.map(point => point.high), Math.max) * (log ? 1.4 : 1.08);
    const bend = log ? Math.log : value => value;
    return {
        at: value => from + (to - from) * (bend(Math.max(value, low)) - bend(low)) / (bend(high) - bend(low)),
        ticks: (log ? logTicks : linearTicks)(low, high, most), title: `GPU time, ms${log ? ' (logarithmic)' : ''}`,
    };
}

const POINT_SHAPES = new Map([
    ['slower', 'm0-5.5l5.5 9.5h-11z'], ['faster', 'm0 5.5l5.5-9.5h-11z'], ['spills', 'm0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z'],
    ['plain', 'm-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0'],
]);

const spot = (x, y) => `M${x.toFixed(1)} ${y.toFixed(1)}`;
const plotText = (x, y, anchor, text) => svg('text', {x, y, 'text-anchor': anchor}, text);

// Points are {x, y, kind}.
const pointPaths = spots => [...groupBy(spots, ({kind}) => kind)].map(([kind, some]) =>
    svg('path.points', {class: kind, d: some.map(({x, y}) => spot(x, y) + POINT_SHAPES.get(kind)).join('')}));

function bottomAxis({at, ticks, title}, left, right, top, bottom) {
    return [
        svg('path.rule', {d: ticks.map(tick => `${spot(at(tick), top)}V${bottom}`).join('') + `${spot(left, bottom)}H${right}`}),
        ticks.map(tick => plotText(at(tick), bottom + 15, 'middle', figure(tick))), plotText((left + right) / 2, bottom + 33, 'middle', title),
    ];
}

// Each drawing gives {height, spots, parts}, with a spot for each point.
function drawTimes(points, width) {
    const named = points.length <= MOST_NAMED_POINTS, room = Math.floor(width * 0.42 / LABEL_CHARACTER);
    const labels = named ? points.map(({result: {name}}) => name.length > room ? `${name.slice(0, room - 1)}…` : name) : [];
    const left = named ? 14 + LABEL_CHARACTER * Math.max(...labels.map(label => label.length)) : 28;
    const top = 4, bottom = top + (named ? POINT_ROW * points.length : PLOT_HEIGHT - 44), right = width - 16;
    const scale = timeScale(points, left, right, Math.max(2, Math.floor((right - left) / 70)));
    const spots = points.map((point, i) => ({
        x: scale.at(point.ms), y: top + (bottom - top) * (i + 0.5) / points.length, kind: point.speed,
    }));
    const cap = named ? 'm0-6v12m0-6' : '';
    const whiskers = points.map((point, i) => point.high > point.low
        ? `${spot(scale.at(point.low), spots[i].y)}${cap}H${scale.at(point.high).toFixed(1)}${cap}` : '');
    return {height: bottom + 40, spots, parts: [
        bottomAxis(scale, left, right, top, bottom),
        named && svg('path.leader', {d: spots.map(({x, y}) => `${spot(left, y)}H${x.toFixed(1)}`).join('')}),
        labels.map((label, i) => svg('text.name', {x: left - 8, y: spots[i].y + 4, 'text-anchor': 'end'}, label)),
        !named && svg('text', {transform: `translate(14 ${bottom / 2}) rotate(-90)`, 'text-anchor': 'middle'}, `${plural(points.length, 'program')}, fastest on top`),
        svg('path.whiskers', {d: whiskers.join('')}), pointPaths(spots),
    ]};
}

function drawRegisters(points, width) {
    const left = 66, right = width - 16, top = 10, bottom = PLOT_HEIGHT - 40;
    const time = timeScale(points, bottom, top, 5), most = extreme(points.map(point => point.registers), Math.max) * 1.08 + 2;
    const registers = {
        at: value => left + (right - left) * value / most, title: 'registers a thread',
        ticks: linearTicks(0, most, Math.max(2, Math.floor((right - left) / 60))).filter(Number.isInteger),
    };
    const spots = points.map(point => ({x: registers.at(point.registers), y: time.at(point.ms), kind: point.spills > 0 ? 'spills' : 'plain'}));
    return {height: PLOT_HEIGHT, spots, parts: [
        bottomAxis(registers, left, right, top, bottom),
        svg('path.rule', {d: time.ticks.map(tick => `${spot(left, time.at(tick))}H${right}`).join('')}),
        time.ticks.map(tick => plotText(left - 6, time.at(tick) + 4, 'end', figure(tick))),
        svg('text', {transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, 'text-anchor': 'middle'}, time.title),
        svg('path.whiskers', {d: points.map((point, i) => `${spot(spots[i].x, time.at(point.low))}V${time.at(point.high).toFixed(1)}`).join('')}),
        pointPaths(spots),
    ]};
}

function pointWords({result, row, registers, spills}) {
    return [h('code', result.name), ' ', joined([timeText(row), registers >= 0 && `${registers} registers`, spills > 0 && `${spills} bytes spilled`], ' · ')];
}

// The pointer or the arrow keys pick a point, and a click or Enter opens it.
function plot(title, legend, points, draw) {
    const ring = svg('circle.ring', {r: 9, visibility: 'hidden'}), caption = h('p.reading', {'aria-live': 'polite'}, legend);
    let spots = [], picked = -1, width = 0;
    function pick(index) {
        picked = index;
        dress(ring, [], [index < 0 ? {visibility: 'hidden'} : {visibility: 'visible', cx: spots[index].x, cy: spots[index].y}]);
        fill(caption, index < 0 ? legend : pointWords(points[index]));
    }
    function pickNearest(event) {
        const box = canvas.getBoundingClientRect();
        const distance = ({x, y}) => Math.hypot((x - event.clientX + box.left) / (draw === drawTimes ? 20 : 1), y - event.clientY + box.top);
        pick(spots.reduce((best, other, i) => distance(other) < distance(spots[best]) ? i : best, 0));
    }
    const open = () => picked >= 0 && showResult(points[picked].result, points.map(point => point.result));
    const canvas = svg('svg', {
        tabindex: 0, role: 'img', 'aria-label': `${title}. The arrow keys pick a variant, and Enter opens it.`,
        onpointermove: pickNearest, onpointerleave: () => pick(-1), onblur: () => pick(-1),
        onclick: event => { pickNearest(event); open(); },
        onkeydown: event => {
            const by = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1}[event.key];
            if (by || event.key === 'Enter') event.preventDefault();
            if (by) pick(Math.max(0, Math.min(points.length - 1, picked + by)));
            else if (event.key === 'Enter') open();
        },
    });
    function redraw(newWidth) {
        if (!newWidth || newWidth === width) return;
        const drawing = draw(points, width = newWidth);
        spots = drawing.spots;
        canvas.setAttribute('viewBox', `0 0 ${width} ${drawing.height}`);
        fill(canvas, drawing.parts, ring);
    }
    redraw(480);
    new ResizeObserver(() => requestAnimationFrame(() => redraw(canvas.clientWidth))).observe(canvas);
    return h('figure.plot', h('figcaption', title), canvas, caption);
}

// One for each distinct program that was timed, the fastest first. `kernel` is a name, or null for all together.
function timedPoints(test, kernel) {
    return test.results.filter(result => !test.byName.has(result.sameAs)).flatMap(result => {
        const row = kernel === null ? result.row : result.kernels.find(other => other.cell('kernel') === kernel && other.cell('gpu_ms'));
        const ms = row?.number('gpu_ms');
        if (!(ms > 0)) return [];
        const low = row.number('gpu_ms_low'), high = row.number('gpu_ms_high');
        return {
            result, row, ms, low: low <= ms ? low : ms, high: high >= ms ? high : ms, registers: row.number('registers'),
            spills: row.number('spill_bytes'), speed: kernel === null && ['slower', 'faster'].includes(result.speed) ? result.speed : 'plain',
        };
    }).sort((a, b) => a.ms - b.ms);
}

function plotsView(test) {
    if (!timedPoints(test, null).length) return h('p.quiet', 'No variant was timed. Only those that pass on a GPU are.');
    const kernels = [...new Set(test.results.flatMap(result => result.kernels.filter(row => row.number('gpu_ms') > 0).map(row => row.cell('kernel'))))];
    const holder = h('div.plots'), yardstick = test.results.find(result => result.ms >= 0);
    const key = (kind, sign, words) => [h('span.key', {class: kind}, sign), ` ${words} `];
    function draw(kernel) {
        const points = timedPoints(test, kernel), counted = points.filter(point => point.registers >= 0);
        const speeds = points.some(point => point.speed !== 'plain');
        fill(holder,
            points.length > 0 && plot('Time of each distinct program', ['Medians, with 95% intervals where there were enough samples. ',
                speeds && [key('slower', '▲', 'slower,'), key('faster', '▼', `faster than ${yardstick.name}.`)]], points, drawTimes),
            counted.length > 0 && plot('Time against registers', [key('plain', '●', 'no spills,'), key('spills', '◆', 'spills.'),
                kernel === null && counted.some(point => point.row.number('kernel_count') > 1) && 'Registers are those of the kernel that has most.'], counted, drawRegisters));
    }
    draw(null);
    return [kernels.length > 1 && h('div.controls', chooser('Kernel', [[null, '(all together)'], ...kernels.map(name => [name, name])], null, draw)), holder];
}
