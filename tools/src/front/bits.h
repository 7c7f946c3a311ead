/* Operations on the bits of an integer, for GCC's built-ins and ap_int's methods: counting,
 * reducing and reordering them, and reading a number from a string. Each becomes the tree of plain
 * operators that hardware has for it, and folds on a constant. */
#ifndef PROGSG__BITS_H
#define PROGSG__BITS_H

#include "vendor.h"

/* Bits high to low of a value that progsg__build_hold gave. */
static const progsg__expr *progsg__bits_slice(progsg__parser *p, const progsg__expr *a,
                                              int32_t high, int32_t low) {
    const progsg__place *place = &a->place;
    if (a->kind == PROGSG__EXPR_INT && high < 64) {
        progsg__folded value;
        progsg__fold_set_integer(&value, progsg__type_bits(p, high - low + 1),
                                 (uint64_t)a->integer >> low);
        return progsg__build_literal(p, value, place);
    }
    const progsg__expr *first = progsg__build_int(p, high, place);
    return progsg__vendor_bits(p, a, first, high == low ? first : progsg__build_int(p, low, place));
}

/* The sum, or the parity, of bits high to low. */
static const progsg__expr *progsg__bits_reduce(progsg__parser *p, progsg__operator op,
                                               const progsg__expr *a, int32_t high, int32_t low) {
    if (high == low) return progsg__bits_slice(p, a, high, low);
    int32_t middle = (high + low) / 2;
    const progsg__expr *upper = progsg__bits_reduce(p, op, a, high, middle + 1);
    return progsg__build_binary(p, op, upper, progsg__bits_reduce(p, op, a, middle, low),
                                &a->place);
}

/* The number of zeros from bit `first` to the nearest one, in the direction of bit `last`. */
static const progsg__expr *progsg__bits_zeros(progsg__parser *p, const progsg__expr *a,
                                              int32_t first, int32_t last) {
    const progsg__place *place = &a->place;
    int32_t step = last > first ? 1 : -1, half = (abs(last - first) + 1) / 2;
    if (!half)
        return progsg__build_unary(p, PROGSG__DO_NOT, progsg__bits_slice(p, a, first, last), place);
    int32_t edge = first + step * (half - 1);
    const progsg__expr *any =
        progsg__bits_slice(p, a, PROGSG__MAX(first, edge), PROGSG__MIN(first, edge));
    const progsg__expr *before = progsg__bits_zeros(p, a, first, edge);
    const progsg__expr *beyond = progsg__bits_zeros(p, a, edge + step, last);
    beyond =
        progsg__build_binary(p, PROGSG__DO_ADD, beyond, progsg__build_int(p, half, place), place);
    return progsg__build_choose(p, any, before, beyond, place);
}

/* popcount, parity, clz, ctz or ffs, as `which` counts from 1. */
static const progsg__expr *progsg__bits_count(progsg__parser *p, const progsg__expr *a, int which) {
    const progsg__place *place = &a->place;
    int32_t high = a->type->bits - 1;
    a = progsg__build_hold(p, a);
    const progsg__expr *count =
        which <= 2
            ? progsg__bits_reduce(p, which == 1 ? PROGSG__DO_ADD : PROGSG__DO_XOR, a, high, 0)
            : progsg__bits_zeros(p, a, which == 3 ? high : 0, which == 3 ? 0 : high);
    count = progsg__build_cast(p, count, progsg__type_int(p));
    if (which < 5) return count;
    count = progsg__build_binary(p, PROGSG__DO_ADD, count, progsg__build_int(p, 1, place), place);
    return progsg__build_choose(p, a, count, progsg__build_int(p, 0, place), place);
}

static const progsg__expr *progsg__bits_swap_bytes(progsg__parser *p, const progsg__expr *a) {
    a = progsg__build_hold(p, a);
    const progsg__expr *result = progsg__bits_slice(p, a, 7, 0);
    for (int32_t low = 8; low < a->type->bits; low += 8)
        result = progsg__vendor_concatenate(p, result, progsg__bits_slice(p, a, low + 7, low));
    return progsg__build_cast(p, result, a->type);
}

/* Returns NULL unless name, which follows `__builtin_`, is such a function of one argument. */
static const progsg__expr *progsg__bits_builtin(progsg__parser *p, const char *name,
                                                const progsg__expr *a) {
    size_t size = strlen(name), stem = size;
    int which = progsg__lex_find(name, size, "bswap16 bswap32 bswap64");
    if (which)
        return progsg__bits_swap_bytes(
            p, progsg__build_convert(p, a, progsg__type_integer(p, 8 << which, 1)));
    while (stem > 1 && name[stem - 1] == 'l') stem--;
    which = progsg__lex_find(name, stem, "popcount parity clz ctz ffs");
    if (!which) return NULL;
    a = progsg__build_convert(p, a, progsg__type_integer(p, stem < size ? 64 : 32, 1));
    return progsg__bits_count(p, a, which);
}

static const progsg__expr *progsg__bits_rotate(progsg__parser *p, const progsg__expr *a,
                                               const progsg__expr *by, int is_left) {
    const progsg__place *place = &a->place;
    const progsg__expr *word =
        progsg__build_hold(p, progsg__build_cast(p, a, progsg__type_bits(p, a->type->bits)));
    by = progsg__build_hold(p, progsg__build_index(p, by));
    const progsg__expr *rest = progsg__build_binary(
        p, PROGSG__DO_SUB, progsg__build_int(p, a->type->bits, place), by, place);
    const progsg__expr *up =
        progsg__build_binary(p, PROGSG__DO_SHL, word, is_left ? by : rest, place);
    word = progsg__build_binary(p, PROGSG__DO_SHR, word, is_left ? rest : by, place);
    return progsg__build_binary(p, PROGSG__DO_OR, up, word, place);
}

/* a.name(arguments), or NULL if that is none of these operations. */
static const progsg__expr *progsg__bits_method(progsg__parser *p, const progsg__expr *a,
                                               const progsg__lexeme *name,
                                               const progsg__expr *arguments) {
    const progsg__place *place = &name->place;
    const progsg__expr *result;
    if (!progsg__type_is_ap(a->type) || arguments->item_count > 1) return NULL;
    int which = progsg__lex_among(
        name, arguments->item_count ? "lrotate rrotate invert"
                                    : "reverse b_not countLeadingZeros xor_reduce xnor_reduce");
    if (!which) return NULL;
    if (arguments->item_count && which < 3) {
        result = progsg__bits_rotate(p, a, arguments->items[0], which == 1);
    } else if (arguments->item_count) {
        a = progsg__vendor_bits(p, a, arguments->items[0], arguments->items[0]);
        result = progsg__build_unary(p, PROGSG__DO_NOT, a, place);
    } else if (which == 1) {
        result = progsg__bits_slice(p, a, a->type->bits - 1, 0); /* wires, in whatever order */
    } else if (which == 2) {
        result = progsg__build_unary(p, PROGSG__DO_COMPLEMENT, a, place);
    } else {
        result = progsg__bits_count(p, a, which == 3 ? 3 : 2);
        return which == 5 ? progsg__build_unary(p, PROGSG__DO_NOT, result, place) : result;
    }
    return progsg__build_is_assignable(a) ? progsg__build_store(p, a, result) : result;
}

/* ---- Numbers in strings ---- */

/* The characters of a string literal, as a LIST; NULL for any other expression. */
static const progsg__expr *progsg__bits_string(const progsg__expr *expr) {
    if (expr->kind == PROGSG__EXPR_CAST) expr = expr->a;
    return expr->variable && strcmp(expr->variable->name, "(string)") == 0 ? expr->variable->init
                                                                           : NULL;
}

/* The character at an index, in lower case; 0 past the end. */
static char progsg__bits_letter(const progsg__expr *text, int32_t at) {
    return progsg__lex_lower((char)(at < text->item_count ? text->items[at]->integer : 0));
}

/* number * scale + digits, where number may be NULL. */
static const progsg__expr *progsg__bits_extend(progsg__parser *p, const progsg__expr *number,
                                               uint64_t scale, uint64_t digits,
                                               const progsg__type *type,
                                               const progsg__place *place) {
    const progsg__type *word = progsg__type_integer(p, 64, 0);
    const progsg__expr *low = progsg__build_integer(p, word, (int64_t)digits, place);
    if (!number) return low;
    number = progsg__build_cast(p, number, type->bits > 64 ? type : progsg__type_integer(p, 64, 1));
    number = progsg__build_binary(p, PROGSG__DO_MUL, number,
                                  progsg__build_integer(p, word, (int64_t)scale, place), place);
    return progsg__build_binary(p, PROGSG__DO_ADD, number, low, place);
}

/* ["-"] ["0x" | "0b" | "0o"] digits ["." digits], as ap_int("ff", 16) reads it. */
static const progsg__expr *progsg__bits_number(progsg__parser *p, const progsg__expr *text,
                                               int64_t radix, const progsg__type *type) {
    static const char numerals[] = "0123456789abcdef";
    const progsg__place *place = &text->place;
    const progsg__expr *number = NULL;
    int32_t is_negative = progsg__bits_letter(text, 0) == '-', at = is_negative;
    char letter = progsg__bits_letter(text, at + 1);
    int prefix = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' && radix != 16 ? 2 : 0;
    if (prefix && progsg__bits_letter(text, at) == '0') radix = prefix, at += 2;
    uint64_t digits = 0, scale = 1;
    progsg__folded unit = {progsg__type_real(p, 64), 0, 0}; /* 0 before the point */
    for (; (letter = progsg__bits_letter(text, at)) != 0; at++) {
        const char *numeral = strchr(numerals, letter);
        if (letter == '.' && unit.real == 0) {
            unit.real = 1;
            continue;
        }
        if (!numeral || numeral - numerals >= radix || radix > 16)
            progsg__parse_refuse(p, place, "the number in this string", "write it as a literal");
        if (scale >> 58 && unit.real != 0) continue;
        if (scale >> 58) {
            number = progsg__bits_extend(p, number, scale, digits, type, place);
            digits = 0, scale = 1;
        }
        digits = digits * (uint64_t)radix + (uint64_t)(numeral - numerals);
        scale *= (uint64_t)radix;
        unit.real /= (double)radix;
    }
    number = progsg__bits_extend(p, number, scale, digits, type, place);
    if (unit.real != 0)
        number = progsg__build_binary(p, PROGSG__DO_MUL, number,
                                      progsg__build_literal(p, unit, place), place);
    if (is_negative) number = progsg__build_unary(p, PROGSG__DO_NEGATE, number, place);
    return progsg__build_cast(p, number, type);
}

#endif
