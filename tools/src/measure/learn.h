/* progsg_learn: measurements in; an estimator that corrects each estimate out.
 *
 * A measured design gets its measured values. For the others, one Gaussian process a channel
 * predicts the model's error, from a bounded choice of the records that does not depend on their
 * order. The parts of a breakdown are scaled together, so that they still add up. */
#ifndef PROGSG__LEARN_H
#define PROGSG__LEARN_H

#include "basis.h"
#include "process.h"
#include "records.h"

enum { PROGSG__MOST_FINISHED = 384, PROGSG__MOST_FAILED = 128 }; /* that the processes rest on */

#define PROGSG__MOST_CORRECTION 14.0 /* a logarithm */
#define PROGSG__REACH_80 1.1         /* in deviations: heavy tails put it under a normal's 1.28 */

typedef struct progsg__learning_desk {
    progsg__sketch sketch;
    progsg__comparison compared;
    double *vector;
} progsg__learning_desk;

struct progsg__learning {
    progsg__records records;
    progsg__basis basis;
    progsg__process processes[PROGSG__CHANNELS];
    int breaks_bound[PROGSG__COSTS]; /* a measurement is under the rules' lower bound */
    progsg__learning_desk *desks;    /* one a worker */
};

/* NULL if the point was not measured. */
PROGSG__FN const progsg__record *progsg__learned_record(const progsg_estimator *estimator,
                                                        const int32_t *point) {
    return estimator->learning ? progsg__records_find(&estimator->learning->records, point) : NULL;
}

static double *progsg__estimate_cost(progsg_estimate *estimate, size_t cost) {
    progsg_area *area = &estimate->area;
    double *costs[PROGSG__COSTS] = {&estimate->cycles, &area->lut, &area->ff, &area->dsp,
                                    &area->bram};
    return costs[cost];
}

static double progsg__learn_clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

/* ---- Correcting ---- */

/* The log half-width of the interval. covariance is that of the cycles. */
static double progsg__learn_reach(const progsg_estimator *estimator, progsg__learning_desk *desk,
                                  const float *covariance, int extrapolated) {
    const struct progsg__learning *learning = estimator->learning;
    const progsg__process *process = &learning->processes[PROGSG__CYCLES];
    double prior = progsg__basis_variance(&learning->basis, &desk->sketch, PROGSG__CYCLES);
    progsg__process_project(process, covariance, desk->vector);
    double variance = progsg__process_variance(process, prior, desk->vector);
    double step = extrapolated ? estimator->model->interval_step : 0;
    return fmin(PROGSG__REACH_80 * sqrt(process->scale * variance) + step * sqrt(variance / prior),
                50);
}

static void progsg__learn_infer(const progsg_estimator *estimator, progsg__learning_desk *desk,
                                const progsg__plan *plan, progsg_estimate *estimate) {
    const struct progsg__learning *learning = estimator->learning;
    progsg__basis_compare(&learning->basis, &desk->sketch, &desk->compared);
    for (size_t channel = 0; channel < PROGSG__CHANNELS; channel++) {
        if (!learning->processes[channel].count) continue;
        const float *covariance =
            progsg__basis_covariance(&learning->basis, &desk->sketch, channel, &desk->compared);
        double error = progsg__process_mean(&learning->processes[channel], covariance);
        if (channel == PROGSG__VALIDITY) {
            double p = estimate->p_valid;
            estimate->p_valid = progsg__learn_clamp(p + error, fmin(p, 0.01), fmax(p, 0.99));
            continue;
        }
        double *cost = progsg__estimate_cost(estimate, channel),
               base = progsg__cost_floors[channel];
        double least = learning->breaks_bound[channel] ? 0 : plan->least[channel];
        error = progsg__learn_clamp(error, -PROGSG__MOST_CORRECTION, PROGSG__MOST_CORRECTION);
        *cost = fmax((*cost + base) * exp(error) - base, least);
        if (channel != PROGSG__CYCLES) continue;
        double factor =
            exp(progsg__learn_reach(estimator, desk, covariance, estimate->extrapolated));
        estimate->cycles_low = fmax(*cost / factor, least);
        estimate->cycles_high = *cost * factor;
    }
}

static void progsg__learn_recall(const progsg__record *record, progsg_estimate *estimate) {
    for (size_t i = 0; i < PROGSG__COSTS; i++) {
        double *cost = progsg__estimate_cost(estimate, i);
        if (progsg__record_knows(record, (int)i))
            *cost = progsg__learn_clamp(*cost, record->low[i], record->high[i]);
    }
    estimate->measured = record->outcome;
    estimate->p_valid = record->outcome != PROGSG_RUN_FAILED;
    if (record->outcome != PROGSG_RUN_FINISHED) return;
    estimate->cycles_low = estimate->cycles_high = estimate->cycles;
    estimate->extrapolated = 0;
    estimate->refusals = 0;
}

static void progsg__learn_correct(const progsg_estimator *estimator, progsg__worker *worker,
                                  size_t lane, const int32_t *point, progsg_estimate *estimate) {
    progsg__learning_desk *desk = &estimator->learning->desks[worker - estimator->workers];
    const progsg__record *record = progsg__learned_record(estimator, point);
    double *costs = worker->costs + lane * estimator->rows * PROGSG__COSTS;
    progsg_estimate before = *estimate;
    progsg__sketch_take(&desk->sketch, estimator, worker, lane, estimate->p_valid);
    progsg__learn_infer(estimator, desk, &worker->plans[lane], estimate);
    if (record) progsg__learn_recall(record, estimate);
    for (size_t i = 0; i < PROGSG__COSTS; i++) {
        double was = *progsg__estimate_cost(&before, i), is = *progsg__estimate_cost(estimate, i);
        for (size_t row = 0; row < estimator->rows && was > 0; row++)
            costs[row * PROGSG__COSTS + i] *= is / was;
        if (was <= 0) costs[i] = is;
    }
}

/* ---- Choosing the records to rest on ---- */

typedef struct progsg__lesson {
    const progsg__record *record;
    progsg_estimate estimate; /* the model's */
    uint64_t likeness;        /* equal for one circuit with one result */
} progsg__lesson;

typedef struct progsg__lessons {
    progsg_estimator *estimator;
    struct progsg__learning *learning;
    progsg__lesson *items;
    progsg__sketch *sketches;
    int32_t count;
} progsg__lessons;

static int progsg__record_by_hash(const void *left, const void *right) {
    const progsg__record *a = *(const progsg__record *const *)left;
    const progsg__record *b = *(const progsg__record *const *)right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static int progsg__record_by_cycles(const void *left, const void *right) {
    double a = (*(const progsg__record *const *)left)->high[PROGSG__CYCLES];
    double b = (*(const progsg__record *const *)right)->high[PROGSG__CYCLES];
    return a != b ? (a > b) - (a < b) : progsg__record_by_hash(left, right);
}

/* Adds the record unless it repeats one that is there: another spelling, with the same result. */
static void progsg__lessons_add(progsg__lessons *lessons, const progsg__record *record) {
    progsg_estimator *estimator = lessons->estimator;
    progsg__lesson *lesson = &lessons->items[lessons->count];
    progsg__sketch *sketch = &lessons->sketches[lessons->count];
    lesson->record = record;
    lesson->estimate = progsg__sketch_point(sketch, estimator, record->point);
    lesson->likeness = 0;
    for (size_t i = 0; i < estimator->rows * PROGSG__FEATURES; i++) {
        uint32_t bits;
        memcpy(&bits, &sketch->features[i], sizeof bits);
        lesson->likeness = progsg__hash_mix(lesson->likeness, bits);
    }
    for (int cost = 0; cost < PROGSG__COSTS; cost++) {
        double high = fmin(record->high[cost], PROGSG__MAX_MEASURE);
        lesson->likeness = progsg__hash_mix(lesson->likeness, (uint64_t)high);
        lessons->learning->breaks_bound[cost] |= high < estimator->workers->plans->least[cost];
    }
    for (int32_t i = 0; i < lessons->count; i++)
        if (lessons->items[i].likeness == lesson->likeness) return;
    lessons->count++;
}

/* Adds up to `wanted` from the front of the list, and returns how many records that took. */
static size_t progsg__lessons_take(progsg__lessons *lessons, const progsg__record **list,
                                   size_t count, int32_t wanted) {
    size_t taken = 0, most = PROGSG__MIN(count, 4 * (size_t)wanted);
    for (int32_t end = lessons->count + wanted; taken < most && lessons->count < end;)
        progsg__lessons_add(lessons, list[taken++]);
    return taken;
}

/* Of the runs that finished, a third are the fastest, where a search goes. The rest, and the
 * failures, are a sample. */
static void progsg__lessons_choose(progsg__job *job, progsg__lessons *lessons) {
    const progsg__records *records = &lessons->learning->records;
    size_t rows = lessons->estimator->rows, count = (size_t)records->count, finished = 0;
    int32_t all = PROGSG__MOST_FINISHED + PROGSG__MOST_FAILED;
    int32_t room = progsg__sketch_limit(rows, all), most_failed = room * PROGSG__MOST_FAILED / all;
    int32_t held = PROGSG__MIN(room, records->count) + 1; /* with the anchor */
    lessons->items = PROGSG__TEMP(job, progsg__lesson, held);
    lessons->sketches = PROGSG__TEMP(job, progsg__sketch, held);
    for (int32_t i = 0; i < held; i++)
        lessons->sketches[i] = progsg__sketch_create(job, &job->scratch, rows);

    const progsg__record **list = PROGSG__TEMP(job, const progsg__record *, count);
    for (size_t i = 0, failed = count; i < count; i++)
        list[records->items[i].outcome == PROGSG_RUN_FAILED ? --failed : finished++] =
            &records->items[i];
    size_t size = sizeof(const progsg__record *);
    qsort((void *)list, finished, size, progsg__record_by_cycles);
    size_t fast = progsg__lessons_take(lessons, list, finished, (room - most_failed) / 3);
    qsort((void *)(list + fast), finished - fast, size, progsg__record_by_hash);
    progsg__lessons_take(lessons, list + fast, finished - fast,
                         room - most_failed - lessons->count);
    qsort((void *)(list + finished), count - finished, size, progsg__record_by_hash);
    progsg__lessons_take(lessons, list + finished, count - finished,
                         PROGSG__MIN(room - lessons->count, 3 * most_failed));
}

/* The defaults count as a run that was as valid as the model expects, so that a few failures of
 * ambitious designs do not condemn all others. */
static void progsg__lessons_anchor(progsg__job *job, progsg__lessons *lessons) {
    const progsg_space *space = lessons->estimator->space;
    progsg__record *anchor = PROGSG__TEMP(job, progsg__record, 1);
    anchor->point = PROGSG__TEMP(job, int32_t, space->parameter_count);
    progsg_point_default(space, anchor->point);
    for (int cost = 0; cost < PROGSG__COSTS; cost++) anchor->high[cost] = PROGSG__MAX_MEASURE;
    if (!progsg__records_find(&lessons->learning->records, anchor->point))
        progsg__lessons_add(lessons, anchor);
}

/* ---- Fitting ---- */

/* Adds the model's error on one lesson, if the record tells it. A count that is known only to lie
 * in a range is the nearest to the model's in the range's middle half, and the more doubtful. */
static void progsg__learn_observe(progsg__observations *seen, const progsg__lessons *lessons,
                                  int32_t index, size_t channel) {
    progsg__lesson *lesson = &lessons->items[index];
    const progsg__record *record = lesson->record;
    if (channel == PROGSG__VALIDITY) {
        double error = (record->outcome != PROGSG_RUN_FAILED) - lesson->estimate.p_valid;
        seen->values[seen->count] = record->outcome == PROGSG_RUN_NONE ? 0 : error;
    } else {
        if (!progsg__record_knows(record, (int)channel)) return;
        double base = progsg__cost_floors[channel];
        double low = log(record->low[channel] + base), high = log(record->high[channel] + base);
        double level = lessons->sketches[index].level[channel], margin = fmin(high - low, 1) / 4;
        seen->values[seen->count] = progsg__learn_clamp(level, low + margin, high - margin) - level;
        seen->doubts[seen->count] = margin * margin;
    }
    seen->members[seen->count++] = index;
}

/* The scale at which the process starts with the model's own intervals. */
static double progsg__learn_prior_scale(const progsg__lessons *lessons,
                                        const progsg__observations *seen, size_t channel) {
    double sum = 0;
    if (channel != PROGSG__CYCLES) return 0.3;
    for (size_t i = 0; i < seen->count; i++) {
        const progsg_estimate *estimate = &lessons->items[seen->members[i]].estimate;
        double deviation =
            log((estimate->cycles_high + 1) / (estimate->cycles + 1)) / PROGSG__REACH_80;
        sum += deviation * deviation /
               progsg__basis_variance(&lessons->learning->basis,
                                      &lessons->sketches[seen->members[i]], channel);
    }
    return fmax(sum / (double)seen->count, 0.01);
}

static void progsg__learn_channel(progsg__job *job, const progsg__lessons *lessons,
                                  size_t channel) {
    struct progsg__learning *learning = lessons->learning;
    progsg__basis *basis = &learning->basis;
    const progsg__comparison *compared = &learning->desks->compared;
    progsg__observations seen = {0, NULL, NULL, NULL, NULL, 0, 0};
    seen.members = PROGSG__KEEP(job, int32_t, lessons->count);
    seen.values = PROGSG__TEMP(job, double, lessons->count);
    seen.doubts = PROGSG__TEMP(job, double, lessons->count);
    for (int32_t i = 0; i < lessons->count; i++) progsg__learn_observe(&seen, lessons, i, channel);
    if (!seen.count) return;
    for (size_t i = 0; i < seen.count; i++)
        basis->centre[channel] +=
            lessons->sketches[seen.members[i]].level[channel] / (float)seen.count;
    double *cell = seen.covariance = PROGSG__TEMP(job, double, progsg__triangle(seen.count));
    for (size_t i = 0; i < seen.count; i++) {
        const progsg__sketch *sketch = &lessons->sketches[seen.members[i]];
        progsg__basis_compare(basis, sketch, compared);
        const float *covariance = progsg__basis_covariance(basis, sketch, channel, compared);
        for (size_t j = 0; j <= i; j++) *cell++ = covariance[seen.members[j]];
    }
    seen.least_noise = channel == PROGSG__VALIDITY ? 2e-3 : 1e-5;
    seen.prior_scale = progsg__learn_prior_scale(lessons, &seen, channel);
    learning->processes[channel] = progsg__process_fit(job, &seen);
}

typedef struct progsg__learn_call {
    progsg_estimator *estimator;
    progsg_text text;
    struct progsg__learning *learning; /* NULL if there is no record */
    progsg_learned learned;
} progsg__learn_call;

static void progsg__learn_run(progsg__job *job, void *context) {
    progsg__learn_call *call = (progsg__learn_call *)context;
    progsg_estimator *estimator = call->estimator;
    progsg__mark mark = progsg__arena_mark(&job->scratch);
    progsg__records records =
        progsg__records_read(job, estimator->space, progsg__records_parse(job, call->text), 0);
    progsg__arena_rewind(&job->scratch, mark);
    if (!records.count) return;
    struct progsg__learning *learning = call->learning =
        PROGSG__KEEP(job, struct progsg__learning, 1);
    progsg__lessons lessons = {estimator, learning, NULL, NULL, 0};
    learning->records = records;
    progsg__lessons_choose(job, &lessons);
    call->learned.fitted = lessons.count;
    progsg__lessons_anchor(job, &lessons);
    learning->basis = progsg__basis_create(job, &job->keep, estimator->rows, lessons.sketches,
                                           (size_t)lessons.count);
    learning->desks = PROGSG__KEEP(job, progsg__learning_desk, estimator->worker_count);
    for (int i = 0; i < estimator->worker_count; i++) {
        progsg__learning_desk *desk = &learning->desks[i];
        desk->sketch = progsg__sketch_create(job, &job->keep, estimator->rows);
        desk->compared = progsg__comparison_create(job, &job->keep, &learning->basis);
        desk->vector = PROGSG__KEEP(job, double, lessons.count);
    }
    for (size_t channel = 0; channel < PROGSG__CHANNELS; channel++)
        progsg__learn_channel(job, &lessons, channel);
    call->learned.designs = records.count;
    for (int32_t i = 0; i < records.count; i++)
        call->learned.failed += records.items[i].outcome == PROGSG_RUN_FAILED;
}

PROGSG_API int progsg_learn(progsg_estimator *estimator, progsg_text measurements,
                            progsg_learned *learned, progsg_error *error) {
    const progsg__arena *heap = &estimator->space->arena;
    progsg__learn_call call = {estimator, measurements, NULL, {0, 0, 0}};
    progsg__arena kept;
    if (!progsg__job_run(&heap->allocator, heap->limit, progsg__learn_run, &call, &kept, error))
        return 0;
    progsg__arena_free(estimator->learning_arena);
    estimator->learning_arena = kept;
    estimator->learning = call.learning;
    estimator->correct = call.learning ? progsg__learn_correct : NULL;
    if (learned) *learned = call.learned;
    return 1;
}

#endif
