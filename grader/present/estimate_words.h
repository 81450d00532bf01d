// The estimate in words, for the terminal and the page.
#pragma once

#include "present/costs.h"

// Which card it is for, and how wrong it is known to be.
Phrase estimate_caveat(const RunEstimate *estimate);

Phrase estimate_time(double microseconds);

// Such as "100% occupancy, 87% of the card's peak".
Phrase estimate_shares(const KernelEstimate *estimate);

// The time of the copies in each direction, and of everything.
Phrase estimate_totals(const RunEstimate *estimate);
