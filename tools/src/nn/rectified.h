/* AVX2's int8 product for inputs that a ReLU gave. The designs in a vector are alike, so about two
 * channels in three are zero in every lane. It gathers the others, and their weights, into quads.
 *
 * Leaving out zeros changes no sum, so its result is exactly that of the plain product. */
#ifndef PROGSG__RECTIFIED_H
#define PROGSG__RECTIFIED_H

#include "nests.h"

#ifdef PROGSG__AVX2
/* Lists the live channels, then a dead one to fill the last quad. Returns the number of quads. */
PROGSG__AVX2 PROGSG__INLINE size_t progsg__rectified_list(uint32_t *order, __m256 *reach,
                                                          const float *x, size_t columns) {
    size_t count = 0;
    __m256 high = _mm256_set1_ps(1e-10f), a[4];
    for (size_t k = 0; k < columns; k += 4) {
        PROGSG__EACH_OF_FOUR({
            a[t] = _mm256_loadu_ps(x + 8 * (k + t));
            order[count] = (uint32_t)(k + t);
            count += (size_t)progsg__any_avx2(a[t]);
        });
        high = _mm256_max_ps(high,
                             _mm256_max_ps(_mm256_max_ps(a[0], a[1]), _mm256_max_ps(a[2], a[3])));
    }
    uint32_t dead = 0;
    while (dead < count && order[dead] == dead) dead++;
    while (count % 4) order[count++] = dead;
    *reach = high;
    return count / 4;
}

/* From 32 rows of four columns, a word for each row. Unpacking keeps to each half of a register, so
 * vector t has rows 4t to 4t + 3, then the four that lie 16 further. */
PROGSG__AVX2 PROGSG__INLINE void progsg__rectified_gather(__m256i *words, const int8_t *transposed,
                                                          size_t rows, const uint32_t *four) {
    __m256i a[4], b[4];
    PROGSG__EACH_OF_FOUR(a[t] = _mm256_loadu_si256((const __m256i *)(transposed + rows * four[t])));
    b[0] = _mm256_unpacklo_epi8(a[0], a[1]), b[1] = _mm256_unpacklo_epi8(a[2], a[3]);
    b[2] = _mm256_unpackhi_epi8(a[0], a[1]), b[3] = _mm256_unpackhi_epi8(a[2], a[3]);
    a[0] = _mm256_unpacklo_epi16(b[0], b[1]), a[1] = _mm256_unpackhi_epi16(b[0], b[1]);
    a[2] = _mm256_unpacklo_epi16(b[2], b[3]), a[3] = _mm256_unpackhi_epi16(b[2], b[3]);
    PROGSG__EACH_OF_FOUR(_mm256_storeu_si256(words + t, a[t]));
}

/* Adds to out the eight rows of one such vector. Inputs are at most 127, so int16 cannot saturate.
 */
PROGSG__AVX2 PROGSG__INLINE void progsg__rectified_tile(float *out, progsg__matrix m, size_t row,
                                                        const __m256i *quads, const __m256i *words,
                                                        size_t count, __m256 step) {
    progsg__sums_avx2 sum[PROGSG__TILE];
    PROGSG__EACH_OF_TILE(sum[t] = PROGSG__AS(progsg__sums_avx2, _mm256_setzero_si256()));
    for (size_t q = 0; q < count; q++, words += 4) {
        __m256i quad = _mm256_loadu_si256(quads + q);
        PROGSG__EACH_OF_TILE({
            __m256i four = _mm256_set1_epi32(progsg__four_bytes((const int8_t *)words + 4 * t));
            sum[t] = progsg__widen_avx2(sum[t], _mm256_maddubs_epi16(quad, four));
        });
    }
    PROGSG__EACH_OF_TILE({
        size_t r = row + t % 4 + t / 4 * 16;
        __m256 a = _mm256_cvtepi32_ps(PROGSG__AS(__m256i, sum[t]));
        a = _mm256_mul_ps(a, _mm256_set1_ps(m.scales[r]));
        a = _mm256_fmadd_ps(a, step, _mm256_set1_ps(m.bias[r]));
        _mm256_storeu_ps(out + 8 * r, _mm256_add_ps(a, _mm256_loadu_ps(out + 8 * r)));
    });
}

/* room has two vectors for each column. The rows are a multiple of 32. */
PROGSG__AVX2 static void progsg__add_rectified(float *out, const progsg__matrix *matrix,
                                               const float *x, void *room) {
    const progsg__matrix m = *matrix;
    __m256i *words = (__m256i *)room, *quads = words + m.columns;
    uint32_t *order = (uint32_t *)(quads + m.columns / 4);
    __m256 reach, a[4];
    size_t count = progsg__rectified_list(order, &reach, x, m.columns);
    __m256 gain = _mm256_div_ps(_mm256_set1_ps(127), reach);
    __m256 step = _mm256_mul_ps(reach, _mm256_set1_ps(1.0f / 127));
    for (size_t q = 0; q < count; q++) {
        PROGSG__EACH_OF_FOUR(
            a[t] = _mm256_mul_ps(_mm256_loadu_ps(x + 8 * (size_t)order[4 * q + t]), gain));
        _mm256_storeu_si256(quads + q, progsg__quad_avx2(a[0], a[1], a[2], a[3]));
    }
    for (size_t row = 0; row < m.rows; row += 32) {
        for (size_t q = 0; q < count; q++)
            progsg__rectified_gather(words + 4 * q, m.transposed + row, m.rows, order + 4 * q);
        for (size_t i = 0; i < 4; i++)
            progsg__rectified_tile(out, m, row + 4 * i, quads, words + i, count, step);
    }
}
#endif

#endif
