// Chooses the dataset that shows a fault best, and runs it again under the virtual GPU's watch.
#pragma once

#include "judge/test.h"

// Sets the record's `shown` case and, if the plan has an inquiry, that case's explanation. If
// unwritten memory changes an answer and that does not show how, one case gets a junk explanation.
// Neither a status nor a score changes, whatever happens in those runs.
void explain_record(const TestPlan *plan, const Program *program, Record *record);
