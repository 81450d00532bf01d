// Every assignment that goes by a name, in teaching order. A course's own come first, together.
#pragma once

#include "assignment/assignment.h"

typedef struct {
    Assignment *items;
    size_t count;
    Strings problems; // one for each that is broken, which does not hide the others
} Catalogue;

bool catalogue_load(Catalogue *catalogue, Failure *failure);
void catalogue_free(Catalogue *catalogue);
#define OWNED_CATALOGUE __attribute__((cleanup(catalogue_free))) Catalogue
