/* A model and a space in; then points in and estimates out, with no allocation.
 *
 * Each thread has a worker, which takes as many points as a vector has lanes, plans each by the
 * flow rules, runs the design stage or the decoders once on them all, and sums each one's corrected
 * rows. Lanes never mix, so an estimate depends on neither its batch nor the number of threads. */
#ifndef PROGSG__ESTIMATOR_H
#define PROGSG__ESTIMATOR_H

#include "../base/hash.h"
#include "../design/space.h"
#include "reader.h"

#ifdef _OPENMP
#include <omp.h>
#endif

/* A further thread gets no worker once the estimator holds this much. */
#define PROGSG__WORKER_MEMORY ((size_t)48 << 20)

typedef struct progsg__worker {
    progsg__design design;
    progsg__planner *planner;
    progsg__reader *reader; /* NULL unless the model reads designs */
    progsg__lanes lanes;
    double *costs;       /* [lane][row][PROGSG__COSTS]: the rules', and then the corrected ones */
    progsg__plan *plans; /* [lane]; only the last one planned still has its own rows */
    float *features;     /* [lane][row][feature] */
    const int32_t *points[PROGSG__MAX_LANES];
} progsg__worker;

/* Changes the estimate of the point in that lane, and its rows' costs with it. */
typedef void (*progsg__correct_fn)(const progsg_estimator *estimator, progsg__worker *worker,
                                   size_t lane, const int32_t *point, progsg_estimate *estimate);

struct progsg_estimator {
    progsg__arena arena;
    const progsg_model *model;
    const progsg_space *space;
    size_t rows;
    size_t lanes; /* points that cost the network no more than one does */
    progsg__links relations;
    const float *folded; /* zeros, if each design has its own */
    progsg__worker *workers;
    int worker_count;

    /* Zero until progsg_learn */
    progsg__correct_fn correct;
    struct progsg__learning *learning;
    progsg__arena learning_arena;
};

/* ---- Once for each kernel ---- */

typedef struct progsg__estimator_request {
    const progsg_model *model;
    const progsg_space *space;
    int threads;
    progsg_estimator *estimator;
} progsg__estimator_request;

/* Computes what all designs share. Returns a reader for the rest, or NULL if none is needed. */
static const progsg__reader *progsg__estimator_fold(progsg__job *job, progsg_estimator *estimator,
                                                    const progsg__rules *rules) {
    const progsg_model *model = estimator->model;
    const progsg_kernel *kernel = estimator->space->kernel;
    size_t rows = estimator->rows;
    float *fixed = PROGSG__KEEP(job, float, rows *PROGSG__FIXED_FEATURES);
    const float *encoded = NULL;
    for (size_t row = 0; row < rows; row++)
        progsg__fixed_features(rules, (int32_t)row, fixed + row * PROGSG__FIXED_FEATURES);
    if (progsg__model_reads_designs(model)) {
        estimator->folded = PROGSG__KEEP(job, float, rows * model->stage.shape.width);
        return progsg__reader_make(job, model, kernel, fixed);
    }
    if (model->encoder) {
        progsg__encoding run =
            progsg__encoding_begin(job, model->kernels, model->encoder, kernel, NULL);
        encoded = progsg__encode(&run);
    }
    estimator->folded =
        progsg__stage_fold(job, model->kernels, &model->stage, fixed, encoded, rows);
    return NULL;
}

static void progsg__estimator_hire(progsg__job *job, progsg_estimator *estimator,
                                   const progsg__rules *rules, const progsg__reader *reader,
                                   int threads) {
#ifdef _OPENMP
    threads = threads ? PROGSG__MIN(threads, 1024) : omp_get_max_threads();
#else
    threads = 1;
#endif
    const progsg_model *model = estimator->model;
    size_t rows = estimator->rows;
    estimator->workers = PROGSG__KEEP(job, progsg__worker, threads);
    do {
        progsg__worker *worker = &estimator->workers[estimator->worker_count++];
        worker->design = progsg__design_create(job, estimator->space);
        worker->planner = progsg__planner_create(job, rules);
        worker->costs = PROGSG__KEEP(job, double, estimator->lanes *rows *PROGSG__COSTS);
        worker->plans = PROGSG__KEEP(job, progsg__plan, estimator->lanes);
        worker->features = PROGSG__KEEP(job, float, estimator->lanes *rows *PROGSG__FEATURES);
        worker->reader = reader ? progsg__reader_copy(job, reader) : NULL;
        worker->lanes = model->decoders
                            ? progsg__decoders_lanes(job, model->kernels, model->decoders, rows)
                            : progsg__lanes_make(job, model->kernels, model->stage.shape, rows,
                                                 rows, rows * model->stage.shape.width);
    } while (estimator->worker_count < threads && job->keep.held < PROGSG__WORKER_MEMORY);
}

static void progsg__estimator_build(progsg__job *job, void *context) {
    progsg__estimator_request *request = (progsg__estimator_request *)context;
    const progsg_model *model = request->model;
    const progsg_space *space = request->space;
    if (!model || !space)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "an estimator needs a model and a space");
    if (request->threads < 0)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "the number of threads cannot be negative");
    if (!progsg__model_knows(model, space->target.name))
        progsg__fail(
            job, PROGSG_BAD_INPUT, NULL,
            "these weights were not trained for %s; choose another target, or tune weights for it "
            "with tools/train/finetune.py",
            space->target.name);

    const progsg__facts *facts = space->facts;
    const progsg__rules *rules = progsg__rules_prepare(job, facts, &space->target);
    progsg_estimator *estimator = request->estimator = PROGSG__KEEP(job, progsg_estimator, 1);
    estimator->model = model;
    estimator->space = space;
    estimator->rows = (size_t)progsg__row_count(facts);
    estimator->lanes = model->kernels->lanes;
    estimator->relations = progsg__relations_build(job, facts);
    progsg__mark mark = progsg__arena_mark(&job->scratch);
    const progsg__reader *reader = progsg__estimator_fold(job, estimator, rules);
    progsg__arena_rewind(&job->scratch, mark);
    progsg__estimator_hire(job, estimator, rules, reader, request->threads);
}

PROGSG_API progsg_estimator *progsg_estimator_create(const progsg_model *model,
                                                     const progsg_space *space,
                                                     const progsg_estimator_options *options,
                                                     progsg_error *error) {
    progsg__estimator_request request = {model, space, options ? options->threads : 0, NULL};
    progsg__arena kept;
    if (!progsg__job_run(space ? &space->arena.allocator : NULL, space ? space->arena.limit : 0,
                         progsg__estimator_build, &request, &kept, error))
        return NULL;
    request.estimator->arena = kept;
    return request.estimator;
}

PROGSG_API void progsg_estimator_free(progsg_estimator *estimator) {
    if (!estimator) return;
    progsg__arena_free(estimator->learning_arena);
    progsg__arena_free(estimator->arena);
}

/* ---- For each design ---- */

PROGSG__FN void progsg__worker_plan(const progsg_estimator *estimator, progsg__worker *worker,
                                    size_t lane, const int32_t *point) {
    double *costs = worker->costs + lane * estimator->rows * PROGSG__COSTS;
    float *features = worker->features + lane * estimator->rows * PROGSG__FEATURES;
    progsg__design_set(&worker->design, estimator->space, point);
    const progsg__plan *plan = progsg__planner_run(worker->planner, &worker->design);
    worker->points[lane] = point;
    worker->plans[lane] = *plan;
    for (size_t row = 0; row < estimator->rows; row++) {
        memcpy(costs + row * PROGSG__COSTS, plan->rows[row].cost, sizeof plan->rows[row].cost);
        progsg__row_features(worker->planner, &worker->design, (int32_t)row,
                             features + row * PROGSG__FEATURES);
    }
}

/* A hash of all that the model reads of the design that was planned last, in that lane. */
PROGSG__FN uint64_t progsg__worker_identity(const progsg_estimator *estimator,
                                            const progsg__worker *worker, size_t lane) {
    const progsg__plan *plan = &worker->plans[lane];
    size_t costs = estimator->rows * PROGSG__COSTS, features = estimator->rows * PROGSG__FEATURES;
    if (worker->reader)
        return progsg__hash_point(worker->points[lane], estimator->space->parameter_count);
    uint64_t hash = 2 * (uint64_t)plan->refusals + (plan->extrapolated != 0);
    hash = progsg__hash_bytes(hash, plan->least, sizeof plan->least);
    hash = progsg__hash_bytes(hash, worker->costs + lane * costs, costs * sizeof(double));
    return progsg__hash_bytes(hash, worker->features + lane * features, features * sizeof(float));
}

/* Raises totals to their lower bounds, and the rows with them, so that these still add up. */
static void progsg__estimate_bound(double *totals, double *costs, size_t rows,
                                   const double *least) {
    for (size_t i = 0; i < PROGSG__COSTS; i++) {
        if (totals[i] >= least[i]) continue;
        if (totals[i] <= 0) costs[i] = totals[i] = least[i];
        for (size_t row = 0; row < rows; row++)
            costs[row * PROGSG__COSTS + i] *= least[i] / totals[i];
        totals[i] = least[i];
    }
}

/* The spread is the geometric mean of the rows', weighted by their cycles. */
static void progsg__worker_sum(const progsg_estimator *estimator, progsg__worker *worker,
                               size_t lane, progsg_estimate *estimate) {
    const progsg_model *model = estimator->model;
    const progsg__plan *plan = &worker->plans[lane];
    size_t lanes = estimator->lanes, rows = estimator->rows;
    double *costs = worker->costs + lane * rows * PROGSG__COSTS;
    double totals[PROGSG__COSTS] = {0}, log_spread = 0, odds = 1;
    for (size_t row = 0; row < rows; row++) {
        const float *out = worker->lanes.outputs + row * PROGSG__TILE * lanes + lane;
        double *cost = costs + row * PROGSG__COSTS;
        for (size_t i = 0; i < PROGSG__COSTS; i++) {
            cost[i] = (cost[i] + model->seed_costs[i]) * out[i * lanes];
            totals[i] += cost[i];
        }
        log_spread += cost[PROGSG__CYCLES] * out[PROGSG__OUT_SPREAD * lanes];
        odds = PROGSG__MIN(odds * (1.0 + out[PROGSG__OUT_ODDS * lanes]), 1e200);
    }
    double reach = model->interval_scale * exp(log_spread / PROGSG__MAX(totals[PROGSG__CYCLES], 1));
    if (plan->extrapolated) reach += model->interval_step;
    double factor = exp(PROGSG__MIN(reach, 50));
    progsg__estimate_bound(totals, costs, rows, plan->least);
    estimate->cycles = totals[PROGSG__CYCLES];
    estimate->cycles_low = PROGSG__MAX(estimate->cycles / factor, plan->least[PROGSG__CYCLES]);
    estimate->cycles_high = estimate->cycles * factor;
    estimate->area.lut = totals[PROGSG__LUT];
    estimate->area.ff = totals[PROGSG__FF];
    estimate->area.dsp = totals[PROGSG__DSP];
    estimate->area.bram = totals[PROGSG__BRAM];
    estimate->p_valid = 1 / odds;
    estimate->extrapolated = plan->extrapolated != 0;
    estimate->refusals = plan->refusals;
    estimate->measured = PROGSG_RUN_NONE;
}

static void progsg__worker_read(const progsg_estimator *estimator, progsg__worker *worker,
                                size_t used) {
    memset(worker->lanes.states, 0, /* or unused lanes would grow with every call */
           estimator->rows * estimator->model->stage.shape.width * estimator->lanes *
               sizeof(float));
    for (size_t lane = 0; lane < used; lane++) {
        progsg__design_set(&worker->design, estimator->space, worker->points[lane]);
        progsg__reader_read(worker->reader, &worker->design, worker->lanes.states + lane);
    }
}

/* From the planned lanes to their outputs. Those beyond them are computed too, and ignored. */
static void progsg__worker_infer(const progsg_estimator *estimator, progsg__worker *worker,
                                 size_t used) {
    const progsg_model *model = estimator->model;
    size_t rows = estimator->rows;
    progsg__lanes_enter(model->kernels, worker->lanes.features, worker->features, used,
                        rows * PROGSG__FEATURES);
    if (worker->reader) progsg__worker_read(estimator, worker, used);
    if (!model->decoders) {
        progsg__stage_run(&model->stage, &worker->lanes, estimator->folded,
                          worker->reader ? PROGSG__ACCUMULATE : PROGSG__SET, rows,
                          estimator->relations);
        return;
    }
    progsg__decoders_run(model->decoders, &worker->lanes);
    for (size_t lane = 0; lane < used; lane++)
        progsg__decoders_share(&worker->lanes, lane, worker->costs + lane * rows * PROGSG__COSTS,
                               rows);
}

/* Scores the designs planned in the first `used` lanes. Their points must still be there. */
PROGSG__FN void progsg__worker_run(const progsg_estimator *estimator, progsg__worker *worker,
                                   size_t used, progsg_estimate *estimates) {
    progsg__worker_infer(estimator, worker, used);
    for (size_t lane = 0; lane < used; lane++)
        progsg__worker_sum(estimator, worker, lane, &estimates[lane]);
    for (size_t lane = 0; estimator->correct && lane < used; lane++)
        estimator->correct(estimator, worker, lane, worker->points[lane], &estimates[lane]);
}

/* Scores points[first] and those after it, up to a vector of them or to count. */
static void progsg__worker_score(const progsg_estimator *estimator, progsg__worker *worker,
                                 const int32_t *points, size_t first, size_t count,
                                 progsg_estimate *estimates) {
    size_t size = (size_t)estimator->space->parameter_count;
    size_t used = PROGSG__MIN(estimator->lanes, count - first);
    for (size_t lane = 0; lane < used; lane++)
        progsg__worker_plan(estimator, worker, lane,
                            size ? points + (first + lane) * size : points);
    progsg__worker_run(estimator, worker, used, estimates + first);
}

PROGSG_API void progsg_predict(progsg_estimator *estimator, const int32_t *points, size_t count,
                               progsg_estimate *estimates) {
    size_t lanes = estimator->lanes;
#ifdef _OPENMP
    if (count > lanes && estimator->worker_count > 1) {
        ptrdiff_t vectors = (ptrdiff_t)((count + lanes - 1) / lanes);
#pragma omp parallel for schedule(dynamic) num_threads(estimator->worker_count)
        for (ptrdiff_t i = 0; i < vectors; i++)
            progsg__worker_score(estimator, &estimator->workers[omp_get_thread_num()], points,
                                 (size_t)i * lanes, count, estimates);
        return;
    }
#endif
    for (size_t first = 0; first < count; first += lanes)
        progsg__worker_score(estimator, estimator->workers, points, first, count, estimates);
}

/* row_costs receives rows x PROGSG__COSTS corrected costs, which add up to the estimate. The plan
 * lasts until the estimator's next use. */
PROGSG__FN const progsg__plan *progsg__estimator_explain(progsg_estimator *estimator,
                                                         const int32_t *point,
                                                         progsg_estimate *estimate,
                                                         double *row_costs) {
    progsg__worker *worker = estimator->workers;
    progsg__worker_score(estimator, worker, point, 0, 1, estimate);
    memcpy(row_costs, worker->costs, estimator->rows * PROGSG__COSTS * sizeof *row_costs);
    return worker->plans;
}

#endif
