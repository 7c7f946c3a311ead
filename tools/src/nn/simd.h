/* The primitives of each instruction set: here the portable ones and NEON's, and the rest in x86.h.
 *
 * A vector holds one number for each of `lanes` independent items, such as designs. *Quads* hold
 * such vectors rounded to integers in [-127, 127], in a layout that is the set's own and takes at
 * most two bytes for each. Operands need no alignment. Each set has:
 *
 *     splat load store add sub mul div min max sqrt   as named
 *     madd(a, b, c)               a * b + c
 *     round(a), power(n)          the nearest whole number, and 2 to one; both for |a| < 127
 *     narrow(quads, i, count, a, b, c, d)
 *                                 rounds four vectors into places i to i + 3 of count
 *     tile(sums, quads, weights, columns, totals)
 *                                 the exact products of 8 rows of int8 weights with the quads;
 *                                 totals has -128 times the sum of each row. AVX2 has a faster
 *                                 one too, for the weights that strips.h describes.
 *
 * Only these mix lanes. A *quarter* is four lanes.
 *
 *     total(a), any(a)            the sum of all lanes, and whether one is not zero
 *     gather(at, step), scatter(at, step, a)
 *                                 load and store quarters that lie step floats apart
 *     low(a, b), high(a, b)       in each quarter, a0 b0 a1 b1 and a2 b2 a3 b3 */
#ifndef PROGSG__SIMD_H
#define PROGSG__SIMD_H

#include "../base/arena.h"

#include <math.h>

/* MinGW stays portable, because GCC can misalign its spills of wide registers. */
#if defined(PROGSG_NO_SIMD) || defined(__TINYC__)
#elif defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
#include <cpuid.h>
#include <immintrin.h>
#define PROGSG__AVX2 __attribute__((target("avx2,fma")))
#if __GNUC__ >= 11 || (defined(__clang__) && __clang_major__ >= 14)
#define PROGSG__VNNI __attribute__((target("avx2,fma,avxvnni")))
#define PROGSG__AVX512 __attribute__((target("avx2,fma,avx512f,avx512bw,avx512vnni")))
#endif
#elif defined(_M_X64) && defined(_MSC_VER) && !defined(__clang__)
#include <immintrin.h>
#include <intrin.h>
#define PROGSG__AVX2
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(__AARCH64EB__)
#include <arm_neon.h>
#define PROGSG__NEON
#endif

#ifdef __GNUC__
#define PROGSG__INLINE static inline __attribute__((always_inline, unused))
#else
#define PROGSG__INLINE static inline
#endif

/* From the slowest to the fastest. */
typedef enum progsg__level {
    PROGSG__LEVEL_PORTABLE,
    PROGSG__LEVEL_NEON,
    PROGSG__LEVEL_AVX2,
    PROGSG__LEVEL_VNNI,
    PROGSG__LEVEL_AVX512,
    PROGSG__LEVELS
} progsg__level;

enum { PROGSG__TILE = 8, PROGSG__MAX_LANES = 16 };

#define PROGSG__QUAD_BYTES(count, lanes) (2 * (count) * (lanes))

/* Repeats a statement for each row of a tile, with a constant `t`, so that compilers keep an array
 * indexed by t in registers at any optimisation level. */
#define PROGSG__TILE_ROW(row, statement) \
    do {                                 \
        enum { t = row };                \
        statement;                       \
    } while (0)
#define PROGSG__EACH_OF_FOUR(statement) \
    do {                                \
        PROGSG__TILE_ROW(0, statement); \
        PROGSG__TILE_ROW(1, statement); \
        PROGSG__TILE_ROW(2, statement); \
        PROGSG__TILE_ROW(3, statement); \
    } while (0)
#define PROGSG__EACH_OF_TILE(statement) \
    do {                                \
        PROGSG__TILE_ROW(0, statement); \
        PROGSG__TILE_ROW(1, statement); \
        PROGSG__TILE_ROW(2, statement); \
        PROGSG__TILE_ROW(3, statement); \
        PROGSG__TILE_ROW(4, statement); \
        PROGSG__TILE_ROW(5, statement); \
        PROGSG__TILE_ROW(6, statement); \
        PROGSG__TILE_ROW(7, statement); \
    } while (0)

PROGSG__INLINE int32_t progsg__four_bytes(const int8_t *bytes) {
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* ---- Portable: four lanes, in forms that plain -O2 vectorises. This is the specification. ---- */

/* GCC and Clang lower their own vectors to whatever the target has. */
#if defined(__GNUC__) && !defined(__TINYC__)
typedef float progsg__four_floats __attribute__((vector_size(16), aligned(4)));
#define PROGSG__OPERATOR(name, op)                                                                \
    PROGSG__INLINE progsg__vector_portable progsg__##name##_portable(progsg__vector_portable a,   \
                                                                     progsg__vector_portable b) { \
        a.at = a.at op b.at;                                                                      \
        return a;                                                                                 \
    }
#else
typedef float progsg__four_floats[4];
#define PROGSG__OPERATOR(name, op) PROGSG__BINARY(name, a.at[t] op b.at[t])
#endif

typedef struct progsg__vector_portable {
    progsg__four_floats at;
} progsg__vector_portable;

/* Defines a primitive by the value of lane `t`. */
#define PROGSG__BY_LANE(name, parameters, value)                                  \
    PROGSG__INLINE progsg__vector_portable progsg__##name##_portable parameters { \
        float a0, a1, a2, a3;                                                     \
        PROGSG__TILE_ROW(0, a0 = (value));                                        \
        PROGSG__TILE_ROW(1, a1 = (value));                                        \
        PROGSG__TILE_ROW(2, a2 = (value));                                        \
        PROGSG__TILE_ROW(3, a3 = (value));                                        \
        progsg__vector_portable out = {{a0, a1, a2, a3}};                         \
        return out;                                                               \
    }
#define PROGSG__UNARY(name, value) PROGSG__BY_LANE(name, (progsg__vector_portable a), value)
#define PROGSG__BINARY(name, value) \
    PROGSG__BY_LANE(name, (progsg__vector_portable a, progsg__vector_portable b), value)

PROGSG__INLINE float progsg__two_to(float n) {
    uint32_t bits = (uint32_t)((int)n + 127) << 23;
    memcpy(&n, &bits, sizeof n);
    return n;
}

PROGSG__BY_LANE(splat, (float a), a)
PROGSG__BY_LANE(real, (const int32_t *at), (float)at[t])
PROGSG__BY_LANE(load, (const float *at), at[t])
PROGSG__OPERATOR(add, +)
PROGSG__OPERATOR(sub, -)
PROGSG__OPERATOR(mul, *)
PROGSG__OPERATOR(div, /)
PROGSG__BINARY(min, a.at[t] < b.at[t] ? a.at[t] : b.at[t])
PROGSG__BINARY(max, a.at[t] > b.at[t] ? a.at[t] : b.at[t])
PROGSG__BINARY(low, (t % 2 ? b : a).at[t / 2])
PROGSG__BINARY(high, (t % 2 ? b : a).at[2 + t / 2])
PROGSG__UNARY(sqrt, sqrtf(a.at[t]))
PROGSG__UNARY(round, (float)((int)(a.at[t] + 128.5f) - 128))
PROGSG__UNARY(power, progsg__two_to(a.at[t]))
#define progsg__madd_portable(a, b, c) progsg__add_portable(progsg__mul_portable(a, b), c)
#define progsg__gather_portable(at, step) progsg__load_portable(at)
#define progsg__scatter_portable(at, step, a) progsg__store_portable(at, a)

PROGSG__INLINE void progsg__store_portable(float *at, progsg__vector_portable a) {
    memcpy(at, &a, sizeof a);
}

PROGSG__INLINE float progsg__total_portable(progsg__vector_portable a) {
    return (a.at[0] + a.at[2]) + (a.at[1] + a.at[3]);
}

PROGSG__INLINE int progsg__any_portable(progsg__vector_portable a) {
    return a.at[0] != 0 || a.at[1] != 0 || a.at[2] != 0 || a.at[3] != 0;
}

/* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
PROGSG__INLINE int16_t progsg__nearest_short(float a) {
    float shifted = a + 12582912.0f;
    int32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (int16_t)(bits - 0x4B400000);
}

/* Each lane has a row of int16, since compilers know a dot product when they see one. */
PROGSG__INLINE void progsg__narrow_portable(void *quads, size_t i, size_t count,
                                            progsg__vector_portable a, progsg__vector_portable b,
                                            progsg__vector_portable c, progsg__vector_portable d) {
    float rows[4][4];
    progsg__store_portable(rows[0], a);
    progsg__store_portable(rows[1], b);
    progsg__store_portable(rows[2], c);
    progsg__store_portable(rows[3], d);
    for (size_t lane = 0; lane < 4; lane++)
        for (size_t k = 0; k < 4; k++)
            ((int16_t *)quads)[lane * count + i + k] = progsg__nearest_short(rows[k][lane]);
}

PROGSG__INLINE void progsg__dots_portable(int32_t *sums, const int16_t *x, size_t columns,
                                          const int8_t *weights, int count) {
    int32_t a = 0, b = 0, c = 0, d = 0;
    const int16_t *y = x + columns, *z = y + columns, *w = z + columns;
    for (int k = 0; k < count; k++) {
        int16_t weight = (int16_t)weights[k];
        a += weight * x[k], b += weight * y[k], c += weight * z[k], d += weight * w[k];
    }
    sums[0] += a, sums[1] += b, sums[2] += c, sums[3] += d;
}

/* columns is a multiple of 16, and plain -O2 vectorises only a loop of fixed length. */
PROGSG__INLINE void progsg__tile_portable(progsg__vector_portable *sums, const void *quads,
                                          const int8_t *weights, size_t columns,
                                          const int32_t *totals) {
    const int16_t *x = (const int16_t *)quads;
    (void)totals;
    for (size_t row = 0; row < PROGSG__TILE; row++, weights += columns) {
        int32_t sum[4] = {0};
        size_t k = 0;
        for (; k + 64 <= columns; k += 64)
            progsg__dots_portable(sum, x + k, columns, weights + k, 64);
        for (; k < columns; k += 16) progsg__dots_portable(sum, x + k, columns, weights + k, 16);
        sums[row] = progsg__real_portable(sum);
    }
}

/* ---- NEON: four lanes. As on x86, quads have four channels of each lane side by side. ---- */

#ifdef PROGSG__NEON
typedef float32x4_t progsg__vector_neon;
#define progsg__splat_neon vdupq_n_f32
#define progsg__load_neon vld1q_f32
#define progsg__store_neon vst1q_f32
#define progsg__add_neon vaddq_f32
#define progsg__sub_neon vsubq_f32
#define progsg__mul_neon vmulq_f32
#define progsg__div_neon vdivq_f32
#define progsg__min_neon vminq_f32
#define progsg__max_neon vmaxq_f32
#define progsg__madd_neon(a, b, c) vfmaq_f32(c, a, b)
#define progsg__sqrt_neon vsqrtq_f32
#define progsg__round_neon vrndnq_f32
#define progsg__total_neon vaddvq_f32
#define progsg__any_neon(a) (vmaxvq_f32(vabsq_f32(a)) > 0)
#define progsg__gather_neon(at, step) vld1q_f32(at)
#define progsg__scatter_neon(at, step, a) vst1q_f32(at, a)
#define progsg__low_neon vzip1q_f32
#define progsg__high_neon vzip2q_f32

PROGSG__INLINE float32x4_t progsg__power_neon(float32x4_t n) {
    return vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(vcvtq_s32_f32(n), vdupq_n_s32(127)), 23));
}

PROGSG__INLINE void progsg__narrow_neon(void *quads, size_t i, size_t count, float32x4_t a,
                                        float32x4_t b, float32x4_t c, float32x4_t d) {
    int32x4_t low = vsliq_n_s32(vcvtnq_s32_f32(a), vcvtnq_s32_f32(b), 8);
    int32x4_t high = vsliq_n_s32(vcvtnq_s32_f32(c), vcvtnq_s32_f32(d), 8);
    (void)count;
    vst1q_s8((int8_t *)quads + 4 * i, vreinterpretq_s8_s32(vsliq_n_s32(low, high, 16)));
}

/* Two products total at most 32258, so they fit int16. */
PROGSG__INLINE int32x4_t progsg__dot_neon(int32x4_t sum, int8x16_t quad, const int8_t *weights) {
    int8x16_t four = vreinterpretq_s8_s32(vdupq_n_s32(progsg__four_bytes(weights)));
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sum, quad, four);
#else
    int16x8_t low = vmull_s8(vget_low_s8(quad), vget_low_s8(four));
    return vpadalq_s16(sum, vpaddq_s16(low, vmull_high_s8(quad, four)));
#endif
}

PROGSG__INLINE void progsg__tile_neon(float32x4_t *sums, const void *quads, const int8_t *weights,
                                      size_t columns, const int32_t *totals) {
    int32x4_t sum[PROGSG__TILE];
    (void)totals;
    PROGSG__EACH_OF_TILE(sum[t] = vdupq_n_s32(0));
    for (size_t k = 0; k < columns; k += 4) {
        int8x16_t quad = vld1q_s8((const int8_t *)quads + 4 * k);
        PROGSG__EACH_OF_TILE(sum[t] = progsg__dot_neon(sum[t], quad, weights + t * columns + k));
    }
    PROGSG__EACH_OF_TILE(sums[t] = vcvtq_f32_s32(sum[t]));
}
#endif

#endif
