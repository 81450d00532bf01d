// A roofline: each kernel's estimated rate against its FLOPs for a byte, under the card's limits.
// Both axes are logarithmic. A kernel has one dot for DRAM, and one for what its threads ask of L1.
#include "present/costs.h"
#include "present/html.h"
#include "present/page_parts.h"

#include <math.h>

// The picture's units, and the powers of ten at the ends of its axes.
enum { WIDTH = 640, HEIGHT = 320, LEFT = 64, RIGHT = 620, TOP = 12, BOTTOM = 276 };
enum { LEAST_INTENSITY = -2, MOST_INTENSITY = 4, LEAST_RATE = 0, MOST_RATE = 6 };

// What lies beyond an axis is drawn at its end.
static double along(double value, int least, int most) {
    return fmin(fmax((log10(value) - least) / (most - least), 0), 1);
}

static double x_of(double flops_per_byte) {
    return LEFT + (RIGHT - LEFT) * along(flops_per_byte, LEAST_INTENSITY, MOST_INTENSITY);
}

static double y_of(double gflop_per_second) {
    return BOTTOM - (BOTTOM - TOP) * along(gflop_per_second, LEAST_RATE, MOST_RATE);
}

static void print_axes(FILE *out) {
    for (int power = LEAST_INTENSITY; power <= MOST_INTENSITY; power++) {
        const double x = x_of(pow(10, power));
        html_print(out, "<path class=\"grid\" d=\"M%.1f %dV%d\"/>", x, TOP, BOTTOM);
        html_print(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g</text>\n", x,
                   BOTTOM + 16, pow(10, power));
    }
    for (int power = LEAST_RATE; power <= MOST_RATE; power++) {
        const double y = y_of(pow(10, power));
        html_print(out, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y, RIGHT);
        html_print(out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", LEFT - 6,
                   y + 4, costs_count(pow(10, power)).text);
    }
    html_print(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">FLOPs for a byte</text>\n",
               (LEFT + RIGHT) / 2, HEIGHT - 6);
    html_print(out,
               "<text transform=\"rotate(-90)\" x=\"%d\" y=\"14\" text-anchor=\"middle\">"
               "GFLOP/s</text>\n",
               -(TOP + BOTTOM) / 2);
}

static void print_slope(FILE *out, const char *level, double gb_per_second, double peak) {
    const double least = pow(10, LEAST_INTENSITY);
    html_print(out, "<path class=\"roof %s\" d=\"M%d %.1fL%.1f %.1f\"/>\n", level, LEFT,
               y_of(least * gb_per_second), x_of(peak / gb_per_second), y_of(peak));
}

static void print_roofs(FILE *out, const RunEstimate *card) {
    const double peak = card->gflop_per_second;
    print_slope(out, "l1", card->l1_gb_per_second, peak);
    print_slope(out, "dram", card->dram_gb_per_second, peak);
    html_print(out, "<path class=\"roof\" d=\"M%.1f %.1fH%d\"/>",
               x_of(peak / card->l1_gb_per_second), y_of(peak), RIGHT);
    html_print(out,
               "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">single precision: %.0f "
               "TFLOP/s</text>\n",
               RIGHT - 4, y_of(peak) - 6, peak / 1e3);
}

static bool has_place_on_roofline(const Kernel *kernel) {
    return kernel->counts.of[COUNTER_FLOPS] > 0 && kernel->estimate.microseconds > 0;
}

static void print_dot(FILE *out, const Kernel *kernel, int number, const char *level,
                      double bytes) {
    const double flops = kernel->counts.of[COUNTER_FLOPS], intensity = flops / fmax(bytes, 1);
    const double rate = flops / kernel->estimate.microseconds / 1e3;
    const double x = x_of(intensity), y = y_of(rate);
    html_print(out, "<g class=\"%s\"><title>%s: %.3g GFLOP/s at %.3g FLOPs for a byte</title>",
               level, kernel->name, rate, intensity);
    html_print(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"8\"/>", x, y);
    html_print(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%d</text></g>\n", x, y + 4,
               number);
}

void page_roofline(FILE *out, const Checks *checks, size_t kernel_count) {
    const RunEstimate *card = &checks->estimate;
    const Kernel *kernels = checks->kernels.items;
    bool has_dots = false;
    for (size_t i = 0; i < kernel_count; i++)
        has_dots |= has_place_on_roofline(&kernels[i]);
    if (!has_dots)
        return;
    html_print(out,
               "<h4>Roofline</h4>\n<svg class=\"roofline\" viewBox=\"0 0 %d %d\" role=\"img\" "
               "aria-label=\"Roofline\">\n",
               WIDTH, HEIGHT);
    print_axes(out);
    print_roofs(out, card);
    for (size_t i = 0; i < kernel_count; i++) {
        if (!has_place_on_roofline(&kernels[i]))
            continue;
        const double *counts = kernels[i].counts.of;
        print_dot(out, &kernels[i], (int)i + 1, "l1",
                  counts[COUNTER_GLOBAL_LOAD_BYTES] + counts[COUNTER_GLOBAL_STORE_BYTES]);
        print_dot(out, &kernels[i], (int)i + 1, "dram", kernels[i].estimate.dram_bytes);
    }
    html_print(out,
               "</svg>\n<div class=\"legend\"><span><i class=\"l1\"></i>bytes that threads load "
               "and store, under L1's %.1f TB/s</span><span><i class=\"dram\"></i>bytes that DRAM "
               "moves, under its %.1f TB/s</span></div>\n",
               card->l1_gb_per_second / 1e3, card->dram_gb_per_second / 1e3);
}
