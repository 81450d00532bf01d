#include "record/checks.h"

#include <string.h>

const char *const SEVERITY_NAMES[SEVERITY_COUNT] = {
    [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning"};

bool place_equals(const Place *a, const Place *b) {
    return a->line == b->line && strcmp(a->file ?: "", b->file ?: "") == 0;
}

Place finding_place(const Finding *finding) {
    return finding->locations.count > 0 ? finding->locations.items[0] : (Place){0};
}

bool finding_repeats_place(const Finding *finding, const Place *place) {
    return place != finding->locations.items && place_equals(place, place - 1);
}

bool finding_is_about_unwritten(const Finding *finding) {
    return strcmp(finding->kind, "uninitialized") == 0;
}

bool checks_have_error(const Checks *checks) {
    FOR_EACH (finding, checks->findings)
        if (finding->severity == SEVERITY_ERROR)
            return true;
    return false;
}

Place checks_last_place(const Checks *checks) {
    if (checks->crash.what)
        return checks->crash.place;
    return checks->endless.what ? checks->endless.place : checks->interrupted.place;
}
