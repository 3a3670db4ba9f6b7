// Makes the runs that the judge asks for, until it asks for no more.
#pragma once
#include "harness/drive/night.h"

// A rough guess at a trial's seconds, for the estimate of the time left.
double conduct_work(const struct trial *trial);
// Leaves the trial judged, also after an interrupt or an error. Only a journal that cannot be written is one.
// Progress counts only the `first` pass over a case.
bool conduct_trial(struct night *night, struct trial *trial, bool first, struct error *error);
