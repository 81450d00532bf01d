#include "assignment/catalogue.h"

#include "assignment/built_in.h"

#include <stdlib.h>
#include <string.h>

static int in_teaching_order(const void *a, const void *b) {
    const Assignment *first = a, *second = b;
    bool is_ours = assignment_is_built_in(first);
    if (is_ours != assignment_is_built_in(second))
        return is_ours ? 1 : -1;
    if (first->order != second->order)
        return first->order > second->order ? 1 : -1;
    return strverscmp(first->name, second->name);
}

bool catalogue_load(Catalogue *catalogue, Failure *failure) {
    *catalogue = (Catalogue){0};
    OWNED_STRINGS folders = {0};
    if (!assignment_list(&folders, failure))
        return false;
    catalogue->items = allocated(calloc(folders.count + 1, sizeof *catalogue->items));
    FOR_EACH (folder, folders) {
        Assignment *next = &catalogue->items[catalogue->count];
        Failure problem;
        if (assignment_load(*folder, next, &problem)) {
            catalogue->count++;
        } else {
            strings_add(&catalogue->problems, "%s", problem.message);
            assignment_free(next);
        }
    }
    qsort(catalogue->items, catalogue->count, sizeof *catalogue->items, in_teaching_order);
    return true;
}

void catalogue_free(Catalogue *catalogue) {
    FOR_EACH (assignment, *catalogue)
        assignment_free(assignment);
    free(catalogue->items);
    strings_free(&catalogue->problems);
}
