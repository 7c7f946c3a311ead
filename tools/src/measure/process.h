/* Gaussian process regression: observations and their prior covariance in; the mean and variance
 * at other designs out.
 *
 * The covariance is known up to a scale, which has a conjugate prior. The noise is the likeliest of
 * a few levels, and an observation that the others contradict gets more noise of its own.
 * Symmetric and triangular matrices are stored as their lower triangles, row by row. */
#ifndef PROGSG__PROCESS_H
#define PROGSG__PROCESS_H

#include "../base/job.h"

#define PROGSG__PRIOR_OBSERVATIONS 3.0 /* what the prior scale is worth */
#define PROGSG__OUTLIER 16.0           /* a squared error, in variances */

typedef struct progsg__observations {
    size_t count;
    int32_t *members; /* each one's design in the basis */
    double *values;
    double *doubts; /* noise beyond the common level */
    double *covariance;
    double least_noise, prior_scale;
} progsg__observations;

typedef struct progsg__process {
    size_t count;
    const int32_t *members;
    double *factor; /* Cholesky's, of the covariance with its noise */
    double *weights;
    double noise, scale;
} progsg__process;

PROGSG__FN size_t progsg__triangle(size_t rows) {
    return rows * (rows + 1) / 2;
}

PROGSG__FN double progsg__process_dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t part = 0; part < 4; part++) sums[part] += a[i + part] * b[i + part];
    for (; i < count; i++) sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Divides the vector by the factor, in place, from first up to end. Before first it is zero. */
static void progsg__process_forward(const double *factor, double *vector, size_t first,
                                    size_t end) {
    for (size_t i = first; i < end; i++) {
        const double *row = factor + progsg__triangle(i);
        vector[i] =
            (vector[i] - progsg__process_dot(row + first, vector + first, i - first)) / row[i];
    }
}

/* Fits at one level of noise, and returns twice the negative log of the marginal likelihood. */
static double progsg__process_solve(progsg__process *process, const progsg__observations *seen,
                                    double noise) {
    size_t count = seen->count;
    double log_determinant = 0, *weights = process->weights;
    memcpy(process->factor, seen->covariance, progsg__triangle(count) * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        double *row = process->factor + progsg__triangle(i);
        progsg__process_forward(process->factor, row, 0, i);
        double pivot = fmax(row[i] - progsg__process_dot(row, row, i), 0) + noise + seen->doubts[i];
        row[i] = sqrt(pivot);
        log_determinant += log(pivot);
    }
    memcpy(weights, seen->values, count * sizeof *weights);
    progsg__process_forward(process->factor, weights, 0, count);
    double total = (double)count + PROGSG__PRIOR_OBSERVATIONS;
    process->noise = noise;
    process->scale = (PROGSG__PRIOR_OBSERVATIONS * seen->prior_scale +
                      progsg__process_dot(weights, weights, count)) /
                     total;
    for (size_t i = count; i-- > 0;) {
        const double *row = process->factor + progsg__triangle(i);
        weights[i] /= row[i];
        for (size_t j = 0; j < i; j++) weights[j] -= row[j] * weights[i];
    }
    return total * log(process->scale) + log_determinant;
}

/* Lowers the noise from its highest level for as long as the likelihood rises. */
static void progsg__process_choose_noise(progsg__process *process,
                                         const progsg__observations *seen) {
    double noise = 0.03, best = progsg__process_solve(process, seen, noise);
    while (noise / 12 >= seen->least_noise) {
        double loss = progsg__process_solve(process, seen, noise / 12);
        if (loss > best) break;
        best = loss;
        noise /= 12;
    }
    if (process->noise != noise) progsg__process_solve(process, seen, noise);
}

/* Predicts each observation from the others, and doubts those that miss by far more than the scale
 * of the rest allows. Returns whether there was one. */
static int progsg__process_doubt(progsg__job *job, const progsg__process *process,
                                 const progsg__observations *seen) {
    size_t count = seen->count;
    double *column = PROGSG__TEMP(job, double, count);
    double total = (double)count + PROGSG__PRIOR_OBSERVATIONS;
    int found = 0;
    for (size_t i = 0; i < count; i++) {
        memset(column, 0, count * sizeof *column);
        column[i] = 1;
        progsg__process_forward(process->factor, column, i, count);
        double precision = progsg__process_dot(column + i, column + i, count - i);
        double surprise = process->weights[i] * process->weights[i] / precision;
        double scale = fmax((total * process->scale - surprise) / (total - 1), 1e-6);
        if (surprise <= PROGSG__OUTLIER * scale) continue;
        seen->doubts[i] += (surprise / (PROGSG__OUTLIER * scale) - 1) * 4 / precision;
        found = 1;
    }
    return found;
}

/* The process is in job->keep, and borrows seen->members. */
PROGSG__FN progsg__process progsg__process_fit(progsg__job *job, const progsg__observations *seen) {
    progsg__process process = {seen->count, seen->members, NULL, NULL, 0, 0};
    process.factor = PROGSG__KEEP(job, double, progsg__triangle(seen->count));
    process.weights = PROGSG__KEEP(job, double, seen->count);
    progsg__process_choose_noise(&process, seen);
    if (progsg__process_doubt(job, &process, seen)) progsg__process_choose_noise(&process, seen);
    return process;
}

/* covariance is a design's with each of the basis. */
PROGSG__FN double progsg__process_mean(const progsg__process *process, const float *covariance) {
    double sum = 0;
    for (size_t i = 0; i < process->count; i++)
        sum += process->weights[i] * covariance[process->members[i]];
    return sum;
}

/* Fills a vector for the design. The dot product of two such is the part of their prior covariance
 * that the observations explain. */
PROGSG__FN void progsg__process_project(const progsg__process *process, const float *covariance,
                                        double *vector) {
    for (size_t i = 0; i < process->count; i++) vector[i] = covariance[process->members[i]];
    progsg__process_forward(process->factor, vector, 0, process->count);
}

/* Of a new observation, before the scale. */
PROGSG__FN double progsg__process_variance(const progsg__process *process, double prior,
                                           const double *vector) {
    return fmax(prior - progsg__process_dot(vector, vector, process->count), 0) + process->noise;
}

#endif
