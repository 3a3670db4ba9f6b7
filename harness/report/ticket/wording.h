// Verdicts and kinds of findings in words, for a reader who has never used flagmatrix.
#pragma once

// What a program without such a finding does, like "the program ends by itself".
const char *wording_expected(const char *kind);
// What a variant with that failing verdict does, like "hangs".
const char *wording_failure(const char *verdict);
