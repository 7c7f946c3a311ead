/* progsg explore: runs the search, with progress on a terminal and Ctrl-C to stop it early. */
#include "commands.h"
#include "table.h"

#include <math.h>
#include <string.h>
#include <time.h>

typedef struct progress_line {
    int is_wanted, is_shown;
    clock_t last;
} progress_line;

static int show_progress(void *user, const progsg_progress *progress) {
    progress_line *line = (progress_line *)user;
    if (line->is_wanted && clock() - line->last > CLOCKS_PER_SEC / 5) {
        line->last = clock();
        line->is_shown = 1;
        fprintf(stderr, "\r%s designs scored; ", format_count((double)progress->evaluated));
        if (progress->best)
            fprintf(stderr, "the best takes %s cycles", format_count(progress->best->cycles));
        else
            fputs("none fits yet", stderr);
        fputs(" (Ctrl-C stops)\033[K", stderr);
    }
    return interrupted();
}

static progsg_area budget_of(const session *run) {
    progsg_area budget = {0}, capacity = run->info.capacity;
    for (int i = 0; i < RESOURCES; i++) {
        const budget_limit *limit = &run->given->budget[i];
        double count = limit->value;
        if (limit->is_percent) count = floor(count * *resource(&capacity, i) / 100);
        if (limit->is_given) *resource(&budget, i) = count > 0 ? count : -1;
    }
    return budget;
}

static const char *lock_key(const text_list *locks) {
    const char *key = NULL;
    for (int i = 0; i < locks->count; i++)
        key = key ? format_text("%s.%s", key, locks->items[i]) : locks->items[i];
    return key;
}

static progsg_shortlist *search(const session *run) {
    const options *given = run->given;
    progress_line line = {errors_go_to_terminal(), 0, clock()};
    progsg_explore_options settings = {0};
    progsg_error error;
    settings.exhaustive = given->search && strcmp(given->search, "exhaustive") == 0;
    settings.keep = (int)given->keep;
    settings.budget = budget_of(run);
    settings.lock = lock_key(&given->locks);
    settings.goal_cycles = given->goal;
    settings.pareto = given->pareto;
    settings.max_evaluations = given->max_evaluations;
    settings.max_seconds = given->time_limit;
    settings.seed = (uint32_t)given->seed;
    settings.progress = show_progress;
    settings.user = &line;
    catch_interrupt();
    progsg_shortlist *found = progsg_explore(run->estimator, &settings, &error);
    if (line.is_shown) fputs("\r\033[K", stderr);
    if (!found) fail_with(&error);
    return found;
}

/* Says how the nearest design misses. */
static void explain_no_design(const session *run, const progsg_shortlist *found) {
    progsg_area used = found->nearest.area, budget = found->budget;
    double cycles = found->nearest.cycles, goal = run->given->goal;
    fprintf(stderr, "progsg: no design fits among the %s scored; the nearest has",
            format_count((double)found->evaluated));
    for (int i = 0; i < RESOURCES; i++)
        if (round(*resource(&used, i)) > *resource(&budget, i))
            fprintf(stderr, "\n  %s %s, over the budget of %s (--budget)",
                    format_count(*resource(&used, i)), resource_titles[i],
                    format_count(*resource(&budget, i)));
    if (goal > 0 && round(cycles) > goal)
        fprintf(stderr, "\n  %s cycles, over the goal of %s (--goal)", format_count(cycles),
                format_count(goal));
    if (found->nearest.p_valid < 0.5)
        fprintf(stderr, "\n  only a %.0f%% chance that the tool accepts it and finishes",
                floor(100 * found->nearest.p_valid));
    fputc('\n', stderr);
}

int run_explore(const session *run) {
    check_emitting(run);
    progsg_shortlist *found = search(run);
    results all = {(size_t)found->count, found->points, found->estimates, NULL, NULL, found};
    int rank = run->given->rank ? (int)run->given->rank : 1;
    if (rank <= found->count) all.chosen = point_at(run, &all, (size_t)rank - 1);
    deliver(run, &all);
    finish_output();
    if (!found->count)
        explain_no_design(run, found);
    else if (!all.chosen)
        fprintf(stderr, "progsg: there is no design of rank %d; the last has rank %d\n", rank,
                found->count);
    progsg_shortlist_free(found);
    return all.chosen ? STATUS_DONE : STATUS_NO_DESIGN;
}
