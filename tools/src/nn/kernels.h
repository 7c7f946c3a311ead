/* The network's loop nests, each written once and compiled for every instruction set.
 *
 * They work on arrays of vectors: x[channel * lanes + lane]. Lanes never mix, so an item's result
 * does not depend on its neighbours, and every sum, maximum and scale is an ordinary vertical
 * operation. Weights are broadcast, so one row-major layout serves every CPU. Integer sums are
 * the same at every level; floats differ in their last bits. */
#ifndef PROGSG__KERNELS_H
#define PROGSG__KERNELS_H

#include "simd.h"

#define PROGSG__NORM_EPSILON 1e-5f

/* An affine map. Its rows are a multiple of PROGSG__TILE, and its int8 columns of 16. */
typedef struct progsg__matrix {
    size_t rows, columns;
    const float *bias;
    const float *weights; /* NULL when they are int8 */
    const int8_t *bytes;
    const float *scales;   /* one a row */
    const int32_t *totals; /* as a tile wants them */
} progsg__matrix;

/* What a product does with its result. */
typedef enum progsg__ending { PROGSG__SET, PROGSG__RECTIFY, PROGSG__ACCUMULATE } progsg__ending;

/* One query's attention. Each source points at its keys, and its values follow them. */
typedef struct progsg__attention {
    size_t width, heads, count;
    const float **sources;
    const float **biases; /* for each source, one a head */
    float *scores;        /* room for count vectors */
} progsg__attention;

typedef struct progsg__kernels {
    const char *name;
    size_t lanes;
    /* Layer normalisation of count vectors, with no gain or bias. */
    void (*normalise)(float *out, const float *x, size_t count);
    /* x, normalised first if asked, becomes quads times one vector of scales. */
    void (*quantise)(int8_t *quads, float *scale, const float *x, size_t count, int normalised);
    void (*product)(float *out, const progsg__matrix *matrix, const float *x,
                    progsg__ending ending);
    void (*product8)(float *out, const progsg__matrix *matrix, const int8_t *quads,
                     const float *scale, progsg__ending ending);
    void (*attend)(float *out, const float *query, const progsg__attention *attention);
    /* x / sqrt(1 + (x / bound)^2), in place. */
    void (*soften)(float *x, size_t count, float bound);
    /* exp(x), in place, with x held within [-60, 60]. */
    void (*exponentiate)(float *x, size_t count);
} progsg__kernels;

/* The loop nests name a primitive as PROGSG__V(add). That is progsg__add_avx2 while PROGSG__ISA is
 * avx2, and PROGSG__TARGET and PROGSG__LANES are that set's attribute and width. */
#define PROGSG__PASTE(name, isa) name##isa
#define PROGSG__NAME(name, isa) PROGSG__PASTE(name, isa)
#define PROGSG__V(name) PROGSG__NAME(progsg__##name##_, PROGSG__ISA)
#define PROGSG__VEC PROGSG__V(vector)
#define PROGSG__AT(x, channel) PROGSG__V(load)((x) + (channel)*PROGSG__LANES)
#define PROGSG__PUT(x, channel, a) PROGSG__V(store)((x) + (channel)*PROGSG__LANES, a)

/* Joins four values before they meet a running result, which shortens its chain of latencies. */
#define PROGSG__JOIN(op, a, b, c, d) PROGSG__V(op)(PROGSG__V(op)(a, b), PROGSG__V(op)(c, d))

/* 2^f for |f| <= 1/2 by a polynomial with a relative error of 3e-7, times 2^n. */
#define PROGSG__DEFINE_EXP                                                                        \
    PROGSG__TARGET PROGSG__INLINE PROGSG__VEC PROGSG__V(exp)(PROGSG__VEC x) {                     \
        x = PROGSG__V(min)(PROGSG__V(max)(x, PROGSG__V(splat)(-60.0f)), PROGSG__V(splat)(60.0f)); \
        x = PROGSG__V(mul)(x, PROGSG__V(splat)(1.44269504f));                                     \
        PROGSG__VEC n = PROGSG__V(round)(x), f = PROGSG__V(sub)(x, n);                            \
        PROGSG__VEC sum = PROGSG__V(splat)(1.3400432e-3f);                                        \
        sum = PROGSG__V(madd)(sum, f, PROGSG__V(splat)(9.6760371e-3f));                           \
        sum = PROGSG__V(madd)(sum, f, PROGSG__V(splat)(5.5503272e-2f));                           \
        sum = PROGSG__V(madd)(sum, f, PROGSG__V(splat)(2.4022107e-1f));                           \
        sum = PROGSG__V(madd)(sum, f, PROGSG__V(splat)(6.9314719e-1f));                           \
        sum = PROGSG__V(madd)(sum, f, PROGSG__V(splat)(1.0f));                                    \
        return PROGSG__V(mul)(sum, PROGSG__V(power)(n));                                          \
    }                                                                                             \
    PROGSG__TARGET static void PROGSG__V(exponentiate)(float *x, size_t count) {                  \
        for (size_t i = 0; i < count; i++) PROGSG__PUT(x, i, PROGSG__V(exp)(PROGSG__AT(x, i)));   \
    }

#define PROGSG__DEFINE_SOFTEN                                                           \
    PROGSG__TARGET static void PROGSG__V(soften)(float *x, size_t count, float bound) { \
        for (size_t i = 0; i < count; i++) {                                            \
            PROGSG__VEC a = PROGSG__AT(x, i);                                           \
            PROGSG__VEC share = PROGSG__V(mul)(a, PROGSG__V(splat)(1 / bound));         \
            PROGSG__VEC square = PROGSG__V(madd)(share, share, PROGSG__V(splat)(1.0f)); \
            PROGSG__PUT(x, i, PROGSG__V(div)(a, PROGSG__V(sqrt)(square)));              \
        }                                                                               \
    }

/* Counts are multiples of 4 from here on. */
#define PROGSG__DEFINE_MOMENTS                                                                   \
    PROGSG__TARGET PROGSG__INLINE PROGSG__VEC PROGSG__V(mean)(const float *x, size_t count) {    \
        PROGSG__VEC sum = PROGSG__V(splat)(0.0f);                                                \
        for (size_t i = 0; i < count; i += 4) {                                                  \
            PROGSG__VEC a = PROGSG__AT(x, i), b = PROGSG__AT(x, i + 1);                          \
            PROGSG__VEC c = PROGSG__AT(x, i + 2), d = PROGSG__AT(x, i + 3);                      \
            sum = PROGSG__V(add)(sum, PROGSG__JOIN(add, a, b, c, d));                            \
        }                                                                                        \
        return PROGSG__V(mul)(sum, PROGSG__V(splat)(1 / (float)count));                          \
    }                                                                                            \
    PROGSG__TARGET PROGSG__INLINE PROGSG__VEC PROGSG__V(deviation)(const float *x, size_t count, \
                                                                   PROGSG__VEC mean) {           \
        PROGSG__VEC sum = PROGSG__V(splat)(0.0f);                                                \
        for (size_t i = 0; i < count; i += 2) {                                                  \
            PROGSG__VEC a = PROGSG__V(sub)(PROGSG__AT(x, i), mean);                              \
            PROGSG__VEC b = PROGSG__V(sub)(PROGSG__AT(x, i + 1), mean);                          \
            sum = PROGSG__V(add)(sum, PROGSG__V(madd)(a, a, PROGSG__V(mul)(b, b)));              \
        }                                                                                        \
        sum = PROGSG__V(mul)(sum, PROGSG__V(splat)(1 / (float)count));                           \
        return PROGSG__V(sqrt)(PROGSG__V(add)(sum, PROGSG__V(splat)(PROGSG__NORM_EPSILON)));     \
    }

#define PROGSG__DEFINE_NORMALISE                                                                \
    PROGSG__TARGET static void PROGSG__V(normalise)(float *out, const float *x, size_t count) { \
        PROGSG__VEC mean = PROGSG__V(mean)(x, count);                                           \
        PROGSG__VEC gain =                                                                      \
            PROGSG__V(div)(PROGSG__V(splat)(1.0f), PROGSG__V(deviation)(x, count, mean));       \
        for (size_t i = 0; i < count; i++)                                                      \
            PROGSG__PUT(out, i, PROGSG__V(mul)(PROGSG__V(sub)(PROGSG__AT(x, i), mean), gain));  \
    }

/* Normalising only moves the zero and changes the scale, so it needs no pass that stores. */
#define PROGSG__DEFINE_QUANTISE                                                                    \
    PROGSG__TARGET static void PROGSG__V(quantise)(int8_t * quads, float *scale, const float *x,   \
                                                   size_t count, int normalised) {                 \
        PROGSG__VEC zero = normalised ? PROGSG__V(mean)(x, count) : PROGSG__V(splat)(0.0f);        \
        PROGSG__VEC low = zero, high = zero;                                                       \
        for (size_t i = 0; i < count; i += 4) {                                                    \
            PROGSG__VEC a = PROGSG__AT(x, i), b = PROGSG__AT(x, i + 1);                            \
            PROGSG__VEC c = PROGSG__AT(x, i + 2), d = PROGSG__AT(x, i + 3);                        \
            low = PROGSG__V(min)(low, PROGSG__JOIN(min, a, b, c, d));                              \
            high = PROGSG__V(max)(high, PROGSG__JOIN(max, a, b, c, d));                            \
        }                                                                                          \
        PROGSG__VEC reach = PROGSG__V(max)(PROGSG__V(sub)(high, zero), PROGSG__V(sub)(zero, low)); \
        reach = PROGSG__V(max)(reach, PROGSG__V(splat)(1e-10f));                                   \
        PROGSG__VEC gain = PROGSG__V(div)(PROGSG__V(splat)(127.0f), reach);                        \
        for (size_t i = 0; i < count; i += 4) PROGSG__V(narrow)                                    \
        (quads + i * PROGSG__LANES, PROGSG__V(mul)(PROGSG__V(sub)(PROGSG__AT(x, i), zero), gain),  \
         PROGSG__V(mul)(PROGSG__V(sub)(PROGSG__AT(x, i + 1), zero), gain),                         \
         PROGSG__V(mul)(PROGSG__V(sub)(PROGSG__AT(x, i + 2), zero), gain),                         \
         PROGSG__V(mul)(PROGSG__V(sub)(PROGSG__AT(x, i + 3), zero), gain));                        \
        if (normalised) reach = PROGSG__V(div)(reach, PROGSG__V(deviation)(x, count, zero));       \
        PROGSG__PUT(scale, 0, PROGSG__V(mul)(reach, PROGSG__V(splat)(1.0f / 127)));                \
    }

#define PROGSG__DEFINE_FINISH                                                              \
    PROGSG__TARGET PROGSG__INLINE void PROGSG__V(finish)(float *out, PROGSG__VEC *sum,     \
                                                         progsg__ending ending) {          \
        if (ending == PROGSG__RECTIFY)                                                     \
            PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(max)(sum[t], PROGSG__V(splat)(0.0f))); \
        else if (ending == PROGSG__ACCUMULATE)                                             \
            PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(add)(sum[t], PROGSG__AT(out, t)));     \
        PROGSG__EACH_OF_TILE(PROGSG__PUT(out, t, sum[t]));                                 \
    }

#define PROGSG__DEFINE_PRODUCT                                                                     \
    PROGSG__TARGET static void PROGSG__V(product)(float *out, const progsg__matrix *matrix,        \
                                                  const float *x, progsg__ending ending) {         \
        const progsg__matrix m = *matrix;                                                          \
        for (size_t row = 0; row < m.rows; row += PROGSG__TILE) {                                  \
            const float *weights = m.weights + row * m.columns;                                    \
            PROGSG__VEC sum[PROGSG__TILE];                                                         \
            PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(splat)(m.bias[row + t]));                      \
            for (size_t k = 0; k < m.columns; k++) {                                               \
                PROGSG__VEC a = PROGSG__AT(x, k);                                                  \
                PROGSG__EACH_OF_TILE(                                                              \
                    sum[t] =                                                                       \
                        PROGSG__V(madd)(PROGSG__V(splat)(weights[t * m.columns + k]), a, sum[t])); \
            }                                                                                      \
            PROGSG__V(finish)(out + row * PROGSG__LANES, sum, ending);                             \
        }                                                                                          \
    }

#define PROGSG__DEFINE_PRODUCT8(name, tile)                                                        \
    PROGSG__TARGET static void name(float *out, const progsg__matrix *matrix, const int8_t *quads, \
                                    const float *scale, progsg__ending ending) {                   \
        const progsg__matrix m = *matrix;                                                          \
        const PROGSG__VEC step = PROGSG__AT(scale, 0);                                             \
        for (size_t row = 0; row < m.rows; row += PROGSG__TILE) {                                  \
            PROGSG__VEC sum[PROGSG__TILE];                                                         \
            tile(sum, quads, m.bytes + row * m.columns, m.columns, m.totals + row);                \
            PROGSG__EACH_OF_TILE(sum[t] =                                                          \
                                     PROGSG__V(mul)(sum[t], PROGSG__V(splat)(m.scales[row + t]))); \
            PROGSG__EACH_OF_TILE(                                                                  \
                sum[t] = PROGSG__V(madd)(sum[t], step, PROGSG__V(splat)(m.bias[row + t])));        \
            PROGSG__V(finish)(out + row * PROGSG__LANES, sum, ending);                             \
        }                                                                                          \
    }

/* Leaves one head's softmax numerators in the scores, and returns one over their sum. */
#define PROGSG__DEFINE_WEIGH                                                                    \
    PROGSG__TARGET PROGSG__INLINE PROGSG__VEC PROGSG__V(weigh)(                                 \
        const float *query, const progsg__attention *a, size_t head, size_t size) {             \
        PROGSG__VEC top = PROGSG__V(splat)(-1e30f), total = PROGSG__V(splat)(0.0f);             \
        PROGSG__VEC temper = PROGSG__V(splat)(1 / sqrtf((float)size));                          \
        for (size_t s = 0; s < a->count; s++) {                                                 \
            PROGSG__VEC dot = PROGSG__V(splat)(0.0f);                                           \
            for (size_t i = head * size; i < (head + 1) * size; i += PROGSG__TILE) {            \
                const float *q = query + i * PROGSG__LANES,                                     \
                            *k = a->sources[s] + i * PROGSG__LANES;                             \
                PROGSG__VEC part = PROGSG__V(splat)(0.0f);                                      \
                PROGSG__EACH_OF_TILE(                                                           \
                    part = PROGSG__V(madd)(PROGSG__AT(q, t), PROGSG__AT(k, t), part));          \
                dot = PROGSG__V(add)(dot, part);                                                \
            }                                                                                   \
            dot = PROGSG__V(madd)(dot, temper, PROGSG__V(splat)(a->biases[s][head]));           \
            top = PROGSG__V(max)(top, dot);                                                     \
            PROGSG__PUT(a->scores, s, dot);                                                     \
        }                                                                                       \
        for (size_t s = 0; s < a->count; s++) {                                                 \
            PROGSG__VEC weight = PROGSG__V(exp)(PROGSG__V(sub)(PROGSG__AT(a->scores, s), top)); \
            total = PROGSG__V(add)(total, weight);                                              \
            PROGSG__PUT(a->scores, s, weight);                                                  \
        }                                                                                       \
        return PROGSG__V(div)(PROGSG__V(splat)(1.0f), total);                                   \
    }

#define PROGSG__DEFINE_ATTEND                                                                 \
    PROGSG__TARGET static void PROGSG__V(attend)(float *out, const float *query,              \
                                                 const progsg__attention *attention) {        \
        const progsg__attention a = *attention;                                               \
        const size_t size = a.width / a.heads;                                                \
        for (size_t head = 0; head < a.heads; head++) {                                       \
            PROGSG__VEC share = PROGSG__V(weigh)(query, &a, head, size);                      \
            for (size_t i = head * size; i < (head + 1) * size; i += PROGSG__TILE) {          \
                PROGSG__VEC sum[PROGSG__TILE];                                                \
                PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(splat)(0.0f));                        \
                for (size_t s = 0; s < a.count; s++) {                                        \
                    const float *values = a.sources[s] + (a.width + i) * PROGSG__LANES;       \
                    PROGSG__VEC weight = PROGSG__AT(a.scores, s);                             \
                    PROGSG__EACH_OF_TILE(                                                     \
                        sum[t] = PROGSG__V(madd)(weight, PROGSG__AT(values, t), sum[t]));     \
                }                                                                             \
                PROGSG__EACH_OF_TILE(PROGSG__PUT(out, i + t, PROGSG__V(mul)(sum[t], share))); \
            }                                                                                 \
        }                                                                                     \
    }

#define PROGSG__DEFINE_TABLE(table, name, product8)             \
    static const progsg__kernels table = {name,                 \
                                          PROGSG__LANES,        \
                                          PROGSG__V(normalise), \
                                          PROGSG__V(quantise),  \
                                          PROGSG__V(product),   \
                                          product8,             \
                                          PROGSG__V(attend),    \
                                          PROGSG__V(soften),    \
                                          PROGSG__V(exponentiate)}

#define PROGSG__DEFINE_KERNELS(name)                                                         \
    PROGSG__DEFINE_EXP PROGSG__DEFINE_SOFTEN PROGSG__DEFINE_MOMENTS PROGSG__DEFINE_NORMALISE \
        PROGSG__DEFINE_QUANTISE PROGSG__DEFINE_FINISH PROGSG__DEFINE_PRODUCT                 \
        PROGSG__DEFINE_PRODUCT8(PROGSG__V(product8), PROGSG__V(tile))                        \
            PROGSG__DEFINE_WEIGH PROGSG__DEFINE_ATTEND                                       \
            PROGSG__DEFINE_TABLE(PROGSG__V(kernels), name, PROGSG__V(product8))

#define PROGSG__ISA portable
#define PROGSG__LANES 1
#define PROGSG__TARGET
PROGSG__DEFINE_KERNELS("portable");
#undef PROGSG__ISA
#undef PROGSG__LANES
#undef PROGSG__TARGET

#ifdef PROGSG__NEON
#define PROGSG__ISA neon
#define PROGSG__LANES 4
#define PROGSG__TARGET
PROGSG__DEFINE_KERNELS("NEON");
#undef PROGSG__ISA
#undef PROGSG__LANES
#undef PROGSG__TARGET
#endif

#ifdef PROGSG__AVX2
#define PROGSG__ISA avx2
#define PROGSG__LANES 8
#define PROGSG__TARGET PROGSG__AVX2
PROGSG__DEFINE_KERNELS("AVX2");
#ifdef PROGSG__VNNI
#undef PROGSG__TARGET
#define PROGSG__TARGET PROGSG__VNNI
PROGSG__DEFINE_PRODUCT8(progsg__product8_vnni, progsg__tile_vnni)
PROGSG__DEFINE_TABLE(progsg__kernels_vnni, "AVX-VNNI", progsg__product8_vnni);
#endif
#undef PROGSG__ISA
#undef PROGSG__LANES
#undef PROGSG__TARGET
#endif

#ifdef PROGSG__AVX512
#define PROGSG__ISA avx512
#define PROGSG__LANES 16
#define PROGSG__TARGET PROGSG__AVX512
PROGSG__DEFINE_KERNELS("AVX-512 VNNI");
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
