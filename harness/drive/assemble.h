// Makes a case's trial from its built variants and the runs that the journal already has.
#pragma once
#include "harness/drive/night.h"

void assemble_index_journal(struct night *night);
// With `built` false, the build was broken off, and its records may be those of older sources.
void assemble_trial(struct night *night, const struct test_case *test, bool built, struct trial *trial);
