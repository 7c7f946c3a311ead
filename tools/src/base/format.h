/* printf-style formatting without stdio or the locale. It knows %s, %.*s, %c, %d, %lld, %zu,
 * %.Nf and %%, and keeps to snprintf's contract for the buffer and the result. */
#ifndef PROGSG__FORMAT_H
#define PROGSG__FORMAT_H

#include "arena.h"

#include <math.h>
#include <stdarg.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define PROGSG__PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define PROGSG__PRINTF(index)
#endif

/* A bounded buffer. size counts what did not fit as well. */
typedef struct progsg__writer {
    char *data;
    size_t capacity, size;
} progsg__writer;

PROGSG__FN progsg__writer progsg__writer_make(char *data, size_t capacity) {
    progsg__writer out = {data, capacity, 0};
    if (capacity) data[0] = 0;
    return out;
}

PROGSG__FN void progsg__write_bytes(progsg__writer *out, const char *bytes, size_t count) {
    if (out->size + 1 < out->capacity) {
        size_t fits = PROGSG__MIN(count, out->capacity - 1 - out->size);
        memcpy(out->data + out->size, bytes, fits);
        out->data[out->size + fits] = 0;
    }
    out->size += count;
}

PROGSG__FN void progsg__write_digits(progsg__writer *out, uint64_t value, int least) {
    char digits[24];
    int count = 0;
    for (; value || count < least; value /= 10) digits[23 - count++] = (char)('0' + value % 10);
    progsg__write_bytes(out, digits + 24 - count, (size_t)count);
}

PROGSG__FN void progsg__write_integer(progsg__writer *out, int64_t value) {
    if (value < 0) progsg__write_bytes(out, "-", 1);
    progsg__write_digits(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 1);
}

/* Digits past the eighteenth are written as zeros. */
PROGSG__FN void progsg__write_fixed(progsg__writer *out, double value, int decimals) {
    int zeros = 0;
    if (value < 0) progsg__write_bytes(out, "-", 1);
    for (value = fabs(value); value >= 1e18 && zeros < 310; zeros++) value /= 10;
    double scale = pow(10, decimals), whole = floor(value);
    double fraction = floor((value - whole) * scale + 0.5);
    if (fraction >= scale) whole += 1, fraction = 0;
    progsg__write_digits(out, whole < 1e19 ? (uint64_t)whole : 0, 1);
    while (zeros--) progsg__write_bytes(out, "0", 1);
    if (!decimals) return;
    progsg__write_bytes(out, ".", 1);
    progsg__write_digits(out, (uint64_t)fraction, decimals);
}

PROGSG__FN void progsg__write_list(progsg__writer *out, const char *format, va_list list) {
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            progsg__write_bytes(out, at, 1);
        } else if (*at == 's') {
            const char *text = va_arg(list, const char *);
            progsg__write_bytes(out, text, strlen(text));
        } else if (*at == 'c') {
            char letter = (char)va_arg(list, int);
            progsg__write_bytes(out, &letter, 1);
        } else if (*at == 'd') {
            progsg__write_integer(out, va_arg(list, int));
        } else if (*at == 'l') {
            progsg__write_integer(out, va_arg(list, long long));
            at += 2;
        } else if (*at == 'z') {
            progsg__write_digits(out, va_arg(list, size_t), 1);
            at++;
        } else if (at[1] == '*') {
            int count = va_arg(list, int);
            progsg__write_bytes(out, va_arg(list, const char *), (size_t)count);
            at += 2;
        } else {
            progsg__write_fixed(out, va_arg(list, double), at[1] - '0');
            at += 2;
        }
    }
}

PROGSG__PRINTF(2) PROGSG__FN void progsg__write(progsg__writer *out, const char *format, ...) {
    va_list list;
    va_start(list, format);
    progsg__write_list(out, format, list);
    va_end(list);
}

#endif
