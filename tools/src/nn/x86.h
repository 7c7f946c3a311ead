/* The primitives that simd.h describes, for x86-64, and which instruction sets this CPU runs. */
#ifndef PROGSG__X86_H
#define PROGSG__X86_H

#include "simd.h"
#include "strips.h"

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
#define progsg__any_avx2(a) \
    (_mm256_movemask_ps(_mm256_cmp_ps(a, _mm256_setzero_ps(), _CMP_NEQ_UQ)) != 0)
#define progsg__low_avx2 _mm256_unpacklo_ps
#define progsg__high_avx2 _mm256_unpackhi_ps

PROGSG__AVX2 PROGSG__INLINE float progsg__total_avx2(__m256 a) {
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

PROGSG__AVX2 PROGSG__INLINE __m256 progsg__gather_avx2(const float *at, size_t step) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(at)), _mm_loadu_ps(at + step),
                                1);
}

PROGSG__AVX2 PROGSG__INLINE void progsg__scatter_avx2(float *at, size_t step, __m256 a) {
    _mm_storeu_ps(at, _mm256_castps256_ps128(a));
    _mm_storeu_ps(at + step, _mm256_extractf128_ps(a, 1));
}

PROGSG__AVX2 PROGSG__INLINE __m256 progsg__power_avx2(__m256 n) {
    __m256i exponent = _mm256_add_epi32(_mm256_cvtps_epi32(n), _mm256_set1_epi32(127));
    return _mm256_castsi256_ps(_mm256_slli_epi32(exponent, 23));
}

/* Packing leaves aaaa bbbb cccc dddd in each 16 bytes; this order makes it abcd four times. */
#define PROGSG__INTERLEAVE _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)

PROGSG__AVX2 PROGSG__INLINE __m256i progsg__quad_avx2(__m256 a, __m256 b, __m256 c, __m256 d) {
    __m256i low = _mm256_packs_epi32(_mm256_cvtps_epi32(a), _mm256_cvtps_epi32(b));
    __m256i high = _mm256_packs_epi32(_mm256_cvtps_epi32(c), _mm256_cvtps_epi32(d));
    __m256i order = _mm256_broadcastsi128_si256(PROGSG__INTERLEAVE);
    return _mm256_shuffle_epi8(_mm256_packs_epi16(low, high), order);
}

/* On x86, quads are stored with 128 added, as the multiplies want one unsigned operand. */
PROGSG__AVX2 PROGSG__INLINE void progsg__narrow_avx2(void *quads, size_t i, size_t count, __m256 a,
                                                     __m256 b, __m256 c, __m256 d) {
    __m256i quad = _mm256_xor_si256(progsg__quad_avx2(a, b, c, d), _mm256_set1_epi8(-128));
    (void)count;
    _mm256_storeu_si256((__m256i *)quads + i / 4, quad);
}

#define PROGSG__QUAD_AT(quads, i) _mm256_loadu_si256((const __m256i *)(quads) + (i) / 4)

/* With sums of the intrinsics' own type, GCC copies each one twice in every step. */
#ifdef __GNUC__
typedef int32_t progsg__sums_avx2 __attribute__((vector_size(32)));
#define PROGSG__AS(type, a) ((type)(a))
#else
typedef __m256i progsg__sums_avx2;
#define PROGSG__AS(type, a) (a)
#endif

PROGSG__AVX2 PROGSG__INLINE progsg__sums_avx2 progsg__widen_avx2(progsg__sums_avx2 sum,
                                                                 __m256i halves) {
    __m256i whole = _mm256_madd_epi16(halves, _mm256_set1_epi16(1));
    return PROGSG__AS(progsg__sums_avx2, _mm256_add_epi32(PROGSG__AS(__m256i, sum), whole));
}

/* For any weights: the quad's signs move to them. Two products total at most 32258, so int16 cannot
 * saturate. */
PROGSG__AVX2 PROGSG__INLINE progsg__sums_avx2 progsg__dot_avx2(progsg__sums_avx2 sum, __m256i quad,
                                                               __m256i magnitudes,
                                                               const int8_t *weights) {
    __m256i four = _mm256_sign_epi8(_mm256_set1_epi32(progsg__four_bytes(weights)), quad);
    return progsg__widen_avx2(sum, _mm256_maddubs_epi16(magnitudes, four));
}

PROGSG__AVX2 PROGSG__INLINE void progsg__tile_avx2(__m256 *sums, const void *quads,
                                                   const int8_t *weights, size_t columns,
                                                   const int32_t *totals) {
    progsg__sums_avx2 sum[PROGSG__TILE];
    (void)totals;
    PROGSG__EACH_OF_TILE(sum[t] = PROGSG__AS(progsg__sums_avx2, _mm256_setzero_si256()));
    for (size_t k = 0; k < columns; k += 4) {
        __m256i quad = _mm256_xor_si256(PROGSG__QUAD_AT(quads, k), _mm256_set1_epi8(-128));
        __m256i magnitudes = _mm256_abs_epi8(quad);
        PROGSG__EACH_OF_TILE(
            sum[t] = progsg__dot_avx2(sum[t], quad, magnitudes, weights + t * columns + k));
    }
    PROGSG__EACH_OF_TILE(sums[t] = _mm256_cvtepi32_ps(PROGSG__AS(__m256i, sum[t])));
}

/* Keeps a compiler from regrouping sums, for which it would run out of registers. */
#ifdef __GNUC__
#define PROGSG__PIN(a) __asm__("" : "+x"(a))
#else
#define PROGSG__PIN(a) (void)0
#endif

/* Adds a quad's products with four rows to their int16 sums: a for one item, and b for the one
 * that lies `apart`. Where nothing reads b, the compiler drops it. */
PROGSG__AVX2 PROGSG__INLINE void progsg__step_avx2(__m256i *a, __m256i *b, const char *quad,
                                                   size_t apart, const int32_t *words) {
    __m256i x = PROGSG__QUAD_AT(quad, 0), y = PROGSG__QUAD_AT(quad + apart, 0);
    PROGSG__EACH_OF_FOUR({
        __m256i four = _mm256_set1_epi32(words[t]);
        a[t] = _mm256_add_epi16(a[t], _mm256_maddubs_epi16(x, four));
        b[t] = _mm256_add_epi16(b[t], _mm256_maddubs_epi16(y, four));
        PROGSG__PIN(a[t]);
        PROGSG__PIN(b[t]);
    });
}

/* Adds one strip to four sums, and a second item's to the next four. */
PROGSG__AVX2 PROGSG__INLINE void progsg__strip_avx2(progsg__sums_avx2 *sum, const char *quads,
                                                    size_t apart, const int32_t *words) {
    __m256i a[4], b[4];
    PROGSG__EACH_OF_FOUR(a[t] = b[t] = _mm256_set1_epi32(words[t]));
    PROGSG__EACH_OF_FOUR(progsg__step_avx2(a, b, quads + 32 * t, apart, words + 4 + 4 * t));
    PROGSG__EACH_OF_FOUR(sum[t] = progsg__widen_avx2(sum[t], a[t]));
    PROGSG__EACH_OF_FOUR(sum[4 + t] = progsg__widen_avx2(sum[4 + t], b[t]));
}

/* A tile of four mild rows, for each of one or two items. The shipped width has no loop, so
 * that its sums stay in registers. */
PROGSG__AVX2 PROGSG__INLINE void progsg__strips_avx2(__m256 *sums, const void *quads,
                                                     const int32_t *words, size_t columns,
                                                     int is_pair) {
    const char *at = (const char *)quads;
    size_t apart = is_pair ? PROGSG__QUAD_BYTES(columns, 8) : 0;
    progsg__sums_avx2 sum[PROGSG__TILE];
    PROGSG__EACH_OF_TILE(sum[t] = PROGSG__AS(progsg__sums_avx2, _mm256_setzero_si256()));
    if (columns == 64) {
        progsg__strip_avx2(sum, at, apart, words);
        progsg__strip_avx2(sum, at + 128, apart, words + PROGSG__STRIP_WORDS);
        progsg__strip_avx2(sum, at + 256, apart, words + 2 * PROGSG__STRIP_WORDS);
        progsg__strip_avx2(sum, at + 384, apart, words + 3 * PROGSG__STRIP_WORDS);
    } else {
        for (size_t k = 0; k < columns; k += 16, words += PROGSG__STRIP_WORDS)
            progsg__strip_avx2(sum, at + 8 * k, apart, words);
    }
    PROGSG__EACH_OF_FOUR(sums[t] = _mm256_cvtepi32_ps(PROGSG__AS(__m256i, sum[t])));
    if (is_pair)
        PROGSG__EACH_OF_FOUR(sums[4 + t] = _mm256_cvtepi32_ps(PROGSG__AS(__m256i, sum[4 + t])));
}
#endif

/* ---- AVX-VNNI: AVX2 with another tile. The totals take the quads' 128 off again. ---- */

#ifdef PROGSG__VNNI
PROGSG__VNNI PROGSG__INLINE void progsg__tile_vnni(__m256 *sums, const void *quads,
                                                   const int8_t *weights, size_t columns,
                                                   const int32_t *totals) {
    progsg__sums_avx2 sum[PROGSG__TILE];
    PROGSG__EACH_OF_TILE(sum[t] = (progsg__sums_avx2)_mm256_set1_epi32(totals[t]));
    for (size_t k = 0; k < columns; k += 4) {
        __m256i quad = PROGSG__QUAD_AT(quads, k);
        PROGSG__EACH_OF_TILE(sum[t] = (progsg__sums_avx2)_mm256_dpbusd_avx_epi32(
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
#define progsg__any_avx512(a) (_mm512_cmp_ps_mask(a, _mm512_setzero_ps(), _CMP_NEQ_UQ) != 0)
#define progsg__low_avx512(a, b) _mm512_maskz_unpacklo_ps(PROGSG__ALL, a, b)
#define progsg__high_avx512(a, b) _mm512_maskz_unpackhi_ps(PROGSG__ALL, a, b)
#define progsg__half_avx512(a, which) \
    _mm256_castpd_ps(_mm512_maskz_extractf64x4_pd(0xF, _mm512_castps_pd(a), which))

PROGSG__AVX512 PROGSG__INLINE float progsg__total_avx512(__m512 a) {
    return progsg__total_avx2(_mm256_add_ps(progsg__half_avx512(a, 0), progsg__half_avx512(a, 1)));
}

PROGSG__AVX512 PROGSG__INLINE __m512 progsg__gather_avx512(const float *at, size_t step) {
    __m512 a = _mm512_maskz_broadcast_f32x4(PROGSG__ALL, _mm_loadu_ps(at));
    a = _mm512_mask_broadcast_f32x4(a, 0x00F0, _mm_loadu_ps(at + step));
    a = _mm512_mask_broadcast_f32x4(a, 0x0F00, _mm_loadu_ps(at + 2 * step));
    return _mm512_mask_broadcast_f32x4(a, 0xF000, _mm_loadu_ps(at + 3 * step));
}

PROGSG__AVX512 PROGSG__INLINE void progsg__scatter_avx512(float *at, size_t step, __m512 a) {
    progsg__scatter_avx2(at, step, progsg__half_avx512(a, 0));
    progsg__scatter_avx2(at + 2 * step, step, progsg__half_avx512(a, 1));
}

PROGSG__AVX512 PROGSG__INLINE void progsg__narrow_avx512(void *quads, size_t i, size_t count,
                                                         __m512 a, __m512 b, __m512 c, __m512 d) {
    __m512i low = _mm512_packs_epi32(progsg__whole_avx512(a), progsg__whole_avx512(b));
    __m512i high = _mm512_packs_epi32(progsg__whole_avx512(c), progsg__whole_avx512(d));
    __m512i order = _mm512_maskz_broadcast_i32x4(PROGSG__ALL, PROGSG__INTERLEAVE);
    __m512i quad = _mm512_shuffle_epi8(_mm512_packs_epi16(low, high), order);
    (void)count;
    _mm512_storeu_si512((int8_t *)quads + 16 * i, _mm512_xor_si512(quad, _mm512_set1_epi8(-128)));
}

typedef int32_t progsg__sums_avx512 __attribute__((vector_size(64)));

PROGSG__AVX512 PROGSG__INLINE progsg__sums_avx512 progsg__dot_avx512(progsg__sums_avx512 sum,
                                                                     __m512i quad,
                                                                     const int8_t *weights) {
    __m512i four = _mm512_set1_epi32(progsg__four_bytes(weights));
    return (progsg__sums_avx512)_mm512_dpbusd_epi32((__m512i)sum, quad, four);
}

/* A tile for each of one or two items. One waits for its loads, and two share most of those. */
PROGSG__AVX512 PROGSG__INLINE void progsg__tiles_avx512(__m512 *sums, const void *quads,
                                                        const int8_t *weights, size_t columns,
                                                        const int32_t *totals, int is_pair) {
    const int8_t *first = (const int8_t *)quads;
    const int8_t *second = first + (is_pair ? PROGSG__QUAD_BYTES(columns, 16) : 0);
    progsg__sums_avx512 a[PROGSG__TILE], b[PROGSG__TILE];
    PROGSG__EACH_OF_TILE(a[t] = b[t] = (progsg__sums_avx512)_mm512_set1_epi32(totals[t]));
    for (size_t k = 0; k < columns; k += 4) {
        __m512i x = _mm512_loadu_si512(first + 16 * k), y = _mm512_loadu_si512(second + 16 * k);
        PROGSG__EACH_OF_TILE(a[t] = progsg__dot_avx512(a[t], x, weights + t * columns + k);
                             b[t] = progsg__dot_avx512(b[t], y, weights + t * columns + k));
    }
    PROGSG__EACH_OF_TILE(sums[t] = progsg__real_avx512((__m512i)a[t]));
    if (is_pair) PROGSG__EACH_OF_TILE(sums[PROGSG__TILE + t] = progsg__real_avx512((__m512i)b[t]));
}

#define progsg__tile_avx512(...) progsg__tiles_avx512(__VA_ARGS__, 0)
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
