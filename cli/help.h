// What the tool says about itself: --help, and the table from which packaging/ makes the manual page and the
// completion.
#pragma once
#include "base/text.h"

// The commands that are meant for people. Each has a file in cli/help/.
strings help_commands(struct arena *arena);
const char *help_overview(struct arena *arena);
// `options` is the command's FOR_ value.
const char *help_of_command(struct arena *arena, const char *name, unsigned options);
// The same, as lines of tab-separated fields:
//   command NAME SYNOPSIS SUMMARY | text LINE | example LINE | option|column LETTER NAME PLACEHOLDER HELP
const char *help_as_table(struct arena *arena, const char *name, unsigned options);
