/* The network's loop nests, but for attention: each is written once, as a macro that kernels.h
 * expands for every instruction set.
 *
 * They work on arrays of vectors: x[channel * lanes + lane]. Lanes never mix, so an item's result
 * does not depend on its neighbours, and every sum, maximum and scale is an ordinary vertical
 * operation. Weights are broadcast, so their layout does not depend on the lanes. Integer sums are
 * the same at every level; floats differ in their last bits. */
#ifndef PROGSG__NESTS_H
#define PROGSG__NESTS_H

#include "x86.h"

#define PROGSG__NORM_EPSILON 1e-5f

/* An affine map. Its rows are a multiple of PROGSG__TILE, and its int8 columns of 16. */
typedef struct progsg__matrix {
    size_t rows, columns;
    const float *bias;
    const float *weights; /* NULL when they are int8 */
    const int8_t *bytes;
    const float *scales;      /* one a row */
    const int32_t *totals;    /* as a tile wants them */
    const int32_t *strips;    /* NULL unless the build has AVX2 and every row is mild */
    const int8_t *transposed; /* the bytes, column by column, where add_rectified wants them */
} progsg__matrix;

/* What a product does with its result. */
typedef enum progsg__ending { PROGSG__SET, PROGSG__RECTIFY, PROGSG__ACCUMULATE } progsg__ending;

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

/* Normalising only moves the zero and changes the scale, so two passes do it all: one finds the
 * mean and the range, and one rounds and finds the deviation. */
#define PROGSG__DEFINE_QUANTISE                                                                    \
    PROGSG__TARGET PROGSG__INLINE PROGSG__VEC PROGSG__V(quantise_as)(                              \
        void *quads, const float *x, size_t count, int normalised) {                               \
        PROGSG__VEC zero = PROGSG__V(splat)(0.0f), squares = zero, low = PROGSG__AT(x, 0),         \
                    high = low;                                                                    \
        PROGSG__VEC share = PROGSG__V(splat)(1 / (float)count), a[4];                              \
        for (size_t i = 0; i < count; i += 4) {                                                    \
            PROGSG__EACH_OF_FOUR(a[t] = PROGSG__AT(x, i + t));                                     \
            low = PROGSG__V(min)(low, PROGSG__JOIN(min, a[0], a[1], a[2], a[3]));                  \
            high = PROGSG__V(max)(high, PROGSG__JOIN(max, a[0], a[1], a[2], a[3]));                \
            if (normalised)                                                                        \
                zero = PROGSG__V(add)(zero, PROGSG__JOIN(add, a[0], a[1], a[2], a[3]));            \
        }                                                                                          \
        zero = PROGSG__V(mul)(zero, share);                                                        \
        PROGSG__VEC reach = PROGSG__V(max)(PROGSG__V(sub)(high, zero), PROGSG__V(sub)(zero, low)); \
        reach = PROGSG__V(max)(reach, PROGSG__V(splat)(1e-10f));                                   \
        PROGSG__VEC gain = PROGSG__V(div)(PROGSG__V(splat)(127.0f), reach);                        \
        for (size_t i = 0; i < count; i += 4) {                                                    \
            PROGSG__EACH_OF_FOUR(a[t] = PROGSG__AT(x, i + t));                                     \
            if (normalised) {                                                                      \
                PROGSG__EACH_OF_FOUR(a[t] = PROGSG__V(sub)(a[t], zero));                           \
                PROGSG__VEC more = PROGSG__V(madd)(a[1], a[1], PROGSG__V(mul)(a[0], a[0]));        \
                more = PROGSG__V(madd)(a[3], a[3], PROGSG__V(madd)(a[2], a[2], more));             \
                squares = PROGSG__V(add)(squares, more);                                           \
            }                                                                                      \
            PROGSG__EACH_OF_FOUR(a[t] = PROGSG__V(mul)(a[t], gain));                               \
            PROGSG__V(narrow)(quads, i, count, a[0], a[1], a[2], a[3]);                            \
        }                                                                                          \
        squares = PROGSG__V(madd)(squares, share, PROGSG__V(splat)(PROGSG__NORM_EPSILON));         \
        return normalised ? PROGSG__V(div)(reach, PROGSG__V(sqrt)(squares)) : reach;               \
    }                                                                                              \
    PROGSG__TARGET static void PROGSG__V(quantise)(void *quads, float *scale, const float *x,      \
                                                   size_t count, int normalised) {                 \
        PROGSG__VEC reach = normalised ? PROGSG__V(quantise_as)(quads, x, count, 1)                \
                                       : PROGSG__V(quantise_as)(quads, x, count, 0);               \
        PROGSG__PUT(scale, 0, PROGSG__V(mul)(reach, PROGSG__V(splat)(1.0f / 127)));                \
    }

/* `each` repeats a statement for the four or eight vectors of sum. */
#define PROGSG__FINISH(each, out, sum, ending)                                 \
    do {                                                                       \
        if ((ending) == PROGSG__RECTIFY)                                       \
            each((sum)[t] = PROGSG__V(max)((sum)[t], PROGSG__V(splat)(0.0f))); \
        else if ((ending) == PROGSG__ACCUMULATE)                               \
            each((sum)[t] = PROGSG__V(add)((sum)[t], PROGSG__AT(out, t)));     \
        each(PROGSG__PUT(out, t, (sum)[t]));                                   \
    } while (0)

/* Adds to sum[t] the count vectors x, each times weights[t * down + its index * across]. */
#define PROGSG__DEFINE_ACCUMULATE                                                            \
    PROGSG__TARGET PROGSG__INLINE void PROGSG__V(accumulate)(                                \
        PROGSG__VEC * sum, const float *weights, size_t down, size_t across, const float *x, \
        size_t count) {                                                                      \
        for (size_t k = 0; k < count; k++, weights += across) {                              \
            PROGSG__VEC a = PROGSG__AT(x, k);                                                \
            PROGSG__EACH_OF_TILE(                                                            \
                sum[t] = PROGSG__V(madd)(PROGSG__V(splat)(weights[t * down]), a, sum[t]));   \
        }                                                                                    \
    }

#define PROGSG__DEFINE_PRODUCT                                                                   \
    PROGSG__TARGET static void PROGSG__V(product)(float *out, const progsg__matrix *matrix,      \
                                                  const float *x, progsg__ending ending) {       \
        const progsg__matrix m = *matrix;                                                        \
        for (size_t row = 0; row < m.rows; row += PROGSG__TILE) {                                \
            PROGSG__VEC sum[PROGSG__TILE];                                                       \
            PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(splat)(m.bias[row + t]));                    \
            PROGSG__V(accumulate)(sum, m.weights + row * m.columns, m.columns, 1, x, m.columns); \
            PROGSG__FINISH(PROGSG__EACH_OF_TILE, out + row * PROGSG__LANES, sum, ending);        \
        }                                                                                        \
    }

/* Leaving out a term that is zero changes no sum, so lanes stay independent. */
#define PROGSG__DEFINE_SPARSE_PRODUCT                                                              \
    PROGSG__TARGET static void PROGSG__V(sparse_product)(float *out, const progsg__matrix *matrix, \
                                                         const float *x, progsg__ending ending,    \
                                                         uint32_t *live) {                         \
        const progsg__matrix m = *matrix;                                                          \
        size_t count = 0;                                                                          \
        for (uint32_t k = 0; k < m.columns; k++) {                                                 \
            live[count] = k;                                                                       \
            count += (size_t)PROGSG__V(any)(PROGSG__AT(x, (size_t)k));                             \
        }                                                                                          \
        for (size_t row = 0; row < m.rows; row += PROGSG__TILE) {                                  \
            PROGSG__VEC sum[PROGSG__TILE];                                                         \
            const float *weights = m.weights + row * m.columns;                                    \
            PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(splat)(m.bias[row + t]));                      \
            for (size_t i = 0; i < count; i++) {                                                   \
                size_t k = live[i];                                                                \
                PROGSG__V(accumulate)(sum, weights + k, m.columns, 1, x + k * PROGSG__LANES, 1);   \
            }                                                                                      \
            PROGSG__FINISH(PROGSG__EACH_OF_TILE, out + row * PROGSG__LANES, sum, ending);          \
        }                                                                                          \
    }

/* The statement `tile` fills sum with `height` rows of m, from `row` on, for each of one or two
 * items. */
#define PROGSG__DEFINE_PRODUCT8_BY(name, items, height, each, tile)                          \
    PROGSG__TARGET static void name(float *out, size_t stride, const progsg__matrix *matrix, \
                                    const void *quads, const float *scales,                  \
                                    progsg__ending ending) {                                 \
        const progsg__matrix m = *matrix;                                                    \
        for (size_t row = 0; row < m.rows; row += (height), out += (height)*PROGSG__LANES) { \
            PROGSG__VEC sum[(items) * (height)], *more = sum + ((items)-1) * (height);       \
            tile;                                                                            \
            const PROGSG__VEC first = PROGSG__AT(scales, 0);                                 \
            each(sum[t] = PROGSG__RESCALE(sum[t], first));                                   \
            PROGSG__FINISH(each, out, sum, ending);                                          \
            if ((items) == 1) continue;                                                      \
            const PROGSG__VEC second = PROGSG__AT(scales, 1);                                \
            each(more[t] = PROGSG__RESCALE(more[t], second));                                \
            PROGSG__FINISH(each, out + stride, more, ending);                                \
        }                                                                                    \
    }
#define PROGSG__TILE_OPERANDS sum, quads, m.bytes + row *m.columns, m.columns, m.totals + row
#define PROGSG__DEFINE_PRODUCT8(name, items, tile) \
    PROGSG__DEFINE_PRODUCT8_BY(name, items, PROGSG__TILE, PROGSG__EACH_OF_TILE, tile)
#define PROGSG__RESCALE(a, step)                                   \
    PROGSG__V(madd)                                                \
    (PROGSG__V(mul)(a, PROGSG__V(splat)(m.scales[row + t])), step, \
     PROGSG__V(splat)(m.bias[row + t]))

/* Rows and vectors change places four channels at a time, within each quarter. */
#define PROGSG__DEFINE_TRANSPOSE                                                                 \
    PROGSG__TARGET PROGSG__INLINE void PROGSG__V(transpose)(PROGSG__VEC * four) {                \
        PROGSG__VEC a = PROGSG__V(low)(four[0], four[2]), b = PROGSG__V(high)(four[0], four[2]); \
        PROGSG__VEC c = PROGSG__V(low)(four[1], four[3]), d = PROGSG__V(high)(four[1], four[3]); \
        four[0] = PROGSG__V(low)(a, c), four[1] = PROGSG__V(high)(a, c);                         \
        four[2] = PROGSG__V(low)(b, d), four[3] = PROGSG__V(high)(b, d);                         \
    }                                                                                            \
    PROGSG__TARGET static void PROGSG__V(enter)(float *x, const float *rows, size_t width) {     \
        for (size_t i = 0; i + 4 <= width; i += 4) {                                             \
            PROGSG__VEC four[4];                                                                 \
            PROGSG__EACH_OF_FOUR(four[t] = PROGSG__V(gather)(rows + t * width + i, 4 * width));  \
            PROGSG__V(transpose)(four);                                                          \
            PROGSG__EACH_OF_FOUR(PROGSG__PUT(x, i + t, four[t]));                                \
        }                                                                                        \
    }                                                                                            \
    PROGSG__TARGET static void PROGSG__V(leave)(float *rows, const float *x, size_t width) {     \
        for (size_t i = 0; i + 4 <= width; i += 4) {                                             \
            PROGSG__VEC four[4];                                                                 \
            PROGSG__EACH_OF_FOUR(four[t] = PROGSG__AT(x, i + t));                                \
            PROGSG__V(transpose)(four);                                                          \
            PROGSG__EACH_OF_FOUR(PROGSG__V(scatter)(rows + t * width + i, 4 * width, four[t]));  \
        }                                                                                        \
    }

#endif
