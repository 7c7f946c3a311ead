/* Attention along the links of a graph, on plain rows of floats whose width is a multiple of 16.
 * The links may stand in any order and may repeat. Time is linear in their number. */
#ifndef PROGSG__MESSAGES_H
#define PROGSG__MESSAGES_H

#include "layers.h"

enum { PROGSG__STRIP = 8 }; /* loops of this fixed length are vectorised by plain -O2 */

typedef struct progsg__messages {
    progsg__shape shape;
    float *sums; /* each row's attended values are added to it; one with no link gets nothing */
    const float *queries;
    size_t stride, count; /* of both */
    const float *offers;  /* each source's key, then its value */
    size_t offer_stride;
    const float *kinds; /* a row for each kind of link, added to its key and value; may be NULL */
} progsg__messages;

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

/* Fills scores[link][head]. */
static void progsg__messages_score(const progsg__messages *messages, progsg__links links,
                                   float *scores) {
    size_t width = messages->shape.width, size = width / messages->shape.heads;
    float temper = 1 / sqrtf((float)size);
    for (int32_t l = 0; l < links.count; l++) {
        const progsg__link *link = &links.items[l];
        const float *query = messages->queries + (size_t)link->row * messages->stride;
        const float *key = messages->offers + (size_t)link->source * messages->offer_stride;
        for (size_t at = 0; at < width; at += size) {
            float dot = progsg__row_dot(query + at, key + at, size);
            if (messages->kinds)
                dot += progsg__row_dot(query + at,
                                       messages->kinds + (size_t)link->kind * width + at, size);
            *scores++ = dot * temper;
        }
    }
}

/* Scores are held within exponentiate's bounds, so the softmax needs no maximum.
 * Leaves its temporaries in the job's scratch. */
PROGSG__FN void progsg__pass_messages(progsg__job *job, const progsg__kernels *kernels,
                                      const progsg__messages *messages, progsg__links links) {
    size_t width = messages->shape.width, heads = messages->shape.heads, size = width / heads;
    size_t vectors = (size_t)links.count * heads / kernels->lanes + 1;
    float *weights = progsg__push_vectors(job, &job->scratch, vectors, kernels->lanes);
    float *totals = PROGSG__TEMP(job, float, messages->count *heads);
    progsg__messages_score(messages, links, weights);
    kernels->exponentiate(weights, vectors);
    for (size_t l = 0; l < (size_t)links.count; l++)
        for (size_t head = 0; head < heads; head++)
            totals[(size_t)links.items[l].row * heads + head] += weights[l * heads + head];
    for (int32_t l = 0; l < links.count; l++) {
        const progsg__link *link = &links.items[l];
        const float *value =
            messages->offers + (size_t)link->source * messages->offer_stride + width;
        const float *total = totals + (size_t)link->row * heads;
        float *sum = messages->sums + (size_t)link->row * messages->stride;
        for (size_t at = 0; at < width; at += size) {
            float share = *weights++ / *total++;
            progsg__row_add(sum + at, share, value + at, size);
            if (messages->kinds)
                progsg__row_add(sum + at, share, messages->kinds + (size_t)link->kind * width + at,
                                size);
        }
    }
}

#endif
