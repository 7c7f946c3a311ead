/* The network's kernels: the loop nests, compiled for every instruction set, and the choice among
 * those. */
#ifndef PROGSG__KERNELS_H
#define PROGSG__KERNELS_H

#include "attention.h"
#include "rectified.h"

/* A second item's quads and scale follow the first's, and its output is stride floats further. */
typedef void (*progsg__product8_fn)(float *out, size_t stride, const progsg__matrix *matrix,
                                    const void *quads, const float *scales, progsg__ending ending);

typedef struct progsg__kernels {
    const char *name;
    size_t lanes;
    /* Between a plain row for each lane and vectors, but for the last width % 4 channels. */
    void (*enter)(float *x, const float *rows, size_t width);
    void (*leave)(float *rows, const float *x, size_t width);
    /* Layer normalisation of count vectors, with no gain or bias. */
    void (*normalise)(float *out, const float *x, size_t count);
    /* x, normalised first if asked, becomes quads times one vector of scales. */
    void (*quantise)(void *quads, float *scale, const float *x, size_t count, int normalised);
    void (*product)(float *out, const progsg__matrix *matrix, const float *x,
                    progsg__ending ending);
    /* The same where many channels are zero in every lane. live has room for one a column. */
    void (*sparse_product)(float *out, const progsg__matrix *matrix, const float *x,
                           progsg__ending ending, uint32_t *live);
    /* For any matrix, then for one with strips. A pair's is NULL where it would be no faster. */
    progsg__product8_fn product8[2], product8_pair[2];
    /* Adds the product with an x that a ReLU gave. NULL where it would be no faster. */
    void (*add_rectified)(float *out, const progsg__matrix *matrix, const float *x, void *room);
    /* x / sqrt(1 + (x / bound)^2), in place. */
    void (*soften)(float *x, size_t count, float bound);
    /* exp(x), in place, with x held within [-60, 60]. */
    void (*exponentiate)(float *x, size_t count);

    /* projected has each row's query, key and value, and the result replaces the query. links is
     * sorted by row, biases is [kind][head], and scores has a vector for each link of a row. */
    void (*attend)(float *projected, progsg__shape shape, progsg__links links, const float *biases,
                   float *scores);
    /* The result replaces the query. offers has count plain rows, each a key and a value. It and
     * the vectors of scores go on to a multiple of PROGSG__TILE. */
    void (*attend_all)(float *query, progsg__shape shape, const float *offers, size_t count,
                       float *scores);
    /* Fills scores[link][head]. */
    void (*score_links)(float *scores, const progsg__messages *messages, progsg__links links);
    /* Adds each link's value to its row, times weights[link][head] / totals[row][head]. */
    void (*send)(const progsg__messages *messages, progsg__links links, const float *weights,
                 const float *totals);
} progsg__kernels;

/* clang-format off */
#define PROGSG__DEFINE_TABLE_OF(table, name, any, any_pair, mild, mild_pair, rectified) \
    static const progsg__kernels table = { \
        name, PROGSG__LANES, PROGSG__V(enter), PROGSG__V(leave), PROGSG__V(normalise), \
        PROGSG__V(quantise), PROGSG__V(product), PROGSG__V(sparse_product), {any, mild}, \
        {any_pair, mild_pair}, rectified, PROGSG__V(soften), PROGSG__V(exponentiate), \
        PROGSG__V(attend), PROGSG__V(attend_all), PROGSG__V(score_links), PROGSG__V(send)}
#define PROGSG__DEFINE_TABLE(table, name, product8, pair) \
    PROGSG__DEFINE_TABLE_OF(table, name, product8, pair, product8, pair, NULL)

#define PROGSG__DEFINE_NESTS \
    PROGSG__DEFINE_EXP PROGSG__DEFINE_SOFTEN PROGSG__DEFINE_MOMENTS PROGSG__DEFINE_NORMALISE \
    PROGSG__DEFINE_QUANTISE PROGSG__DEFINE_ACCUMULATE PROGSG__DEFINE_PRODUCT \
    PROGSG__DEFINE_SPARSE_PRODUCT \
    PROGSG__DEFINE_PRODUCT8(PROGSG__V(product8), 1, PROGSG__V(tile)(PROGSG__TILE_OPERANDS)) \
    PROGSG__DEFINE_TRANSPOSE PROGSG__DEFINE_WEIGH PROGSG__DEFINE_ATTEND_ROW PROGSG__DEFINE_ATTEND \
    PROGSG__DEFINE_ATTEND_ALL PROGSG__DEFINE_SCORE_LINKS PROGSG__DEFINE_SEND

#define PROGSG__DEFINE_STRIPS(name, items) \
    PROGSG__DEFINE_PRODUCT8_BY(name, items, 4, PROGSG__EACH_OF_FOUR, progsg__strips_avx2( \
        sum, quads, m.strips + PROGSG__STRIP_WORDS * PROGSG__STRIP_COUNT(row, m.columns), \
        m.columns, (items) > 1))
/* clang-format on */

#define PROGSG__ISA portable
#define PROGSG__LANES 4
#define PROGSG__TARGET
PROGSG__DEFINE_NESTS
PROGSG__DEFINE_TABLE(PROGSG__V(kernels), "portable", PROGSG__V(product8), NULL);
#undef PROGSG__ISA
#undef PROGSG__LANES
#undef PROGSG__TARGET

#ifdef PROGSG__NEON
#define PROGSG__ISA neon
#define PROGSG__LANES 4
#define PROGSG__TARGET
PROGSG__DEFINE_NESTS
PROGSG__DEFINE_TABLE(PROGSG__V(kernels), "NEON", PROGSG__V(product8), NULL);
#undef PROGSG__ISA
#undef PROGSG__LANES
#undef PROGSG__TARGET
#endif

#ifdef PROGSG__AVX2
#define PROGSG__ISA avx2
#define PROGSG__LANES 8
#define PROGSG__TARGET PROGSG__AVX2
PROGSG__DEFINE_NESTS
PROGSG__DEFINE_STRIPS(progsg__product8_mild, 1)
PROGSG__DEFINE_STRIPS(progsg__product8_mild_pair, 2)
PROGSG__DEFINE_TABLE_OF(PROGSG__V(kernels), "AVX2", PROGSG__V(product8), NULL,
                        progsg__product8_mild, progsg__product8_mild_pair, progsg__add_rectified);
#ifdef PROGSG__VNNI
#undef PROGSG__TARGET
#define PROGSG__TARGET PROGSG__VNNI
PROGSG__DEFINE_PRODUCT8(progsg__product8_vnni, 1, progsg__tile_vnni(PROGSG__TILE_OPERANDS))
PROGSG__DEFINE_TABLE(progsg__kernels_vnni, "AVX-VNNI", progsg__product8_vnni, NULL);
#endif
#undef PROGSG__ISA
#undef PROGSG__LANES
#undef PROGSG__TARGET
#endif

#ifdef PROGSG__AVX512
#define PROGSG__ISA avx512
#define PROGSG__LANES 16
#define PROGSG__TARGET PROGSG__AVX512
PROGSG__DEFINE_NESTS
PROGSG__DEFINE_PRODUCT8(PROGSG__V(product8_pair), 2, progsg__tiles_avx512(PROGSG__TILE_OPERANDS, 1))
PROGSG__DEFINE_TABLE(PROGSG__V(kernels), "AVX-512 VNNI", PROGSG__V(product8),
                     PROGSG__V(product8_pair));
#undef PROGSG__ISA
#undef PROGSG__LANES
#undef PROGSG__TARGET
#endif

/* The fastest kernels, up to a level, that this build has and this CPU runs. */
PROGSG__FN const progsg__kernels *progsg__kernels_up_to(int level) {
    unsigned levels = progsg__cpu_levels() & ((2u << level) - 1);
#ifdef PROGSG__AVX512
    if (levels >> PROGSG__LEVEL_AVX512 & 1) return &progsg__kernels_avx512;
    if (levels >> PROGSG__LEVEL_VNNI & 1) return &progsg__kernels_vnni;
#endif
#ifdef PROGSG__AVX2
    if (levels >> PROGSG__LEVEL_AVX2 & 1) return &progsg__kernels_avx2;
#endif
#ifdef PROGSG__NEON
    if (levels >> PROGSG__LEVEL_NEON & 1) return &progsg__kernels_neon;
#endif
    (void)levels;
    return &progsg__kernels_portable;
}

#endif
