/* int8 weights in; out, the same as *strips*, which AVX2 multiplies half as fast again.
 *
 * AVX2 sums products in 16 bits, and widening takes as long as multiplying. A row is *mild* if no
 * input can overflow such a sum within 16 columns, so that it is widened once in four steps. The
 * converter makes every row mild. Other matrices take a slower way to the same integers.
 *
 * A strip has 16 columns of four rows, as five groups of a word for each row. The first is where
 * its two int16 sums start, and each of the others has four weights. Strips lie row-major. */
#ifndef PROGSG__STRIPS_H
#define PROGSG__STRIPS_H

#include "../base/arena.h"

enum { PROGSG__STRIP_WORDS = 20 };

#define PROGSG__STRIP_COUNT(rows, columns) ((rows) / 4 * ((columns) / 16))

/* Inputs from 1 to 255 must not saturate a pair's products, and inputs within 127 of 128 must not
 * overflow a sum. One sum has the first pair of each four columns, and the other has the second. */
PROGSG__FN int progsg__is_mild(const int8_t *weights, size_t count) {
    int is_mild = count % 16 == 0;
    for (const int8_t *end = weights + count; is_mild && weights < end; weights += 16) {
        int sizes[2] = {0, 0};
        for (int k = 0; k < 16; k += 2) {
            is_mild &= abs(weights[k] + weights[k + 1]) <= INT16_MAX / 255;
            sizes[k / 2 % 2] += abs(weights[k]) + abs(weights[k + 1]);
        }
        is_mild &= PROGSG__MAX(sizes[0], sizes[1]) <= INT16_MAX / 127;
    }
    return is_mild;
}

/* The starts take the inputs' 128 off again, modulo 2^16. rows is a multiple of four. */
PROGSG__FN void progsg__strips_fill(int32_t *words, const int8_t *weights, size_t rows,
                                    size_t columns) {
    for (size_t row = 0; row < rows; row++) {
        int32_t *word = words + PROGSG__STRIP_WORDS * PROGSG__STRIP_COUNT(row, columns) + row % 4;
        for (size_t k = 0; k < columns; k += 16, word += PROGSG__STRIP_WORDS) {
            int sums[2] = {0, 0};
            for (int step = 1; step <= 4; step++, weights += 4) {
                memcpy(word + 4 * step, weights, 4);
                sums[0] += weights[0] + weights[1];
                sums[1] += weights[2] + weights[3];
            }
            uint16_t starts[2] = {(uint16_t)(-128 * sums[0]), (uint16_t)(-128 * sums[1])};
            memcpy(word, starts, 4);
        }
    }
}

#endif
