/* Reads real numbers without strtod, whose result depends on the locale.
 *
 * The result is the nearest double when the digits fit 53 bits and the decimal exponent is within
 * 22, and is within a few units in the last place otherwise. It is always finite: a number that
 * is too large gives DBL_MAX. */
#ifndef PROGSG__NUMBER_H
#define PROGSG__NUMBER_H

#include "arena.h"

#include <float.h>
#include <math.h>

/* The value of a digit in any base up to 16; 16 for another character. */
PROGSG__FN int progsg__number_digit(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : 16;
}

/* Adds an exponent such as `e-5` to *exponent, and returns its length: 0 if there is none. */
static size_t progsg__number_exponent(const char *text, size_t size, char letter,
                                      int64_t *exponent) {
    if (size < 2 || (text[0] | 32) != letter) return 0;
    size_t first = text[1] == '+' || text[1] == '-' ? 2 : 1, at = first;
    int64_t value = 0;
    for (; at < size && progsg__number_digit(text[at]) < 10; at++)
        if (value < INT32_MAX) value = value * 10 + (text[at] - '0');
    *exponent += text[1] == '-' ? -value : value;
    return at > first ? at : 0;
}

/* digits * 10^exponent, or digits * 2^exponent when binary. */
static double progsg__number_scale(uint64_t digits, int64_t exponent, int binary) {
    int shift, rest = (int)PROGSG__MAX(PROGSG__MIN(exponent, 2000), -2000);
    double value = frexp((double)digits, &shift);
    if (binary) shift += rest;
    while (!binary && rest) {
        int step = PROGSG__MIN(abs(rest), 22), more;
        double power = 1;
        for (int i = 0; i < step; i++) power *= 10;
        value = frexp(rest < 0 ? value / power : value * power, &more);
        shift += more;
        rest += rest < 0 ? step : -step;
    }
    return digits && shift > DBL_MAX_EXP ? DBL_MAX : ldexp(value, shift);
}

/* Reads an unsigned decimal or hexadecimal number from the start of text, which needs no
 * terminator. Returns the bytes used, or 0 if there is no number. */
PROGSG__FN size_t progsg__number_real(const char *text, size_t size, double *out) {
    int hex = size > 2 && text[0] == '0' && (text[1] | 32) == 'x' &&
              progsg__number_digit(text[size > 3 && text[2] == '.' ? 3 : 2]) < 16;
    int base = hex ? 16 : 10, weight = hex ? 4 : 1, after_point = 0, any = 0;
    uint64_t digits = 0;
    int64_t exponent = 0;
    size_t at = hex ? 2 : 0;
    for (; at < size; at++) {
        int digit = progsg__number_digit(text[at]);
        if (text[at] == '.' && !after_point) {
            after_point = 1;
            continue;
        }
        if (digit >= base) break;
        any = 1;
        if (digits < (uint64_t)1 << 60)
            digits = digits * (uint64_t)base + (uint64_t)digit;
        else
            exponent += weight;
        if (after_point) exponent -= weight;
    }
    if (!any) return 0;
    at += progsg__number_exponent(text + at, size - at, hex ? 'p' : 'e', &exponent);
    for (; !hex && digits && digits % 10 == 0 && exponent < 0; exponent++) digits /= 10;
    *out = progsg__number_scale(digits, exponent, hex);
    return at;
}

#endif
