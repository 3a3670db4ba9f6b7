// Time.
#pragma once
#include "base/text.h"

// Seconds that only go forward, from an arbitrary start.
double clock_now(void);
// Seconds since 1970.
double clock_calendar(void);
void clock_sleep(double seconds);
// Like 2026-03-01T22:15:07.250Z.
const char *clock_to_text(struct arena *arena, double calendar);
double clock_from_text(const char *text);
// Local time, fit for a file name: 2026-03-01_221507.
const char *clock_stamp(struct arena *arena);
// Like "45 s", "12 min" or "3 h 20 min".
const char *clock_duration(struct arena *arena, double seconds);
