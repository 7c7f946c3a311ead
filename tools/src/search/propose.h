/* What a search adds when there are measurements: the best measured design, and a shortlist of
 * those most worth measuring next.
 *
 * Each pick has the greatest expected gain over the best measured design. It then counts as
 * measured at its estimate, which takes away the uncertainty of the designs that are like it. */
#ifndef PROGSG__PROPOSE_H
#define PROGSG__PROPOSE_H

#include "search.h"

/* Picks after the first so many, and candidates after so many, go by the pool's order. */
enum { PROGSG__MOST_PICKS = 64, PROGSG__MOST_PROSPECTS = 256 };

/* The share of its interval by which a search takes a design to be faster than its estimate. */
#define PROGSG__OPTIMISM 1.0

/* Errors have heavy tails, so they are taken as Student's with two degrees of freedom, for which
 * chances and gains have closed forms. These are its scales, in deviations. */
#define PROGSG__CYCLES_WIDTH 0.7
#define PROGSG__AREA_WIDTH 0.7
#define PROGSG__LEAST_CHANCE 0.001

typedef struct progsg__prospect {
    progsg__sketch sketch;
    double *vector; /* as from progsg__process_project, with one more entry for each pick */
    double mean;    /* its score, without optimism or risk */
    double variance;
    double chance; /* that it finishes and fits */
    int is_picked;
} progsg__prospect;

typedef struct progsg__prospects {
    const progsg__process *process;
    progsg__prospect *items;
    int32_t count, picks;
    progsg__basis basis;
    progsg__comparison compared;
} progsg__prospects;

static double progsg__propose_chance(double scales) {
    return 0.5 + scales / (2 * sqrt(2 + scales * scales));
}

static progsg__aim progsg__propose_sober(const progsg__search *search) {
    progsg__aim aim = search->aim;
    aim.optimism = 0;
    aim.bold = 0;
    return aim;
}

/* Finds the measured design that is best by the search's aim and locks. Returns its score. */
PROGSG__FN double progsg__propose_best(progsg__job *job, progsg__search *search,
                                       progsg_shortlist *shown) {
    const progsg__records *records = &search->estimator->learning->records;
    progsg__aim aim = progsg__propose_sober(search);
    progsg__weights weights = progsg__aim_weights(&aim);
    const progsg__record *best = NULL;
    double least = 1e300;
    for (const progsg__record *at = records->items; at < records->items + records->count; at++) {
        if (at->outcome != PROGSG_RUN_FINISHED || !progsg__search_keeps_locks(search, at->point))
            continue;
        int is_whole = 1; /* or else the record's least counts are tried first, as that is quick */
        progsg_estimate estimate;
        memset(&estimate, 0, sizeof estimate);
        progsg__learn_recall(at, &estimate);
        for (int cost = 0; cost < PROGSG__COSTS; cost++)
            is_whole &= at->low[cost] == at->high[cost];
        progsg__merit merit = progsg__merit_of(&aim, &estimate);
        if (!is_whole && merit.excess <= 0 && progsg__merit_score(merit, &weights) <= least) {
            progsg_predict(search->estimator, at->point, 1, &estimate);
            merit = progsg__merit_of(&aim, &estimate);
        }
        double score = progsg__merit_score(merit, &weights);
        if (merit.excess > 0 || score > least) continue;
        if (score == least && progsg__space_compare(search->space, at->point, best->point) > 0)
            continue;
        best = at;
        least = score;
        shown->measured = estimate;
    }
    if (!best) return least;
    int32_t *point = PROGSG__KEEP(job, int32_t, search->size);
    progsg__search_copy(search, point, best->point);
    shown->measured_point = point;
    return least;
}

/* Leaves the design's projection in its vector. */
static double progsg__prospect_variance(const struct progsg__learning *learning,
                                        const progsg__prospect *item, size_t channel) {
    const progsg__process *process = &learning->processes[channel];
    const progsg__basis *basis = &learning->basis;
    progsg__process_project(
        process,
        progsg__basis_covariance(basis, &item->sketch, channel, &learning->desks->compared),
        item->vector);
    return progsg__process_variance(process, progsg__basis_variance(basis, &item->sketch, channel),
                                    item->vector);
}

/* The chance that the design keeps to the budget. */
static double progsg__prospect_fits(const progsg__search *search, const progsg__prospect *item,
                                    progsg_estimate estimate) {
    const struct progsg__learning *learning = search->estimator->learning;
    progsg_estimate allowed = estimate;
    double chance = 1;
    allowed.area = search->aim.budget;
    for (size_t cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++) {
        const progsg__process *process = &learning->processes[cost];
        double variance =
            process->count ? process->scale * progsg__prospect_variance(learning, item, cost) : 0.2;
        double room = log((*progsg__estimate_cost(&allowed, cost) + 0.5) /
                          (*progsg__estimate_cost(&estimate, cost) + 1e-3));
        chance *= progsg__propose_chance(room / (PROGSG__AREA_WIDTH * sqrt(variance)));
    }
    return chance;
}

static progsg__prospect progsg__prospect_create(progsg__job *job, const progsg__search *search,
                                                const progsg__candidate *candidate) {
    progsg_estimator *estimator = search->estimator;
    const struct progsg__learning *learning = estimator->learning;
    progsg__aim sober = progsg__propose_sober(search);
    progsg__weights weights = progsg__aim_weights(&sober);
    progsg__merit merit = progsg__merit_of(&sober, &candidate->estimate);
    progsg__prospect item;
    item.is_picked = 0;
    item.mean = progsg__merit_score(merit, &weights) - merit.risk;
    item.sketch = progsg__sketch_create(job, &job->scratch, estimator->rows);
    item.vector = PROGSG__TEMP(job, double, learning->basis.count + PROGSG__MOST_PICKS);
    progsg__sketch_point(&item.sketch, estimator, candidate->point);
    progsg__basis_compare(&learning->basis, &item.sketch, &learning->desks->compared);
    item.chance = fmax(candidate->estimate.p_valid, PROGSG__LEAST_CHANCE) *
                  progsg__prospect_fits(search, &item, candidate->estimate);
    item.variance = progsg__prospect_variance(learning, &item, PROGSG__CYCLES);
    return item;
}

static progsg__prospects progsg__prospects_create(progsg__job *job, const progsg__search *search) {
    const struct progsg__learning *learning = search->estimator->learning;
    size_t rows = search->estimator->rows;
    progsg__prospects all;
    all.process = &learning->processes[PROGSG__CYCLES];
    all.count = PROGSG__MIN(search->pool.count, progsg__sketch_limit(rows, PROGSG__MOST_PROSPECTS));
    all.picks = 0;
    all.items = PROGSG__TEMP(job, progsg__prospect, all.count);
    progsg__sketch *sketches = PROGSG__TEMP(job, progsg__sketch, all.count);
    for (int32_t i = 0; i < all.count; i++) {
        all.items[i] = progsg__prospect_create(job, search, &search->pool.items[i]);
        sketches[i] = all.items[i].sketch;
    }
    all.basis = progsg__basis_create(job, &job->scratch, rows, sketches, (size_t)all.count);
    memcpy(all.basis.centre, learning->basis.centre, sizeof all.basis.centre);
    all.compared = progsg__comparison_create(job, &job->scratch, &all.basis);
    return all;
}

/* The expected gain. */
static double progsg__prospect_worth(const progsg__prospect *item, double scale, double best) {
    double width = PROGSG__CYCLES_WIDTH * sqrt(scale * item->variance);
    double lead = (best - item->mean) / width;
    return item->chance * width * (lead + sqrt(2 + lead * lead)) / 2;
}

static void progsg__prospects_pick(progsg__prospects *all, progsg__prospect *picked) {
    size_t size = all->process->count + (size_t)all->picks++;
    progsg__basis_compare(&all->basis, &picked->sketch, &all->compared);
    const float *prior =
        progsg__basis_covariance(&all->basis, &picked->sketch, PROGSG__CYCLES, &all->compared);
    picked->is_picked = 1;
    for (int32_t i = 0; i < all->count; i++) {
        progsg__prospect *item = &all->items[i];
        if (item->is_picked) continue;
        double shared = prior[i] - progsg__process_dot(item->vector, picked->vector, size);
        item->vector[size] = shared / sqrt(picked->variance);
        item->variance =
            fmax(item->variance - item->vector[size] * item->vector[size], all->process->noise);
    }
}

/* Leaves the picks in the pool, fastest first. best is from progsg__propose_best. */
PROGSG__FN void progsg__propose(progsg__job *job, progsg__search *search, double best) {
    progsg__pool *pool = &search->pool;
    if (!pool->count) return;
    progsg__prospects all = progsg__prospects_create(job, search);
    int32_t keep = PROGSG__MIN(search->options->keep, pool->count);
    if (best >= 1e300) best = all.items[0].mean;
    while (all.picks < PROGSG__MIN(keep, PROGSG__MIN(all.count, (int32_t)PROGSG__MOST_PICKS))) {
        progsg__prospect *pick = NULL;
        double most = 0;
        int32_t place = all.picks, pick_place = 0;
        for (progsg__prospect *item = all.items; item < all.items + all.count; item++) {
            if (item->is_picked) continue;
            double worth = progsg__prospect_worth(item, all.process->scale, best);
            if (!pick || worth > most) pick = item, most = worth, pick_place = place;
            place++;
        }
        if (!pick) break;
        progsg__pool_move(pool, pick_place, all.picks);
        if (pick->chance > 0.5) best = fmin(best, pick->mean);
        progsg__prospects_pick(&all, pick);
    }
    pool->count = keep;
    progsg__pool_sort_by_cycles(pool);
}

#endif
