/* progsg_check: a design, its limits and perhaps its earlier version in; the ways in which it
 * fails out, each with the part to blame. Counts are compared as they are printed: rounded. */
#ifndef PROGSG__CHECK_H
#define PROGSG__CHECK_H

#include "../base/hash.h"
#include "blame.h"
#include "explain.h"
#include "merit.h"

#define PROGSG__CHECK_TOLERANCE 0.05
#define PROGSG__CHECK_VALID_DROP 0.1 /* so that a design near one half does not flicker */

typedef struct progsg__check_side {
    progsg_estimator *estimator;
    const int32_t *point;
    progsg__blame_tree tree;
} progsg__check_side;

typedef struct progsg__check_call {
    progsg__check_side now, before;
    progsg_check_options options;
    progsg_verdict *verdict;
} progsg__check_call;

/* Leaves out white space. */
static uint64_t progsg__check_hash_loop(const progsg__stmt *loop) {
    const progsg__file *file = loop->place.file;
    uint64_t hash = 0;
    for (int32_t at = loop->place.offset; at < PROGSG__MIN(loop->span.end, file->size); at++) {
        unsigned char letter = (unsigned char)file->text[at];
        if (letter > ' ') hash = progsg__hash_mix(hash, letter);
    }
    return hash;
}

static void progsg__check_score(progsg__job *job, progsg__check_side *side,
                                progsg_estimate *estimate) {
    const progsg__facts *facts = side->estimator->space->kernel->facts;
    int32_t count = progsg__row_count(facts);
    uint64_t *texts = PROGSG__TEMP(job, uint64_t, count);
    for (int32_t r = 0; r < facts->region_count; r++) {
        const progsg__stmt *loop = facts->regions[r].loop;
        if (loop && loop->span.editable) texts[r] = progsg__check_hash_loop(loop);
    }
    progsg_part *parts = PROGSG__TEMP(job, progsg_part, count);
    if (!progsg_explain(side->estimator, side->point, parts, count, &job->error))
        progsg__job_raise(job);
    progsg_predict(side->estimator, side->point, 1, estimate);
    side->tree.parts = parts;
    side->tree.texts = texts;
    side->tree.count = count;
}

static progsg_failure *progsg__check_add(const progsg__check_call *call, const char *measure,
                                         progsg__blame_pair cause) {
    progsg_failure *failure = &call->verdict->failures[call->verdict->failure_count++];
    failure->measure = measure;
    failure->cause = call->now.tree.parts[cause.now];
    failure->has_cause_before = cause.before >= 0;
    if (cause.before >= 0) failure->cause_before = call->before.tree.parts[cause.before];
    return failure;
}

/* Growth of less than half a unit is the rounding's, not the design's. */
static int progsg__check_has_grown(double value, double before, double tolerance) {
    return value > before * (1 + tolerance) && value >= before + 0.5 &&
           floor(value + 0.5) > floor(before + 0.5);
}

static void progsg__check_cost(progsg__job *job, const progsg__check_call *call, int cost) {
    static const char *const names[PROGSG__COSTS] = {"cycles", "lut", "ff", "dsp", "bram"};
    const progsg_check_options *options = &call->options;
    const progsg_verdict *verdict = call->verdict;
    double value = progsg__blame_cost(verdict->estimate.cycles, verdict->estimate.area, cost);
    double before = progsg__blame_cost(verdict->before.cycles, verdict->before.area, cost);
    double limit = progsg__blame_cost(options->max_cycles, options->max_area, cost);
    double tolerance = cost == PROGSG__CYCLES ? options->tolerance : options->area_tolerance;
    tolerance = tolerance == 0 ? PROGSG__CHECK_TOLERANCE : PROGSG__MAX(tolerance, 0);
    int is_over = limit != 0 && floor(value + 0.5) > PROGSG__MAX(limit, 0);
    int has_grown = call->before.estimator && progsg__check_has_grown(value, before, tolerance);
    if (!is_over && !has_grown) return;

    progsg__blame_tree none = {NULL, NULL, 0};
    progsg_failure *failure = progsg__check_add(
        call, names[cost],
        progsg__blame(job, call->now.tree, has_grown ? call->before.tree : none, cost));
    failure->is_over_limit = is_over;
    failure->has_regressed = has_grown;
    failure->value = value;
    failure->before = before;
    failure->limit = PROGSG__MAX(limit, 0);
}

/* The blame goes to the first refused pragma, or else to the kernel. */
static void progsg__check_validity(const progsg__check_call *call) {
    double value = call->verdict->estimate.p_valid, before = call->verdict->before.p_valid;
    if (value >= PROGSG__LEAST_P_VALID || value > before - PROGSG__CHECK_VALID_DROP) return;
    progsg__blame_pair cause = {0, -1};
    for (int32_t i = call->now.tree.count - 1; i > 0; i--)
        if (*call->now.tree.parts[i].refusal) cause.now = i;
    progsg_failure *failure = progsg__check_add(call, "p_valid", cause);
    failure->has_regressed = 1;
    failure->value = value;
    failure->before = before;
}

static void progsg__check_run(progsg__job *job, void *context) {
    progsg__check_call *call = (progsg__check_call *)context;
    progsg__check_score(job, &call->now, &call->verdict->estimate);
    if (call->before.estimator) progsg__check_score(job, &call->before, &call->verdict->before);
    for (int cost = 0; cost < PROGSG__COSTS; cost++) progsg__check_cost(job, call, cost);
    if (call->before.estimator) progsg__check_validity(call);
}

PROGSG_API int progsg_check(progsg_estimator *estimator, const int32_t *point,
                            const progsg_check_options *options, progsg_verdict *verdict,
                            progsg_error *error) {
    const progsg__arena *arena = &estimator->space->arena;
    progsg__check_call call;
    memset(&call, 0, sizeof call);
    memset(verdict, 0, sizeof *verdict);
    if (options) call.options = *options;
    call.now.estimator = estimator;
    call.now.point = point;
    call.before.estimator = call.options.before;
    call.before.point = call.options.before_point;
    call.verdict = verdict;
    return progsg__job_run(&arena->allocator, arena->limit, progsg__check_run, &call, NULL, error);
}

#endif
