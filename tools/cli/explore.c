/* progsg explore: runs the search, with progress on a terminal and Ctrl-C to stop it early. */
#include "commands.h"
#include "table.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { FRONT_DESIGNS = 40, FRONT_EVALUATIONS = 100000 };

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

static const char *lock_key(const text_list *locks) {
    const char *key = NULL;
    for (int i = 0; i < locks->count; i++)
        key = key ? format_text("%s.%s", key, locks->items[i]) : locks->items[i];
    return key;
}

static progsg_shortlist *search(const session *run, const options *given) {
    progress_line line = {errors_go_to_terminal(), 0, clock()};
    progsg_explore_options settings = {0};
    progsg_error error;
    settings.exhaustive = given->search && strcmp(given->search, "exhaustive") == 0;
    settings.keep = (int)given->keep;
    settings.budget = budget_of(given, run->info.capacity);
    settings.lock = lock_key(&given->locks);
    settings.goal_cycles = given->goal;
    settings.pareto = given->pareto;
    settings.bold = given->bold;
    settings.max_evaluations = given->max_evaluations;
    settings.max_seconds = given->time_limit;
    settings.seed = (uint32_t)given->seed;
    settings.progress = show_progress;
    settings.user = &line;
    catch_interrupt();
    progsg_shortlist *found =
        run->picker ? progsg_explore_reranked(run->picker, run->estimator, (int)given->candidates,
                                              &settings, &error)
                    : progsg_explore(run->estimator, &settings, &error);
    if (line.is_shown) fputs("\r\033[K", stderr);
    if (!found) fail_with(&error);
    return found;
}

/* The page plots the whole trade-off, which a search for the best designs does not visit. */
static progsg_shortlist *search_front(const session *run) {
    options wide = *run->given;
    wide.pareto = 1;
    wide.keep = FRONT_DESIGNS;
    wide.goal = 0;
    wide.search = NULL;
    wide.time_limit = 0;
    if (wide.max_evaluations > FRONT_EVALUATIONS) wide.max_evaluations = 0;
    return search(run, &wide);
}

/* Says how the nearest design misses. */
static void explain_no_design(const session *run, const progsg_shortlist *found) {
    progsg_area used = found->nearest.area, budget = found->budget;
    double cycles = found->nearest.cycles, goal = run->given->goal;
    if (!found->nearest_point) {
        fputs("progsg: every design that was scored has been measured\n", stderr);
        return;
    }
    fprintf(stderr, "progsg: no %sdesign fits among the %s scored; the nearest has",
            run->learned.designs ? "unmeasured " : "", format_count((double)found->evaluated));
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
    if (run->given->shortlist) check_shortlist(run);
    progsg_shortlist *found = search(run, run->given);
    int needs_front = run->given->html && !run->given->pareto && found->count && !interrupted();
    progsg_shortlist *front = needs_front ? search_front(run) : NULL;
    results all = {(size_t)found->count, found->points, found->estimates, NULL, NULL, found, front};
    int rank = run->given->rank ? (int)run->given->rank : 1;
    if (rank <= found->count) all.chosen = point_at(run, &all, (size_t)rank - 1);
    deliver(run, &all);
    finish_output();
    if (!found->count)
        explain_no_design(run, found);
    else if (!all.chosen)
        fprintf(stderr, "progsg: there is no design of rank %d; the last has rank %d\n", rank,
                found->count);
    progsg_shortlist_free(front);
    progsg_shortlist_free(found);
    return all.chosen ? STATUS_DONE : STATUS_NO_DESIGN;
}
