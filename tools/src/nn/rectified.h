/* AVX2's int8 product for inputs that a ReLU gave. The designs in a vector are alike, so about two
 * channels in three are zero in every lane. It gathers the others, and their weights, into quads.
 *
 * Leaving out zeros changes no sum, so its result is exactly that of the plain product. */
#ifndef PROGSG__RECTIFIED_H
#define PROGSG__RECTIFIED_H

#include "nests.h"

#ifdef PROGSG__AVX2
/* Orders the channels with the live ones first. Returns how many quads hold those. */
PROGSG__AVX2 PROGSG__INLINE size_t progsg__rectified_sort(uint32_t *order, __m256 *reach,
                                                          const float *x, size_t columns) {
    size_t count = 0;
    __m256 high = _mm256_set1_ps(1e-10f), a[4];
    for (size_t k = 0; k < columns; k += 4) {
        PROGSG__EACH_OF_FOUR({
            a[t] = _mm256_loadu_ps(x + 8 * (k + t));
            order[count] = order[columns - 1 - (k + t - count)] = (uint32_t)(k + t);
            count += (size_t)progsg__any_avx2(a[t]);
        });
        high = _mm256_max_ps(high,
                             _mm256_max_ps(_mm256_max_ps(a[0], a[1]), _mm256_max_ps(a[2], a[3])));
    }
    *reach = high;
    return (count + 3) / 4;
}

/* From 16 rows of four columns, a word for each row. */
PROGSG__AVX2 PROGSG__INLINE void progsg__rectified_gather(int8_t *words, const int8_t *transposed,
                                                          size_t rows, const uint32_t *four) {
    __m128i a[4], pairs[4];
    PROGSG__EACH_OF_FOUR(a[t] = _mm_loadu_si128((const __m128i *)(transposed + rows * four[t])));
    pairs[0] = _mm_unpacklo_epi8(a[0], a[1]), pairs[1] = _mm_unpacklo_epi8(a[2], a[3]);
    pairs[2] = _mm_unpackhi_epi8(a[0], a[1]), pairs[3] = _mm_unpackhi_epi8(a[2], a[3]);
    a[0] = _mm_unpacklo_epi16(pairs[0], pairs[1]), a[1] = _mm_unpackhi_epi16(pairs[0], pairs[1]);
    a[2] = _mm_unpacklo_epi16(pairs[2], pairs[3]), a[3] = _mm_unpackhi_epi16(pairs[2], pairs[3]);
    PROGSG__EACH_OF_FOUR(_mm_storeu_si128((__m128i *)words + t, a[t]));
}

/* Adds eight rows to out. Inputs are at most 127, so int16 cannot saturate. */
PROGSG__AVX2 PROGSG__INLINE void progsg__rectified_tile(float *out, const progsg__matrix *m,
                                                        size_t row, const __m256i *quads,
                                                        const int8_t *words, size_t count,
                                                        __m256 step) {
    progsg__sums_avx2 sum[PROGSG__TILE];
    PROGSG__EACH_OF_TILE(sum[t] = PROGSG__AS(progsg__sums_avx2, _mm256_setzero_si256()));
    for (size_t q = 0; q < count; q++, words += 64) {
        __m256i quad = _mm256_loadu_si256(quads + q);
        PROGSG__EACH_OF_TILE({
            __m256i four = _mm256_set1_epi32(progsg__four_bytes(words + 4 * t));
            sum[t] = progsg__widen_avx2(sum[t], _mm256_maddubs_epi16(quad, four));
        });
    }
    const float *scales = m->scales + row, *bias = m->bias + row;
    PROGSG__EACH_OF_TILE({
        __m256 a = _mm256_cvtepi32_ps(PROGSG__AS(__m256i, sum[t]));
        a = _mm256_fmadd_ps(_mm256_mul_ps(a, _mm256_set1_ps(scales[t])), step,
                            _mm256_set1_ps(bias[t]));
        _mm256_storeu_ps(out + 8 * (row + t),
                         _mm256_add_ps(a, _mm256_loadu_ps(out + 8 * (row + t))));
    });
}

/* room has a vector for each column. The rows are a multiple of 16. */
PROGSG__AVX2 static void progsg__add_rectified(float *out, const progsg__matrix *matrix,
                                               const float *x, void *room) {
    __m256i *quads = (__m256i *)room;
    int8_t *words = (int8_t *)room + 8 * matrix->columns;
    uint32_t *order = (uint32_t *)room + 6 * matrix->columns;
    __m256 reach, a[4];
    size_t count = progsg__rectified_sort(order, &reach, x, matrix->columns);
    __m256 gain = _mm256_div_ps(_mm256_set1_ps(127), reach);
    __m256 step = _mm256_mul_ps(reach, _mm256_set1_ps(1.0f / 127));
    for (size_t q = 0; q < count; q++) {
        PROGSG__EACH_OF_FOUR(
            a[t] = _mm256_mul_ps(_mm256_loadu_ps(x + 8 * (size_t)order[4 * q + t]), gain));
        _mm256_storeu_si256(quads + q, progsg__quad_avx2(a[0], a[1], a[2], a[3]));
    }
    for (size_t row = 0; row < matrix->rows; row += 16) {
        for (size_t q = 0; q < count; q++)
            progsg__rectified_gather(words + 64 * q, matrix->transposed + row, matrix->rows,
                                     order + 4 * q);
        progsg__rectified_tile(out, matrix, row, quads, words, count, step);
        progsg__rectified_tile(out, matrix, row + 8, quads, words + 32, count, step);
    }
}
#endif

#endif
