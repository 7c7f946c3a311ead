/* The primitives of each instruction set, and which sets this CPU runs.
 *
 * A vector holds one number for each of `lanes` independent items, such as designs, and no
 * primitive mixes lanes. A quad holds four int8 for each lane, in [-127, 127], and is as large as
 * a vector. Operands need no alignment. Each set has:
 *
 *     splat load store add sub mul div min max sqrt   as named
 *     madd(a, b, c)               a * b + c
 *     round(a), power(n)          the nearest whole number, and 2 to one; both for |a| < 127
 *     narrow(quad, a, b, c, d)    rounds four vectors into a quad
 *     tile(sums, quads, weights, columns, totals)
 *                                 the exact products of 8 rows of int8 weights with the quads;
 *                                 totals has -128 times the sum of each row */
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

/* Repeats a statement for each row of a tile, with a constant `t`, so that compilers keep an array
 * indexed by t in registers at any optimisation level. */
#define PROGSG__TILE_ROW(row, statement) \
    do {                                 \
        enum { t = row };                \
        statement;                       \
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

/* ---- Portable: one lane. This is the specification. ---- */

typedef float progsg__vector_portable;
#define progsg__splat_portable(a) (a)
#define progsg__load_portable(at) (*(at))
#define progsg__store_portable(at, a) (*(at) = (a))
#define progsg__add_portable(a, b) ((a) + (b))
#define progsg__sub_portable(a, b) ((a) - (b))
#define progsg__mul_portable(a, b) ((a) * (b))
#define progsg__div_portable(a, b) ((a) / (b))
#define progsg__madd_portable(a, b, c) ((a) * (b) + (c))
#define progsg__sqrt_portable sqrtf
#define progsg__round_portable(a) (float)((int)((a) + 128.5f) - 128)

PROGSG__INLINE float progsg__min_portable(float a, float b) {
    return a < b ? a : b;
}

PROGSG__INLINE float progsg__max_portable(float a, float b) {
    return a > b ? a : b;
}

PROGSG__INLINE float progsg__power_portable(float n) {
    uint32_t bits = (uint32_t)((int)n + 127) << 23;
    memcpy(&n, &bits, sizeof n);
    return n;
}

/* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
PROGSG__INLINE int8_t progsg__nearest_byte(float a) {
    float shifted = a + 12582912.0f;
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (int8_t)((int)((bits + 128) & 255) - 128);
}

PROGSG__INLINE void progsg__narrow_portable(int8_t *quad, float a, float b, float c, float d) {
    quad[0] = progsg__nearest_byte(a);
    quad[1] = progsg__nearest_byte(b);
    quad[2] = progsg__nearest_byte(c);
    quad[3] = progsg__nearest_byte(d);
}

/* columns is a multiple of 16, and plain -O2 vectorises only a loop of fixed length. */
PROGSG__INLINE void progsg__tile_portable(float *sums, const int8_t *quads, const int8_t *weights,
                                          size_t columns, const int32_t *totals) {
    (void)totals;
    for (size_t t = 0; t < PROGSG__TILE; t++, weights += columns) {
        int32_t sum = 0;
        for (size_t at = 0; at < columns; at += 16)
            for (size_t k = 0; k < 16; k++) sum += weights[at + k] * quads[at + k];
        sums[t] = (float)sum;
    }
}

/* ---- NEON: four lanes ---- */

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

PROGSG__INLINE float32x4_t progsg__power_neon(float32x4_t n) {
    return vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(vcvtq_s32_f32(n), vdupq_n_s32(127)), 23));
}

PROGSG__INLINE void progsg__narrow_neon(int8_t *quad, float32x4_t a, float32x4_t b, float32x4_t c,
                                        float32x4_t d) {
    int32x4_t low = vsliq_n_s32(vcvtnq_s32_f32(a), vcvtnq_s32_f32(b), 8);
    int32x4_t high = vsliq_n_s32(vcvtnq_s32_f32(c), vcvtnq_s32_f32(d), 8);
    vst1q_s8(quad, vreinterpretq_s8_s32(vsliq_n_s32(low, high, 16)));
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

PROGSG__INLINE void progsg__tile_neon(float32x4_t *sums, const int8_t *quads, const int8_t *weights,
                                      size_t columns, const int32_t *totals) {
    int32x4_t sum[PROGSG__TILE];
    (void)totals;
    PROGSG__EACH_OF_TILE(sum[t] = vdupq_n_s32(0));
    for (size_t k = 0; k < columns; k += 4) {
        int8x16_t quad = vld1q_s8(quads + 4 * k);
        PROGSG__EACH_OF_TILE(sum[t] = progsg__dot_neon(sum[t], quad, weights + t * columns + k));
    }
    PROGSG__EACH_OF_TILE(sums[t] = vcvtq_f32_s32(sum[t]));
}
#endif

/* ---- AVX2 with FMA: eight lanes ---- */

#ifdef PROGSG__AVX2
typedef __m256 progsg__vector_avx2;
#define progsg__splat_avx2 _mm256_set1_ps
#define progsg__load_avx2 _mm256_loadu_ps
#define progsg__store_avx2 _mm256_storeu_ps
#define progsg__add_avx2 _mm256_add_ps
#define progsg__sub_avx2 _mm256_sub_ps
#define progsg__mul_avx2 _mm256_mul_ps
#define progsg__div_avx2 _mm256_div_ps
#define progsg__min_avx2 _mm256_min_ps
#define progsg__max_avx2 _mm256_max_ps
#define progsg__madd_avx2 _mm256_fmadd_ps
#define progsg__sqrt_avx2 _mm256_sqrt_ps
#define progsg__round_avx2(a) _mm256_cvtepi32_ps(_mm256_cvtps_epi32(a))

PROGSG__AVX2 PROGSG__INLINE __m256 progsg__power_avx2(__m256 n) {
    __m256i exponent = _mm256_add_epi32(_mm256_cvtps_epi32(n), _mm256_set1_epi32(127));
    return _mm256_castsi256_ps(_mm256_slli_epi32(exponent, 23));
}

/* Packing leaves aaaa bbbb cccc dddd in each 16 bytes; this order makes it abcd four times. */
#define PROGSG__INTERLEAVE _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)

PROGSG__AVX2 PROGSG__INLINE void progsg__narrow_avx2(int8_t *quad, __m256 a, __m256 b, __m256 c,
                                                     __m256 d) {
    __m256i low = _mm256_packs_epi32(_mm256_cvtps_epi32(a), _mm256_cvtps_epi32(b));
    __m256i high = _mm256_packs_epi32(_mm256_cvtps_epi32(c), _mm256_cvtps_epi32(d));
    __m256i order = _mm256_broadcastsi128_si256(PROGSG__INTERLEAVE);
    _mm256_storeu_si256((__m256i *)quad, _mm256_shuffle_epi8(_mm256_packs_epi16(low, high), order));
}

/* The multiply wants one unsigned operand, so the quad's signs move to the weights. Two products
 * total at most 32258, so int16 cannot saturate. */
PROGSG__AVX2 PROGSG__INLINE __m256i progsg__dot_avx2(__m256i sum, __m256i quad,
                                                     const int8_t *weights) {
    __m256i four = _mm256_sign_epi8(_mm256_set1_epi32(progsg__four_bytes(weights)), quad);
    __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(quad), four);
    return _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

PROGSG__AVX2 PROGSG__INLINE void progsg__tile_avx2(__m256 *sums, const int8_t *quads,
                                                   const int8_t *weights, size_t columns,
                                                   const int32_t *totals) {
    __m256i sum[PROGSG__TILE];
    (void)totals;
    PROGSG__EACH_OF_TILE(sum[t] = _mm256_setzero_si256());
    for (size_t k = 0; k < columns; k += 4) {
        __m256i quad = _mm256_loadu_si256((const __m256i *)(quads + 8 * k));
        PROGSG__EACH_OF_TILE(sum[t] = progsg__dot_avx2(sum[t], quad, weights + t * columns + k));
    }
    PROGSG__EACH_OF_TILE(sums[t] = _mm256_cvtepi32_ps(sum[t]));
}
#endif

/* ---- AVX-VNNI: AVX2 with another tile. Quads gain 128, which the totals take off again. ---- */

#ifdef PROGSG__VNNI
/* With sums of the intrinsics' own type, GCC copies each one twice in every step. */
typedef int32_t progsg__sums_vnni __attribute__((vector_size(32)));

PROGSG__VNNI PROGSG__INLINE void progsg__tile_vnni(__m256 *sums, const int8_t *quads,
                                                   const int8_t *weights, size_t columns,
                                                   const int32_t *totals) {
    progsg__sums_vnni sum[PROGSG__TILE];
    PROGSG__EACH_OF_TILE(sum[t] = (progsg__sums_vnni)_mm256_set1_epi32(totals[t]));
    for (size_t k = 0; k < columns; k += 4) {
        __m256i quad = _mm256_loadu_si256((const __m256i *)(quads + 8 * k));
        quad = _mm256_xor_si256(quad, _mm256_set1_epi8(-128));
        PROGSG__EACH_OF_TILE(sum[t] = (progsg__sums_vnni)_mm256_dpbusd_avx_epi32(
                                 (__m256i)sum[t], quad,
                                 _mm256_set1_epi32(progsg__four_bytes(weights + t * columns + k))));
    }
    PROGSG__EACH_OF_TILE(sums[t] = _mm256_cvtepi32_ps((__m256i)sum[t]));
}
#endif

/* ---- AVX-512 with VNNI: sixteen lanes ---- */

#ifdef PROGSG__AVX512
/* Masked forms stand in for the plain ones that G++ 12 calls uninitialised, at no cost. */
#define PROGSG__ALL ((__mmask16)0xFFFF)
typedef __m512 progsg__vector_avx512;
#define progsg__splat_avx512 _mm512_set1_ps
#define progsg__load_avx512 _mm512_loadu_ps
#define progsg__store_avx512 _mm512_storeu_ps
#define progsg__add_avx512 _mm512_add_ps
#define progsg__sub_avx512 _mm512_sub_ps
#define progsg__mul_avx512 _mm512_mul_ps
#define progsg__div_avx512 _mm512_div_ps
#define progsg__min_avx512(a, b) _mm512_maskz_min_ps(PROGSG__ALL, a, b)
#define progsg__max_avx512(a, b) _mm512_maskz_max_ps(PROGSG__ALL, a, b)
#define progsg__madd_avx512 _mm512_fmadd_ps
#define progsg__sqrt_avx512(a) _mm512_maskz_sqrt_ps(PROGSG__ALL, a)
#define progsg__whole_avx512(a) _mm512_maskz_cvtps_epi32(PROGSG__ALL, a)
#define progsg__real_avx512(a) _mm512_maskz_cvtepi32_ps(PROGSG__ALL, a)
#define progsg__round_avx512(a) progsg__real_avx512(progsg__whole_avx512(a))
#define progsg__power_avx512(n) _mm512_maskz_scalef_ps(PROGSG__ALL, _mm512_set1_ps(1), n)

PROGSG__AVX512 PROGSG__INLINE void progsg__narrow_avx512(int8_t *quad, __m512 a, __m512 b, __m512 c,
                                                         __m512 d) {
    __m512i low = _mm512_packs_epi32(progsg__whole_avx512(a), progsg__whole_avx512(b));
    __m512i high = _mm512_packs_epi32(progsg__whole_avx512(c), progsg__whole_avx512(d));
    __m512i order = _mm512_maskz_broadcast_i32x4(PROGSG__ALL, PROGSG__INTERLEAVE);
    _mm512_storeu_si512(quad, _mm512_shuffle_epi8(_mm512_packs_epi16(low, high), order));
}

typedef int32_t progsg__sums_avx512 __attribute__((vector_size(64)));

PROGSG__AVX512 PROGSG__INLINE void progsg__tile_avx512(__m512 *sums, const int8_t *quads,
                                                       const int8_t *weights, size_t columns,
                                                       const int32_t *totals) {
    progsg__sums_avx512 sum[PROGSG__TILE];
    PROGSG__EACH_OF_TILE(sum[t] = (progsg__sums_avx512)_mm512_set1_epi32(totals[t]));
    for (size_t k = 0; k < columns; k += 4) {
        __m512i quad = _mm512_xor_si512(_mm512_loadu_si512(quads + 16 * k), _mm512_set1_epi8(-128));
        PROGSG__EACH_OF_TILE(sum[t] = (progsg__sums_avx512)_mm512_dpbusd_epi32(
                                 (__m512i)sum[t], quad,
                                 _mm512_set1_epi32(progsg__four_bytes(weights + t * columns + k))));
    }
    PROGSG__EACH_OF_TILE(sums[t] = progsg__real_avx512((__m512i)sum[t]));
}
#endif

/* ---- Detection ---- */

#ifdef PROGSG__AVX2
typedef struct progsg__cpu_leaf {
    unsigned a, b, c, d;
} progsg__cpu_leaf;

static progsg__cpu_leaf progsg__cpu_read(unsigned leaf, unsigned part) {
    progsg__cpu_leaf out;
#ifdef _MSC_VER
    __cpuidex((int *)&out, (int)leaf, (int)part);
#else
    __cpuid_count(leaf, part, out.a, out.b, out.c, out.d);
#endif
    return out;
}

/* Which registers the operating system saves. */
static unsigned progsg__cpu_saved_state(void) {
#ifdef _MSC_VER
    return (unsigned)_xgetbv(0);
#else
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#endif
}

#define PROGSG__HAS(word, bits) (((word) & (bits)) == (bits))

/* A mask with a bit for each level that the CPU and the operating system support. */
PROGSG__FN unsigned progsg__cpu_levels(void) {
    const unsigned fma_xsave_avx = 1u << 12 | 1u << 27 | 1u << 28, avx2 = 1u << 5, vnni = 1u << 4;
    const unsigned avx512_f_bw = 1u << 16 | 1u << 30, avx512_vnni = 1u << 11;
    const unsigned saves_ymm = 0x06, saves_zmm = 0xE6;
    unsigned levels = 1u << PROGSG__LEVEL_PORTABLE;
    if (progsg__cpu_read(0, 0).a < 7 || !PROGSG__HAS(progsg__cpu_read(1, 0).c, fma_xsave_avx))
        return levels;
    unsigned saved = progsg__cpu_saved_state();
    progsg__cpu_leaf more = progsg__cpu_read(7, 0);
    if (!PROGSG__HAS(saved, saves_ymm) || !PROGSG__HAS(more.b, avx2)) return levels;
    levels |= 1u << PROGSG__LEVEL_AVX2;
    if (more.a >= 1 && (progsg__cpu_read(7, 1).a & vnni)) levels |= 1u << PROGSG__LEVEL_VNNI;
    if (PROGSG__HAS(saved, saves_zmm) && PROGSG__HAS(more.b, avx512_f_bw) && (more.c & avx512_vnni))
        levels |= 1u << PROGSG__LEVEL_AVX512;
    return levels;
}
#else
PROGSG__FN unsigned progsg__cpu_levels(void) {
    return 1u << PROGSG__LEVEL_PORTABLE | 1u << PROGSG__LEVEL_NEON;
}
#endif

#endif
