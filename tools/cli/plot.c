/* The page's plot: cycles against area, both on log scales, with the Pareto front as a stair. */
#include "page.h"

#include "table.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 520, HEIGHT = 360, LEFT = 58, RIGHT = 16, TOP = 12, BOTTOM = 44 };
enum { MARK_RADIUS = 9, MOST_TICKS = 8 };

/* Logarithms to base 10. */
typedef struct axis {
    double low, high;
} axis;

typedef struct frame {
    const session *run;
    axis x, y;
} frame;

typedef struct spot {
    double x, y;
} spot;

/* The area that the search weighs: the mean share of the four resources, in percent. */
static double size_of(const session *run, progsg_area area) {
    progsg_area capacity = run->info.capacity;
    double sum = 0;
    for (int i = 0; i < RESOURCES; i++) sum += *resource(&area, i) / *resource(&capacity, i);
    return fmax(100 * sum / RESOURCES, 1e-4);
}

static void widen(axis *range, double value) {
    range->low = fmin(range->low, log10(value));
    range->high = fmax(range->high, log10(value));
}

static void include(frame *plot, const progsg_estimate *estimate) {
    widen(&plot->x, size_of(plot->run, estimate->area));
    widen(&plot->y, fmax(estimate->cycles_low, 1));
    widen(&plot->y, fmax(estimate->cycles_high, 1));
}

/* At least 0.8 decades, which always hold two ticks. */
static void pad(axis *range) {
    double span = range->high - range->low, margin = fmax(0.06 * span, (0.8 - span) / 2);
    range->low -= margin;
    range->high += margin;
}

static double x_of(const frame *plot, double size) {
    double share = (log10(size) - plot->x.low) / (plot->x.high - plot->x.low);
    return LEFT + share * (WIDTH - LEFT - RIGHT);
}

static double y_of(const frame *plot, double cycles) {
    double share = (plot->y.high - log10(fmax(cycles, 1))) / (plot->y.high - plot->y.low);
    return TOP + share * (HEIGHT - TOP - BOTTOM);
}

static spot spot_of(const frame *plot, const progsg_estimate *estimate) {
    spot at = {x_of(plot, size_of(plot->run, estimate->area)), y_of(plot, estimate->cycles)};
    return at;
}

/* Powers of ten, thinned out on a long axis, and with their doubles and fivefolds on a short one.
 */
static int find_ticks(axis range, double *ticks) {
    static const double steps[] = {1, 2, 5};
    double span = range.high - range.low;
    int count = 0, stride = (int)(span / MOST_TICKS) + 1;
    for (int power = (int)floor(range.low); power <= range.high; power += stride)
        for (int i = 0; i < (span < 2.3 ? COUNT(steps) : 1); i++) {
            double place = power + log10(steps[i]);
            if (place >= range.low && place <= range.high && count < MOST_TICKS)
                ticks[count++] = steps[i] * pow(10, power);
        }
    return count;
}

static const char *format_short(double count) {
    static const char *const units[] = {"", "k", "M", "G", "T"};
    int unit = 0;
    if (count > 9e14) return format_text("%.0e", count);
    for (; count > 999; unit++) count /= 1000;
    return format_text("%g%s", count, units[unit]);
}

static void print_axes(FILE *out, const frame *plot) {
    double ticks[MOST_TICKS];
    for (int i = find_ticks(plot->x, ticks); i--;) {
        double x = x_of(plot, ticks[i]);
        fprintf(out, "<path class=grid d='M%.1f %dV%d'/><text x=%.1f y=%d>%g%%</text>\n", x, TOP,
                HEIGHT - BOTTOM, x, HEIGHT - BOTTOM + 16, ticks[i]);
    }
    for (int i = find_ticks(plot->y, ticks); i--;) {
        double y = y_of(plot, ticks[i]);
        if (ticks[i] < 1) continue;
        fprintf(out, "<path class=grid d='M%d %.1fH%d'/><text class=end x=%d y=%.1f>%s</text>\n",
                LEFT, y, WIDTH - RIGHT, LEFT - 6, y + 4, format_short(ticks[i]));
    }
    fprintf(out,
            "<path class=axis d='M%d %dV%dH%d'/>\n"
            "<text x=%d y=%d>area: the mean share of the device's LUT, FF, DSP and BRAM</text>\n"
            "<text transform='translate(12 %d)rotate(-90)'>cycles</text>\n",
            LEFT, TOP, HEIGHT - BOTTOM, WIDTH - RIGHT, (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 6,
            (TOP + HEIGHT - BOTTOM) / 2);
}

static int by_area(const void *left, const void *right) {
    const spot *a = (const spot *)left, *b = (const spot *)right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y < b->y) - (a->y > b->y);
}

/* Of the listed designs that are likely to be accepted and those of the front together. */
static void print_front(FILE *out, const frame *plot, const results *all) {
    const progsg_shortlist *front = all->front;
    size_t count = 0, kept = 0, extra = front ? (size_t)front->count : 0;
    spot *spots = (spot *)allocate(all->count + extra, sizeof *spots);
    for (size_t i = 0; i < all->count + extra; i++) {
        const progsg_estimate *estimate =
            i < extra ? &front->estimates[i] : &all->estimates[i - extra];
        if (estimate->p_valid >= 0.5) spots[count++] = spot_of(plot, estimate);
    }
    qsort(spots, count, sizeof *spots, by_area);
    for (size_t i = 0; i < count; i++)
        if (!kept || spots[i].y > spots[kept - 1].y) spots[kept++] = spots[i];
    fputs("<path class=front d='", out);
    for (size_t i = 0; i < kept; i++)
        fprintf(out, i ? "H%.1fV%.1f" : "M%.1f %.1f", spots[i].x, spots[i].y);
    fputs("'/>\n", out);
    for (size_t i = 0; i < kept; i++)
        fprintf(out, "<circle class=dot cx=%.1f cy=%.1f r=2.5 />\n", spots[i].x, spots[i].y);
}

static void print_mark(FILE *out, const frame *plot, const results *all, size_t index,
                       int is_picked) {
    const progsg_estimate *estimate = &all->estimates[index];
    spot at = spot_of(plot, estimate);
    if (is_picked)
        fprintf(out, "<g class='picked of d%zu'><path d='M%.1f %.1fh8m-4 0V%.1fm-4 0h8'/>",
                index + 1, at.x - 4, y_of(plot, estimate->cycles_low),
                y_of(plot, estimate->cycles_high));
    else
        fputs("<g class=mark>", out);
    size_t number = all->lines ? all->lines[index] : index + 1;
    fprintf(out,
            "<a href=#d%zu><title>Design %zu: %s cycles</title><circle cx=%.1f cy=%.1f r=%d />"
            "<text x=%.1f y=%.1f>%zu</text></a></g>\n",
            index + 1, number, format_count(estimate->cycles), at.x, at.y, MARK_RADIUS, at.x,
            at.y + 3.5, number);
}

static void print_written(FILE *out, const frame *plot, const progsg_estimate *written) {
    spot at = spot_of(plot, written);
    int is_right = at.x > WIDTH / 2.0;
    fprintf(out,
            "<path class=written d='M%.1f %.1fl6 6l-6 6l-6-6z'><title>%s cycles</title></path>"
            "<text class=%s x=%.1f y=%.1f>as written</text>\n",
            at.x, at.y - 6, format_count(written->cycles), is_right ? "end" : "start",
            at.x + (is_right ? -12 : 12), at.y - 4);
}

void print_plot(FILE *out, const session *run, const results *all) {
    frame plot = {run, {1e9, -1e9}, {1e9, -1e9}};
    progsg_estimate written = estimate_as_written(run);
    include(&plot, &written);
    for (size_t i = 0; i < all->count; i++) include(&plot, &all->estimates[i]);
    for (int i = 0; all->front && i < all->front->count; i++)
        include(&plot, &all->front->estimates[i]);
    pad(&plot.x);
    pad(&plot.y);
    fprintf(out, "<svg viewBox='0 0 %d %d' role=img aria-label='Cycles against area'>\n", WIDTH,
            HEIGHT);
    print_axes(out, &plot);
    print_front(out, &plot, all);
    print_written(out, &plot, &written);
    for (size_t i = all->count; i--;) print_mark(out, &plot, all, i, 0);
    for (size_t i = 0; i < all->count; i++) print_mark(out, &plot, all, i, 1);
    fputs("</svg>\n", out);
}
