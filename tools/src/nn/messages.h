/* Attention along the links of a graph, on plain rows of floats whose width is a multiple of 16.
 * The links may stand in any order and may repeat. Time is linear in their number. */
#ifndef PROGSG__MESSAGES_H
#define PROGSG__MESSAGES_H

#include "layers.h"

enum { PROGSG__STRIP = 8 }; /* loops of this fixed length are vectorised by plain -O2 */

PROGSG__INLINE float progsg__row_dot(const float *a, const float *b, size_t count) {
    float sums[PROGSG__STRIP] = {0};
    for (size_t at = 0; at < count; at += PROGSG__STRIP)
        for (size_t i = 0; i < PROGSG__STRIP; i++) sums[i] += a[at + i] * b[at + i];
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

/* sum += weight * x */
PROGSG__INLINE void progsg__row_add(float *sum, float weight, const float *x, size_t count) {
    for (size_t at = 0; at < count; at += PROGSG__STRIP) {
        float strip[PROGSG__STRIP];
        for (size_t i = 0; i < PROGSG__STRIP; i++) strip[i] = sum[at + i] + weight * x[at + i];
        for (size_t i = 0; i < PROGSG__STRIP; i++) sum[at + i] = strip[i];
    }
}

/* most = max(most, x) */
PROGSG__INLINE void progsg__row_raise(float *most, const float *x, size_t count) {
    for (size_t at = 0; at < count; at += PROGSG__STRIP) {
        float strip[PROGSG__STRIP];
        for (size_t i = 0; i < PROGSG__STRIP; i++) strip[i] = PROGSG__MAX(most[at + i], x[at + i]);
        for (size_t i = 0; i < PROGSG__STRIP; i++) most[at + i] = strip[i];
    }
}

PROGSG__INLINE float *progsg__row_rectify(float *x, size_t count) {
    for (size_t at = 0; at < count; at += PROGSG__STRIP)
        for (size_t i = 0; i < PROGSG__STRIP; i++) x[at + i] = PROGSG__MAX(x[at + i], 0.0f);
    return x;
}

/* Scores are held within exponentiate's bounds, so the softmax needs no maximum.
 * Leaves its temporaries in the job's scratch. */
PROGSG__FN void progsg__pass_messages(progsg__job *job, const progsg__kernels *kernels,
                                      const progsg__messages *messages, progsg__links links) {
    size_t heads = messages->shape.heads;
    size_t vectors = (size_t)links.count * heads / kernels->lanes + 1;
    float *weights = progsg__push_vectors(job, &job->scratch, vectors, kernels->lanes);
    float *totals = PROGSG__TEMP(job, float, messages->count *heads);
    kernels->score_links(weights, messages, links);
    kernels->exponentiate(weights, vectors);
    for (size_t l = 0; l < (size_t)links.count; l++)
        for (size_t head = 0; head < heads; head++)
            totals[(size_t)links.items[l].row * heads + head] += weights[l * heads + head];
    kernels->send(messages, links, weights, totals);
}

#endif
