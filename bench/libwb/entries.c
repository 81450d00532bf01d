// What a log line and a timer pair cost, when there are few of them and when there are many.
#include "measure.h"

static void log_lines(int count) {
    for (int i = 0; i < count; i++)
        wbLog(TRACE, "Value ", i, " is ", 0.5f * i);
}

static void timer_pairs(int count) {
    for (int i = 0; i < count; i++) {
        wbTime_start(Compute, "Performing the computation");
        wbTime_stop(Compute, "Performing the computation");
    }
}

// The worst order for a list that is searched from its newest timer.
static void oldest_stopped_first(int count) {
    for (int i = 0; i < count; i++)
        wbTime_start(Generic, "Step ", i);
    for (int i = 0; i < count; i++)
        wbTime_stop(Generic, "Step ", i);
}

static void show_cost(const char *name, void (*job)(int count)) {
    for (int count = 1000; count <= 1000000; count *= 1000) {
        char what[80];
        snprintf(what, sizeof what, "%s, of %d: microseconds", name, count);
        double microseconds = 1e6 * measure(job, count).seconds / count;
        show(what, microseconds, "< 2", microseconds < 2);
    }
}

int main(void) {
    show_cost("a log line", log_lines);
    show_cost("a timer pair", timer_pairs);
    show_cost("a timer pair with all open at once", oldest_stopped_first);
    return missed_goals > 0;
}
