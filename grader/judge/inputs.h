// Recognises a dataset's inputs in what a program copied to the device.
#pragma once

#include "assignment/datasets.h"
#include "record/explanation.h"

// Sets the `input` of each of the explanation's uploads that is all or part of one.
void inputs_recognise(Explanation *explanation, const Dataset *dataset, Arena *arena);
