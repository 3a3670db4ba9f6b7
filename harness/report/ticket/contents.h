// The files that a ticket takes from the record.
#pragma once
#include "harness/report/ticket/ticket.h"

// Sources and inputs, unchanged.
void contents_add_sources(struct ticket *ticket);
// Evidence, outputs and CSV rows, scrubbed.
void contents_add_results(struct ticket *ticket);
