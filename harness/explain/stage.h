// Which compiler stage a difference between two variants comes from, and which part of a compound flag.
#pragma once
#include "harness/explain/lab.h"

// Both need a finding with a pair.
void stage_find(struct lab *lab, struct finding *finding);
void stage_split_flags(struct lab *lab, struct finding *finding);
