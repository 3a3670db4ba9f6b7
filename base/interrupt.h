// Ctrl-C and its kin set a flag, so that the work in hand can be ended and a partial report written.
#pragma once
#include <stdbool.h>

void interrupt_catch(void);
// Has the end of the parent process count as one, since Ninja's jobs would run on after it is killed.
void interrupt_with_parent(void);
bool interrupt_pending(void);
// Whether the flag was set because the terminal has gone.
bool interrupt_is_hangup(void);
// Sets the flag at that time by clock_calendar(), or at once if that is past.
void interrupt_set_alarm(double when);
// Infinite if no alarm is set.
double interrupt_seconds_to_alarm(void);
bool interrupt_is_alarm(void);
// Calls the alarm off. True if it had set the flag, which it then clears.
bool interrupt_end_alarm(void);
// Puts the flag aside for a short piece of work, and back.
int interrupt_suspend(void);
void interrupt_resume(int suspended);
// For work that is to be done although the user has interrupted, and that a second interrupt ends.
void interrupt_forget(void);
