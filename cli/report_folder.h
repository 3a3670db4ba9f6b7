// The folder that a command is to read a report from.
#pragma once
#include "base/text.h"

// Refuses the folder above the reports, and names the latest one instead. `command` is like "report".
bool report_folder_check(struct arena *arena, const char *command, const char *folder, struct error *error);
