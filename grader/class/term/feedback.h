// What goes back to the students: each page with its owner's name and final score at the top, and
// all of them in a zip that the LMS can hand out.
#pragma once

#include "class/gradebook/gradebook.h"
#include "class/store/store.h"

// Brings the top of every page up to date, and makes the zip's bytes, which the caller frees. They
// stay NULL if the folder's zip already holds these very pages. Notes those whom it leaves out.
bool feedback_prepare(Gradebook *book, Store *store, StoreFile *zip, Failure *failure);
