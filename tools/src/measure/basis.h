/* The prior covariance of the model's errors on two designs of one kernel.
 *
 * A total is a sum over rows, so its log error is about the sum of the rows' log errors, each times
 * the row's share. A row errs alike in designs that build it alike. To that come an offset, a term
 * that is smooth in the whole design, and slopes on the estimate and on the network's part in it.
 *
 * A *sketch* describes one design; a *basis* holds several, to compare others with. */
#ifndef PROGSG__BASIS_H
#define PROGSG__BASIS_H

#include "../model/estimator.h"

/* A channel is a cost's logarithm, or the chance of being valid. */
enum { PROGSG__VALIDITY = PROGSG__COSTS, PROGSG__CHANNELS };

/* A basis stands in blocks of this many designs, which compilers turn into vectors. */
enum { PROGSG__BASIS_BLOCK = 8 };

/* Variances, up to a scale that each fit finds, and the distances at which similarity halves.
 * tools/train/feedback.py measures their effect. */
#define PROGSG__OFFSET_VARIANCE 0.05f
#define PROGSG__ROW_OFFSET_VARIANCE 0.06f
#define PROGSG__ROW_VARIANCE 0.8f
#define PROGSG__ROW_REACH 9.0f
#define PROGSG__WHOLE_VARIANCE 0.2f
#define PROGSG__WHOLE_REACH 60.0f
#define PROGSG__LEVEL_REACH 1.3f /* squared */
#define PROGSG__LEVEL_VARIANCE 0.04f
#define PROGSG__LEAN_VARIANCE 0.35f

/* Added to a cost before its logarithm, so that 0 against 1 DSP is a small error. */
static const double progsg__cost_floors[PROGSG__COSTS] = {1, 200, 200, 2, 2};

typedef struct progsg__sketch {
    float *features;               /* [row][PROGSG__FEATURES] */
    float *shares;                 /* [channel][row] */
    float level[PROGSG__CHANNELS]; /* the log estimate */
    float lean[PROGSG__CHANNELS];  /* how far the network moved it from the rules' */
} progsg__sketch;

typedef struct progsg__basis {
    size_t rows, count, blocks;
    float centre[PROGSG__CHANNELS]; /* the level at which its slope has no effect */
    float *first;                   /* the features of the first design */
    uint8_t *varies;                /* whether a feature differs from that in any design */
    size_t *columns, *row_ends;     /* those features in order, and where each row's end */
    float *features;                /* [block][column][design] */
    float *shares;                  /* [channel][block][row][design] */
    float *level, *lean;            /* [channel][block][design] */
} progsg__basis;

/* One sketch against a basis. */
typedef struct progsg__comparison {
    float *fixed;      /* [row]: the distance in the features that do not vary */
    float *rows;       /* [block][row][design]: the covariance of that row's errors */
    float *distance;   /* [block][design]: over all rows */
    float *covariance; /* [block][design]: of the last channel asked for */
} progsg__comparison;

PROGSG__FN progsg__sketch progsg__sketch_create(progsg__job *job, progsg__arena *arena,
                                                size_t rows) {
    progsg__sketch sketch;
    memset(&sketch, 0, sizeof sketch);
    sketch.features = (float *)progsg__push(job, arena, rows, PROGSG__FEATURES * sizeof(float));
    sketch.shares = (float *)progsg__push(job, arena, rows, PROGSG__CHANNELS * sizeof(float));
    return sketch;
}

/* A row's share is the mean of its shares by the model and by the rules alone. */
static void progsg__sketch_cost(progsg__sketch *sketch, const progsg_estimator *estimator,
                                const progsg__worker *worker, size_t lane, size_t cost) {
    size_t rows = estimator->rows, lanes = estimator->lanes;
    const double *costs = worker->costs + lane * rows * PROGSG__COSTS + cost;
    const float *factors = worker->lanes.outputs + cost * lanes + lane;
    double total = progsg__cost_floors[cost], by_rules = total;
    for (size_t row = 0; row < rows; row++) {
        total += costs[row * PROGSG__COSTS];
        by_rules += costs[row * PROGSG__COSTS] / factors[row * PROGSG__TILE * lanes];
    }
    for (size_t row = 0; row < rows; row++) {
        double parts = 1 / total + 1 / (by_rules * factors[row * PROGSG__TILE * lanes]);
        sketch->shares[cost * rows + row] = (float)(costs[row * PROGSG__COSTS] * parts / 2);
    }
    sketch->level[cost] = (float)log(total);
    sketch->lean[cost] = (float)log(total / by_rules);
}

/* Of the design that the worker has just scored in that lane, and not yet corrected. Any row can
 * make a run fail, and large designs run out of time. */
PROGSG__FN void progsg__sketch_take(progsg__sketch *sketch, const progsg_estimator *estimator,
                                    const progsg__worker *worker, size_t lane, double p_valid) {
    size_t rows = estimator->rows;
    float share = 1 / sqrtf((float)rows);
    for (size_t i = 0; i < rows * PROGSG__FEATURES; i++)
        sketch->features[i] = worker->lanes.features[i * estimator->lanes + lane];
    for (size_t cost = 0; cost < PROGSG__COSTS; cost++)
        progsg__sketch_cost(sketch, estimator, worker, lane, cost);
    for (size_t row = 0; row < rows; row++) sketch->shares[PROGSG__VALIDITY * rows + row] = share;
    sketch->level[PROGSG__VALIDITY] = sketch->level[PROGSG__LUT] / 2;
    sketch->lean[PROGSG__VALIDITY] = (float)(p_valid - 0.5);
}

/* Scores one point by the model alone, and sketches it. */
PROGSG__FN progsg_estimate progsg__sketch_point(progsg__sketch *sketch, progsg_estimator *estimator,
                                                const int32_t *point) {
    progsg_estimate estimate;
    progsg__correct_fn correct = estimator->correct;
    estimator->correct = NULL;
    progsg__worker_score(estimator, estimator->workers, point, 0, 1, &estimate);
    estimator->correct = correct;
    progsg__sketch_take(sketch, estimator, estimator->workers, 0, estimate.p_valid);
    return estimate;
}

/* How many sketches of this kernel to hold at once: `wanted`, unless they would pass 32 MiB. */
PROGSG__FN int32_t progsg__sketch_limit(size_t rows, int32_t wanted) {
    size_t fit =
        ((size_t)32 << 20) / (rows * (PROGSG__FEATURES + PROGSG__CHANNELS) * sizeof(float));
    return (int32_t)PROGSG__MIN((size_t)wanted, PROGSG__MAX(fit, 8));
}

static void progsg__basis_put(progsg__basis *basis, size_t index, const progsg__sketch *sketch) {
    size_t block = index / PROGSG__BASIS_BLOCK, at = index % PROGSG__BASIS_BLOCK;
    size_t rows = basis->rows, columns = basis->row_ends[rows - 1];
    for (size_t c = 0; c < columns; c++)
        basis->features[(block * columns + c) * PROGSG__BASIS_BLOCK + at] =
            sketch->features[basis->columns[c]];
    for (size_t channel = 0; channel < PROGSG__CHANNELS; channel++) {
        size_t place = channel * basis->blocks + block;
        for (size_t row = 0; row < rows; row++)
            basis->shares[(place * rows + row) * PROGSG__BASIS_BLOCK + at] =
                sketch->shares[channel * rows + row];
        basis->level[place * PROGSG__BASIS_BLOCK + at] = sketch->level[channel];
        basis->lean[place * PROGSG__BASIS_BLOCK + at] = sketch->lean[channel];
    }
}

/* count is at least 1. The caller sets the centre. */
PROGSG__FN progsg__basis progsg__basis_create(progsg__job *job, progsg__arena *arena, size_t rows,
                                              const progsg__sketch *sketches, size_t count) {
    size_t width = rows * PROGSG__FEATURES, columns = 0;
    progsg__basis basis;
    memset(&basis, 0, sizeof basis);
    basis.rows = rows;
    basis.count = count;
    basis.blocks = (count + PROGSG__BASIS_BLOCK - 1) / PROGSG__BASIS_BLOCK;
    basis.first = (float *)progsg__push(job, arena, width, sizeof(float));
    basis.varies = (uint8_t *)progsg__push(job, arena, width, 1);
    basis.columns = (size_t *)progsg__push(job, arena, width, sizeof(size_t));
    basis.row_ends = (size_t *)progsg__push(job, arena, rows, sizeof(size_t));
    memcpy(basis.first, sketches->features, width * sizeof(float));
    for (size_t i = 1; i < count; i++)
        for (size_t f = 0; f < width; f++)
            if (sketches[i].features[f] != basis.first[f]) basis.varies[f] = 1;
    for (size_t f = 0; f < width; f++) {
        if (basis.varies[f]) basis.columns[columns++] = f;
        basis.row_ends[f / PROGSG__FEATURES] = columns;
    }
    size_t stride = basis.blocks * PROGSG__BASIS_BLOCK * sizeof(float);
    basis.features = (float *)progsg__push(job, arena, columns, stride);
    basis.shares = (float *)progsg__push(job, arena, PROGSG__CHANNELS * rows, stride);
    basis.level = (float *)progsg__push(job, arena, PROGSG__CHANNELS, stride);
    basis.lean = (float *)progsg__push(job, arena, PROGSG__CHANNELS, stride);
    for (size_t i = 0; i < count; i++) progsg__basis_put(&basis, i, &sketches[i]);
    return basis;
}

PROGSG__FN progsg__comparison progsg__comparison_create(progsg__job *job, progsg__arena *arena,
                                                        const progsg__basis *basis) {
    size_t stride = basis->blocks * PROGSG__BASIS_BLOCK * sizeof(float);
    progsg__comparison made;
    made.fixed = (float *)progsg__push(job, arena, basis->rows, sizeof(float));
    made.rows = (float *)progsg__push(job, arena, basis->rows, stride);
    made.distance = (float *)progsg__push(job, arena, 1, stride);
    made.covariance = (float *)progsg__push(job, arena, 1, stride);
    return made;
}

static void progsg__basis_compare_block(const progsg__basis *basis, const progsg__sketch *sketch,
                                        size_t block, const progsg__comparison *out) {
    size_t rows = basis->rows, column = 0;
    const float *theirs = basis->features + block * basis->row_ends[rows - 1] * PROGSG__BASIS_BLOCK;
    float whole[PROGSG__BASIS_BLOCK] = {0}, apart[PROGSG__BASIS_BLOCK];
    for (size_t row = 0; row < rows; row++) {
        for (int d = 0; d < PROGSG__BASIS_BLOCK; d++) apart[d] = out->fixed[row];
        for (; column < basis->row_ends[row]; column++, theirs += PROGSG__BASIS_BLOCK) {
            float mine = sketch->features[basis->columns[column]];
            for (int d = 0; d < PROGSG__BASIS_BLOCK; d++) apart[d] += fabsf(mine - theirs[d]);
        }
        for (int d = 0; d < PROGSG__BASIS_BLOCK; d++) {
            whole[d] += apart[d];
            apart[d] = PROGSG__ROW_OFFSET_VARIANCE +
                       PROGSG__ROW_VARIANCE * PROGSG__ROW_REACH / (PROGSG__ROW_REACH + apart[d]);
        }
        memcpy(out->rows + (block * rows + row) * PROGSG__BASIS_BLOCK, apart, sizeof apart);
    }
    memcpy(out->distance + block * PROGSG__BASIS_BLOCK, whole, sizeof whole);
}

/* The work that all channels share. Distances are sums of absolute differences. */
PROGSG__FN void progsg__basis_compare(const progsg__basis *basis, const progsg__sketch *sketch,
                                      const progsg__comparison *out) {
    for (size_t row = 0, f = 0; row < basis->rows; row++) {
        float apart = 0;
        for (; f < (row + 1) * PROGSG__FEATURES; f++)
            if (!basis->varies[f]) apart += fabsf(sketch->features[f] - basis->first[f]);
        out->fixed[row] = apart;
    }
    for (size_t block = 0; block < basis->blocks; block++)
        progsg__basis_compare_block(basis, sketch, block, out);
}

/* The terms that are not the rows'. Levels are from the centre. */
static inline float progsg__whole_covariance(float distance, float level_a, float level_b,
                                             float leans) {
    float gap = level_a - level_b;
    float apart = distance * (1 / PROGSG__WHOLE_REACH) + gap * gap * (1 / PROGSG__LEVEL_REACH);
    return PROGSG__OFFSET_VARIANCE + PROGSG__WHOLE_VARIANCE / (1 + apart) +
           PROGSG__LEVEL_VARIANCE * level_a * level_b + PROGSG__LEAN_VARIANCE * leans;
}

/* With each design of the basis, after progsg__basis_compare. It lasts until the next call. */
PROGSG__FN const float *progsg__basis_covariance(const progsg__basis *basis,
                                                 const progsg__sketch *sketch, size_t channel,
                                                 const progsg__comparison *compared) {
    size_t rows = basis->rows, first = channel * basis->blocks * PROGSG__BASIS_BLOCK;
    const float *mine = sketch->shares + channel * rows, *theirs = basis->shares + first * rows;
    const float *alike = compared->rows;
    float centre = basis->centre[channel], level = sketch->level[channel] - centre;
    for (size_t at = 0; at < basis->count; at += PROGSG__BASIS_BLOCK) {
        const float *levels = basis->level + first + at, *leans = basis->lean + first + at;
        const float *distances = compared->distance + at;
        float sum[PROGSG__BASIS_BLOCK];
        for (int d = 0; d < PROGSG__BASIS_BLOCK; d++)
            sum[d] = progsg__whole_covariance(distances[d], level, levels[d] - centre,
                                              sketch->lean[channel] * leans[d]);
        for (size_t row = 0; row < rows; row++) {
            for (int d = 0; d < PROGSG__BASIS_BLOCK; d++)
                sum[d] += mine[row] * theirs[d] * alike[d];
            theirs += PROGSG__BASIS_BLOCK;
            alike += PROGSG__BASIS_BLOCK;
        }
        memcpy(compared->covariance + at, sum, sizeof sum);
    }
    return compared->covariance;
}

/* The sketch's covariance with itself. */
PROGSG__FN double progsg__basis_variance(const progsg__basis *basis, const progsg__sketch *sketch,
                                         size_t channel) {
    const float *shares = sketch->shares + channel * basis->rows;
    float level = sketch->level[channel] - basis->centre[channel], lean = sketch->lean[channel];
    float sum = progsg__whole_covariance(0, level, level, lean * lean);
    for (size_t row = 0; row < basis->rows; row++)
        sum += shares[row] * shares[row] * (PROGSG__ROW_OFFSET_VARIANCE + PROGSG__ROW_VARIANCE);
    return sum;
}

#endif
