#include "present/estimate_words.h"

#include <stdio.h>

Phrase estimate_caveat(const RunEstimate *estimate) {
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text,
             "for an %s, typically within %.0f%% and sometimes off by 2 times", estimate->card,
             100 * estimate->median_error);
    return phrase;
}

Phrase estimate_time(double microseconds) {
    return costs_duration(1e3 * microseconds);
}

Phrase estimate_shares(const KernelEstimate *estimate) {
    Phrase phrase;
    int used = 0;
    if (estimate->occupancy > 0)
        used = snprintf(phrase.text, sizeof phrase.text, "%.0f%% occupancy, ",
                        100 * estimate->occupancy);
    snprintf(phrase.text + used, sizeof phrase.text - used, "%.0f%% of the card's peak",
             100 * estimate->share_of_peak);
    return phrase;
}

Phrase estimate_totals(const RunEstimate *estimate) {
    const double *times = estimate->microseconds_of;
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text,
             "Copies: %.20s to the device, %.20s back. All, overlaps counted once: %.20s.",
             estimate_time(times[WORK_TO_DEVICE]).text, estimate_time(times[WORK_TO_HOST]).text,
             estimate_time(estimate->microseconds).text);
    return phrase;
}
