/* The report as text: settings and assumptions, the designs, then one design in detail. */
#include "commands.h"
#include "table.h"
#include "text.h"
#include "views.h"

#include <string.h>

/* Past this many, designs are listed without their pragmas. */
enum { MOST_DESIGNS_IN_DETAIL = 50 };

static void print_search(const session *run, const progsg_shortlist *found) {
    static const char *const stops[] = {
        "the whole space", "until moves led nowhere new", "up to the limit (--max-evaluations)",
        "until time ran out (--time-limit)", "until the search was cancelled"};
    const char *count = format_count((double)found->evaluated);
    const progsg_area *budget = &found->budget;
    printf("Budget: %s LUT, %s FF, %s DSP, %s BRAM", format_count(budget->lut),
           format_count(budget->ff), format_count(budget->dsp), format_count(budget->bram));
    if (run->given->goal > 0) printf(", %s cycles", format_count(run->given->goal));
    printf("\nScored %s design%s, %s.\n", count, found->evaluated == 1 ? "" : "s",
           stops[found->stop]);
}

static void print_best_measured(const session *run, const progsg_shortlist *found) {
    const progsg_area *area = &found->measured.area;
    if (!found->measured_point) {
        puts("No measured design fits.");
    } else {
        printf("Best measured: %s cycles, %s LUT, %s FF, %s DSP, %s BRAM\n  %s\n",
               format_count(found->measured.cycles), format_count(area->lut),
               format_count(area->ff), format_count(area->dsp), format_count(area->bram),
               key_of(run, found->measured_point));
    }
    if (found->count)
        printf("These are the designs to measure next%s.\n",
               run->given->bold ? "; with --bold, some may not fit" : "");
}

static const char *format_time(double nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    int unit = 0;
    for (; nanoseconds >= 999.5 && unit + 1 < COUNT(units); unit++) nanoseconds /= 1000;
    return format_text("%.3g %s", nanoseconds, units[unit]);
}

static void print_design(const session *run, const results *all, size_t index) {
    const progsg_estimate *estimate = &all->estimates[index];
    const char *time = format_time(estimate->cycles * run->info.clock_ns);
    int is_ranked = all->found && all->found->count, fullest;
    putchar('\n');
    if (is_ranked && all->found->measured_point) {
        double best = all->found->measured.cycles * run->info.clock_ns;
        printf("Design %zu is predicted to take %s, against %s for the best measured one.\n",
               index + 1, time, format_time(best));
    } else if (is_ranked) {
        double before = estimate_as_written(run).cycles;
        print_paragraph(
            format_text("Design %zu is predicted to take %s, against %s for the source as written.",
                        index + 1, time, format_time(before * run->info.clock_ns)));
    } else {
        printf("It %s to take %s.\n",
               estimate->measured == PROGSG_RUN_FINISHED ? "was measured" : "is predicted", time);
    }
    if (fullest_share(run, estimate->area, &fullest) > 1)
        printf("It needs more %s than the device has.\n", resource_titles[fullest]);
    print_breakdown(run, point_at(run, all, index));
    if (run->point_size) printf("\nKey: %s\n", key_of(run, point_at(run, all, index)));
}

static void print_outputs(const session *run) {
    const options *given = run->given;
    const char *paths[] = {given->emit, given->emit_tcl, given->emit_script, given->html};
    for (int i = 0; i < COUNT(paths); i++)
        if (paths[i]) printf("Wrote %s\n", paths[i]);
    if (given->shortlist)
        printf("Wrote the shortlist; synthesize it with: make -j4 -C %s\n",
               as_shell_word(given->shortlist));
    if ((given->emit || given->emit_tcl) && !given->emit_script && run->info.no_auto &&
        !given->no_auto)
        print_paragraph("The design assumes --no-auto: give that to predict, and synthesize with "
                        "the script that --emit-script writes.");
}

void print_text_report(const session *run, const results *all) {
    results shown = *all;
    if (all->found && all->found->nearest_point) {
        shown.count = 1;
        shown.chosen = shown.points = all->found->nearest_point;
        shown.estimates = &all->found->nearest;
    }
    print_paragraph(format_text("%s in %s", run->info.top, run->given->file));
    print_paragraphs(format_settings(run));
    if (all->found) print_search(run, all->found);
    if (all->found && run->given->measured) print_best_measured(run, all->found);
    if (!shown.count) return;
    putchar('\n');
    print_estimates(run, &shown);
    if (shown.count <= MOST_DESIGNS_IN_DETAIL) print_choices(run, &shown);
    for (size_t i = 0; i < shown.count; i++)
        if (point_at(run, &shown, i) == shown.chosen) print_design(run, &shown, i);
    if (all->chosen || !all->found) print_outputs(run);
}
