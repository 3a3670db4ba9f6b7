// A case's axes, and the arrangement of its grid that says most.

// Stand where an axis may: all axes that are not on the other side, and none.
const REST = {name: 'all other axes'}, NONE = {name: 'nothing'};

// An axis is crossed if no one value is on more than this share of the variants.
const CROSSED_SHARE = 0.7;

function readAxis(test, column) {
    const name = column.slice('axis_'.length), valueOf = result => result.row.cell(column);
    const groups = groupBy(test.results, valueOf);
    // A variant's name leaves out the values that are baselines.
    const plain = test.results.find(result => valueOf(result) && !`+${result.name}`.includes(`+${name}=`));
    const sizes = [...groups.values()].map(group => group.length / test.results.length);
    return {
        name, valueOf, values: [...groups.keys()], baseline: plain && valueOf(plain),
        crossed: sizes.every(size => size <= CROSSED_SHARE),
        entropy: -sizes.reduce((sum, size) => sum + size * Math.log(size), 0),
    };
}

// Those on which the case's variants differ.
function axesOf(test) {
    test.axes ??= [...test.results[0].row.columns.keys()].filter(column => column.startsWith('axis_'))
        .map(column => readAxis(test, column)).filter(axis => axis.values.length > 1);
    return test.axes;
}

const changedAxes = (axes, result) => axes.filter(axis => axis.valueOf(result) && axis.valueOf(result) !== axis.baseline);

function isBlamed(test, axis) {
    return test.findings.some(finding => finding.group !== 'notes' &&
        finding.condition.split(' ').some(term => term.split(/!?=/)[0] === axis.name));
}

// Gives {crossed, rows, columns, only}; `only` maps axes to the one value that is shown.
function firstLayout(test) {
    const axes = axesOf(test);
    const ranked = axes.map(axis => ({axis, score: 100 * isBlamed(test, axis) + axis.entropy}))
        .sort((a, b) => b.score - a.score).map(({axis}) => axis);
    const even = ranked.filter(axis => axis.crossed);
    const crossed = test.results.some(result => changedAxes(axes, result).length > 1);
    if (even.length < 2) return {crossed, rows: REST, columns: even[0] ?? NONE, only: new Map()};
    return {crossed, rows: ranked[0], columns: even.find(axis => axis !== ranked[0]), only: new Map()};
}

// Gives the function from a result to its label on one side of the grid.
function labeller(test, axis, opposite) {
    if (axis === NONE) return () => 'all';
    if (axis !== REST) return result => axis.valueOf(result) || '(does not apply)';
    const rest = axesOf(test).filter(other => other !== opposite);
    return result => changedAxes(rest, result).map(other => `${other.name}=${other.valueOf(result)}`).join('+') || 'baseline';
}
