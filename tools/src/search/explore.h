/* progsg_explore: checks the options, runs a search method, and makes the shortlist. */
#ifndef PROGSG__EXPLORE_H
#define PROGSG__EXPLORE_H

#include "../design/point.h"
#include "exhaustive.h"
#include "greedy.h"
#include "propose.h"
#include "respell.h"

enum { PROGSG__MAX_KEEP = 1000, PROGSG__LONG_SEARCH = 100000000 };

typedef struct progsg__shortlist {
    progsg_shortlist shown; /* first, so that its address is the handle's */
    progsg__arena arena;
} progsg__shortlist;

typedef struct progsg__explore_call {
    progsg_estimator *estimator;
    progsg_explore_options options;
    progsg__shortlist *result;
} progsg__explore_call;

static void progsg__explore_check(progsg__job *job, progsg_explore_options *options) {
    if (options->keep < 0 || options->keep > PROGSG__MAX_KEEP)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "keep must be from 1 to %d, not %d",
                     (int)PROGSG__MAX_KEEP, options->keep);
    if (options->max_evaluations < 0 || options->max_seconds < 0 || options->goal_cycles < 0)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "a search's limits and goal cannot be negative");
    if (!options->keep) options->keep = 10;
}

static double progsg__explore_allowance(double given, double capacity) {
    return floor(given == 0 ? 0.8 * capacity : PROGSG__MAX(given, 0));
}

static progsg__aim progsg__explore_aim(const progsg_space *space,
                                       const progsg_explore_options *options) {
    progsg__aim aim;
    memset(&aim, 0, sizeof aim);
    aim.capacity = space->target.capacity;
    aim.budget = options->budget;
    aim.goal = options->goal_cycles;
    aim.pareto = options->pareto;
    aim.budget.lut = progsg__explore_allowance(aim.budget.lut, aim.capacity.lut);
    aim.budget.ff = progsg__explore_allowance(aim.budget.ff, aim.capacity.ff);
    aim.budget.dsp = progsg__explore_allowance(aim.budget.dsp, aim.capacity.dsp);
    aim.budget.bram = progsg__explore_allowance(aim.budget.bram, aim.capacity.bram);
    return aim;
}

static void progsg__explore_lock(progsg__job *job, progsg__search *search) {
    search->locks = PROGSG__TEMP(job, int32_t, search->size);
    for (int32_t p = 0; p < search->size; p++) search->locks[p] = PROGSG__VALUE_INVALID;
    if (search->options->lock)
        progsg__point_read(job, search->space, search->options->lock, search->locks);
    for (int32_t p = 0; p < search->size; p++) {
        const progsg__parameter *parameter = &search->space->parameters[p];
        if (!progsg__search_is_locked(search, p)) continue;
        if (progsg__option_index(parameter, search->locks[p]) >= 0) continue;
        char options[300];
        progsg__writer out = progsg__writer_make(options, sizeof options);
        for (int32_t o = 0; o < parameter->option_count; o++) {
            progsg__write(&out, "%s'", o ? ", '" : "'");
            progsg__write_value(&out, parameter->options[o]);
        }
        progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                     "%s can be locked only at one of its options: %s'", parameter->id, options);
    }
}

/* Whether the conditions and locks leave at most that many points. They are counted only if they
 * would be few even without conditions, which bounds the walk. */
static int progsg__explore_is_small(progsg__job *job, progsg__search *search, int64_t most) {
    double bound = 1;
    for (int32_t p = 0; p < search->size; p++) {
        if (!progsg__search_is_locked(search, p))
            bound *= search->space->parameters[p].option_count;
        if (bound > 50 * (double)most) return 0;
    }
    progsg__walk walk = progsg__walk_create(job, search);
    int64_t count = 0;
    while (count <= most && progsg__walk_next(&walk, search)) count++;
    return count <= most;
}

/* A design costs time in proportion to its rows. A space of up to 20 parameters gets a fixed amount
 * of work, and a larger one more in proportion, up to four times as much. */
static int64_t progsg__explore_usual_limit(const progsg_space *space) {
    int64_t work = 14000 * (int64_t)PROGSG__MIN(PROGSG__MAX(space->parameter_count, 20), 80);
    return PROGSG__MAX(work / PROGSG__MAX(progsg__row_count(space->facts), 10), 1000);
}

/* Doubt about the design with no choice made is doubt about the kernel, which no pragma removes.
 * Designs are then held to half of that one's chance. */
static double progsg__explore_least_p_valid(progsg__job *job, progsg_estimator *estimator) {
    int32_t *point = PROGSG__TEMP(job, int32_t, estimator->space->parameter_count);
    progsg_estimate plain;
    progsg_point_default(estimator->space, point);
    progsg_predict(estimator, point, 1, &plain);
    int is_doubted = !estimator->learning && plain.p_valid < PROGSG__LEAST_P_VALID;
    return PROGSG__LEAST_P_VALID * (is_doubted ? plain.p_valid : 1);
}

static progsg__search *progsg__explore_begin(progsg__job *job, const progsg__explore_call *call) {
    const progsg_explore_options *options = &call->options;
    const progsg_space *space = call->estimator->space;
    progsg__search *search = PROGSG__TEMP(job, progsg__search, 1);
    search->estimator = call->estimator;
    search->space = space;
    search->options = options;
    search->size = space->parameter_count;
    progsg__explore_lock(job, search);
    search->aim = progsg__explore_aim(space, options);
    search->aim.least_p_valid = progsg__explore_least_p_valid(job, call->estimator);
    const struct progsg__learning *learning = call->estimator->learning;
    /* Real runs show whether the user's flow stops at a refusal. */
    search->aim.refusal_cost = learning ? 0 : PROGSG__REFUSAL_COST;
    if (learning && !options->pareto && options->goal_cycles <= 0) {
        search->aim.optimism = learning->processes[PROGSG__CYCLES].count ? PROGSG__OPTIMISM : 0;
        search->aim.bold = options->bold;
    }
    search->limit = options->max_evaluations;
    if (!search->limit)
        search->limit = options->exhaustive || options->among || options->max_seconds > 0
                            ? (int64_t)PROGSG__LONG_SEARCH
                            : progsg__explore_usual_limit(space);
    search->deadline = progsg__search_seconds() + options->max_seconds;
    search->pool = progsg__pool_create(job, space, &search->aim, options->keep);
    search->nearest_point = PROGSG__KEEP(job, int32_t, search->size);
    search->nearest_miss = 1e300;
    return search;
}

/* The defaults, or the allowed point nearest to them, or else the first that there is. */
static int32_t *progsg__explore_start(progsg__job *job, progsg__search *search) {
    progsg__walk walk = progsg__walk_create(job, search);
    if (progsg__search_repair(search, walk.point) || progsg__walk_next(&walk, search))
        return walk.point;
    progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                 "found no design that satisfies the space's conditions%s",
                 search->options->lock ? " with these parameters locked; lock fewer" : "");
}

static progsg__shortlist *progsg__explore_finish(progsg__job *job, progsg__search *search) {
    progsg__pool *pool = &search->pool;
    progsg__shortlist *result = PROGSG__KEEP(job, progsg__shortlist, 1);
    double best =
        search->estimator->learning ? progsg__propose_best(job, search, &result->shown) : 0;
    if (search->aim.optimism > 0)
        progsg__propose(job, search, best);
    else
        progsg__pool_select(pool, search->options->keep);
    int32_t *points = PROGSG__KEEP(job, int32_t, (size_t)pool->count * (size_t)search->size);
    progsg_estimate *estimates = PROGSG__KEEP(job, progsg_estimate, pool->count);
    for (int32_t i = 0; i < pool->count; i++) {
        progsg__search_copy(search, points + i * search->size, pool->items[i].point);
        estimates[i] = pool->items[i].estimate;
    }
    progsg_shortlist *shown = &result->shown;
    shown->count = pool->count;
    shown->points = points;
    shown->estimates = estimates;
    if (!pool->count && search->nearest_miss < 1e300) {
        shown->nearest_point = search->nearest_point;
        shown->nearest = search->nearest;
    }
    shown->budget = search->aim.budget;
    shown->evaluated = search->evaluated;
    shown->stop = search->stop;
    return result;
}

/* A space that a greedy search could afford to walk whole is walked whole. */
static void progsg__explore_run(progsg__job *job, void *context) {
    progsg__explore_call *call = (progsg__explore_call *)context;
    progsg__explore_check(job, &call->options);
    progsg__search *search = progsg__explore_begin(job, call);
    int32_t *start = progsg__explore_start(job, search);
    int64_t affordable = PROGSG__MIN(search->limit, progsg__explore_usual_limit(search->space));
    if (call->options.among) {
        progsg__search_among(job, search);
    } else if (call->options.exhaustive || progsg__explore_is_small(job, search, affordable)) {
        progsg__search_exhaustive(job, search);
    } else {
        search->reserve = PROGSG__MIN(search->limit / 100, (int64_t)PROGSG__MOST_RESPELLED);
        progsg__search_greedy(job, search, start, affordable);
        progsg__search_respell(job, search);
    }
    if (!search->evaluated && !call->options.among) {
        progsg__round *round = progsg__round_for_lists(job, search, 1);
        progsg__round_list(round, start);
        progsg__round_score_listed(round);
    }
    call->result = progsg__explore_finish(job, search);
}

PROGSG_API progsg_shortlist *progsg_explore(progsg_estimator *estimator,
                                            const progsg_explore_options *options,
                                            progsg_error *error) {
    const progsg__arena *heap = &estimator->space->arena;
    progsg__explore_call call;
    progsg__arena kept;
    memset(&call, 0, sizeof call);
    call.estimator = estimator;
    if (options) call.options = *options;
    if (!progsg__job_run(&heap->allocator, heap->limit, progsg__explore_run, &call, &kept, error))
        return NULL;
    call.result->arena = kept;
    return &call.result->shown;
}

PROGSG_API void progsg_shortlist_free(progsg_shortlist *shortlist) {
    if (shortlist) progsg__arena_free(((progsg__shortlist *)shortlist)->arena);
}

#endif
