/* What every search method shares: the points that it may score, which satisfy the space's
 * conditions and the locks; the pool that the good ones go to; and its limits. */
#ifndef PROGSG__SEARCH_H
#define PROGSG__SEARCH_H

#include "../design/directives.h"
#include "../measure/learn.h"
#include "pool.h"

#include <time.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#define PROGSG__MINOR_SHARE 0.05 /* of a design's cycles */

typedef struct progsg__search {
    progsg_estimator *estimator;
    const progsg_space *space;
    const progsg_explore_options *options;
    int32_t size;   /* of a point */
    int32_t *locks; /* a parameter's only value, or PROGSG__VALUE_INVALID */
    progsg__aim aim;

    int64_t evaluated, limit;
    int64_t reserve; /* of the limit, held back for the end */
    double deadline;
    int stopped;
    progsg_stop stop;

    progsg__pool pool;
    int32_t *nearest_point; /* of those that do not fit */
    progsg_estimate nearest;
    double nearest_miss;
} progsg__search;

/* Without OpenMP, C has no finer clock than the processor's, which one thread keeps in step. */
PROGSG__FN double progsg__search_seconds(void) {
#ifdef _OPENMP
    return omp_get_wtime();
#else
    return (double)clock() / CLOCKS_PER_SEC;
#endif
}

PROGSG__FN void progsg__search_copy(const progsg__search *search, int32_t *to,
                                    const int32_t *from) {
    memcpy(to, from, (size_t)search->size * sizeof *to);
}

PROGSG__FN int progsg__search_is_locked(const progsg__search *search, int32_t parameter) {
    return search->locks[parameter] != PROGSG__VALUE_INVALID;
}

PROGSG__FN int progsg__search_keeps_locks(const progsg__search *search, const int32_t *point) {
    for (int32_t p = 0; p < search->size; p++)
        if (progsg__search_is_locked(search, p) && point[p] != search->locks[p]) return 0;
    return 1;
}

/* Options that are each allowed can still make a pragma that means nothing. */
PROGSG__FN int progsg__search_is_sound(const progsg__search *search, const int32_t *point) {
    const progsg_space *space = search->space;
    for (int32_t d = 0; d < space->directive_count; d++)
        if (progsg__directive_fault(space->facts, &space->directives[d], point)) return 0;
    return 1;
}

/* Moves a point onto the locks and within the conditions. Returns 0 if they clash there. */
PROGSG__FN int progsg__search_repair(const progsg__search *search, int32_t *point) {
    for (int32_t p = 0; p < search->size; p++)
        if (progsg__search_is_locked(search, p)) point[p] = search->locks[p];
    if (!progsg__space_repair(search->space, point)) return 0;
    return progsg__search_keeps_locks(search, point) && progsg__search_is_sound(search, point);
}

/* A hash of what the tool builds from the planner's last design: each row's copies and the cycles
 * that it takes. Designs that differ in nothing else, such as in banks that no loop needs, count as
 * one circuit. For a ranking, so do those that differ only in minor rows, and by little in their
 * total. */
PROGSG__FN uint64_t progsg__search_circuit(const progsg__search *search,
                                           const progsg__planner *planner) {
    int is_coarse = !search->aim.pareto && !search->estimator->learning && !search->options->among;
    double total = planner->totals[PROGSG__CYCLES];
    uint64_t hash = is_coarse ? (uint64_t)(log(total) / PROGSG__MINOR_SHARE) : 0;
    for (int32_t i = 0; i < progsg__row_count(search->space->facts); i++) {
        const progsg__row *row = &planner->plan.rows[i];
        double cycles = row->cost[PROGSG__CYCLES];
        double traits[] = {row->unroll, is_coarse ? row->interval : cycles};
        uint64_t bits[2];
        if (is_coarse && cycles < 2 * PROGSG__MINOR_SHARE * total) continue;
        memcpy(bits, traits, sizeof bits);
        hash = progsg__hash_mix(progsg__hash_mix(hash + (uint64_t)i, bits[0]), bits[1]);
    }
    return hash;
}

/* The first reason stands. */
PROGSG__FN void progsg__search_halt(progsg__search *search, progsg_stop why) {
    if (!search->stopped) search->stop = why;
    search->stopped = 1;
}

PROGSG__FN void progsg__search_poll(progsg__search *search) {
    const progsg_explore_options *options = search->options;
    progsg_progress progress = {search->evaluated, search->limit, NULL};
    if (search->stopped) return;
    if (search->pool.count) progress.best = &search->pool.items[0].estimate;
    if (options->progress && options->progress(options->user, &progress))
        progsg__search_halt(search, PROGSG_STOP_CANCELLED);
    if (options->max_seconds > 0 && progsg__search_seconds() >= search->deadline)
        progsg__search_halt(search, PROGSG_STOP_TIME);
}

/* Whether `more` points may still be scored. If not, the search stops. */
PROGSG__FN int progsg__search_affords(progsg__search *search, int64_t more) {
    if (search->evaluated + more > search->limit - search->reserve)
        progsg__search_halt(search, PROGSG_STOP_EVALUATIONS);
    return !search->stopped;
}

PROGSG__FN void progsg__search_record(progsg__search *search, const progsg__candidate *candidate) {
    search->evaluated++;
    if (candidate->estimate.measured) return;
    if (candidate->merit.excess <= 0) {
        progsg__pool_offer(&search->pool, candidate);
        return;
    }
    double miss = candidate->merit.excess + 1e-3 * candidate->score;
    if (miss >= search->nearest_miss) return;
    search->nearest_miss = miss;
    search->nearest = candidate->estimate;
    progsg__search_copy(search, search->nearest_point, candidate->point);
}

#endif
