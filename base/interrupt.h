// Ctrl-C and its kin set a flag, so that the work in hand can be ended and a partial report written.
#pragma once
#include <stdbool.h>

void interrupt_catch(void);
bool interrupt_pending(void);
