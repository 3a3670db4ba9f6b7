// usage: node check.mjs NAME
// Runs one check, in the current folder, on the tool that $FLAGMATRIX names.
import {withPage} from './browser.mjs';
import * as extremes from './extremes.mjs';
import * as reading from './reading.mjs';

await withPage({...reading, ...extremes}[process.argv[2]]);
