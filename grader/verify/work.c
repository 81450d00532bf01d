// Holds an assignment's "work" against what its solution's kernels did.
#include "assignment/sizes.h"
#include "verify/verify.h"

#include <math.h>
#include <string.h>

// The work is the least that a dataset needs, though a formula may round it up a little.
static const double LEAST_RATIO = 0.9;

enum { WORD_BYTES = 4 };

static double bytes_moved(const Counts *counts) {
    return counts->of[COUNTER_GLOBAL_LOAD_BYTES] + counts->of[COUNTER_GLOBAL_STORE_BYTES] +
           WORD_BYTES * counts->of[COUNTER_GLOBAL_ATOMICS];
}

static void compare(Strings *lines, const char *key, double stated, double done) {
    if (stated > 0)
        strings_add(lines, "\nits kernels do %.3g times the \"%s\" of \"work\"%s", done / stated,
                    key, done < LEAST_RATIO * stated ? ": is that formula too large?" : "");
}

char *verify_work(const TestPlan *plan, const Record *record) {
    const Assignment *assignment = plan->assignment;
    const Dataset *largest = plan->datasets->largest;
    OWNED_STRINGS lines = {0};
    FOR_EACH (result, record->cases) {
        Sizes sizes;
        if (strcmp(result->name, largest->name) != 0 || result->checks.kernels.count == 0 ||
            !dataset_sizes(assignment, largest, &sizes, &(Failure){0}))
            continue;
        double bytes = 0, flops = 0;
        FOR_EACH (kernel, result->checks.kernels) {
            bytes += bytes_moved(&kernel->counts);
            // Products of integers are not among the flops, but are the same work.
            flops += fmax(kernel->counts.of[COUNTER_FLOPS],
                          kernel->counts.of[COUNTER_TENSOR_OPERATIONS]);
        }
        compare(&lines, "bytes", sizes_work(&sizes, assignment->work_bytes), bytes);
        compare(&lines, "flops", sizes_work(&sizes, assignment->work_flops), flops);
    }
    return strings_join(&lines, "");
}
