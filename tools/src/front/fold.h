/* Arithmetic on typed constants: integers of up to 64 bits, and floating-point numbers.
 *
 * Each function returns 0, and leaves the work to run time, when the result would be undefined,
 * infinite or too wide. */
#ifndef PROGSG__FOLD_H
#define PROGSG__FOLD_H

#include "types.h"

typedef struct progsg__folded {
    const progsg__type *type;
    int64_t integer;
    double real;
} progsg__folded;

static int progsg__fold_is_literal(const progsg__expr *expr) {
    return expr->kind == PROGSG__EXPR_INT || expr->kind == PROGSG__EXPR_FLOAT;
}

static progsg__folded progsg__fold_of(const progsg__expr *literal) {
    progsg__folded value = {literal->type, literal->integer, literal->real};
    return value;
}

static int progsg__fold_set_real(progsg__folded *out, const progsg__type *type, double real) {
    if (type->bits < 64 && fabs(real) > (double)FLT_MAX) return 0;
    out->type = type;
    out->integer = 0;
    out->real = type->bits < 64 ? (double)(float)real : real;
    return 1;
}

static int progsg__fold_set_integer(progsg__folded *out, const progsg__type *type, uint64_t bits) {
    out->type = type;
    out->integer = progsg__literal_wrap(bits, type->bits, type->is_unsigned);
    out->real = 0;
    return 1;
}

static int progsg__fold_cast(progsg__folded *value, const progsg__type *to) {
    int is_real = value->type->kind == PROGSG__TYPE_FLOAT, is_unsigned = value->type->is_unsigned;
    int64_t integer = value->integer;
    if (to->kind == PROGSG__TYPE_FLOAT) {
        double whole = is_unsigned ? (double)(uint64_t)integer : (double)integer;
        return progsg__fold_set_real(value, to, is_real ? value->real : whole);
    }
    if (to->kind != PROGSG__TYPE_INT || (is_real && fabs(value->real) >= 9e18)) return 0;
    if (is_real) integer = (int64_t)value->real;
    if (to->bits > 64 && integer < 0 && (is_unsigned || to->is_unsigned)) return 0;
    return progsg__fold_set_integer(value, to, (uint64_t)integer);
}

static int progsg__fold_unary(progsg__operator op, progsg__folded *value) {
    const progsg__type *type = value->type;
    uint64_t bits = (uint64_t)value->integer;
    if (type->kind == PROGSG__TYPE_FLOAT) return progsg__fold_set_real(value, type, -value->real);
    bits = op == PROGSG__DO_NEGATE ? 0 - bits : op == PROGSG__DO_NOT ? (uint64_t)!bits : ~bits;
    return type->bits <= 64 && progsg__fold_set_integer(value, type, bits);
}

static int progsg__fold_reals(progsg__operator op, progsg__folded *a, double y,
                              const progsg__type *result) {
    double x = a->real;
    if (progsg__literal_compares(op))
        return progsg__fold_set_integer(a, result,
                                        (uint64_t)progsg__literal_holds(op, (x > y) - (x < y)));
    int is_sum = op == PROGSG__DO_ADD || op == PROGSG__DO_SUB;
    double room = op == PROGSG__DO_DIV ? DBL_MAX * PROGSG__MIN(fabs(y), 1)
                  : is_sum             ? DBL_MAX - fabs(y)
                                       : DBL_MAX / PROGSG__MAX(fabs(y), 1);
    if (fabs(x) >= room) return 0;
    if (is_sum) return progsg__fold_set_real(a, result, op == PROGSG__DO_ADD ? x + y : x - y);
    return progsg__fold_set_real(a, result, op == PROGSG__DO_MUL ? x * y : x / y);
}

/* Leaves `a op b` in a. */
static int progsg__fold_binary(progsg__operator op, progsg__folded *a, const progsg__folded *b,
                               const progsg__type *result) {
    int64_t integer;
    if (a->type->kind == PROGSG__TYPE_FLOAT) return progsg__fold_reals(op, a, b->real, result);
    return a->type->bits <= 64 &&
           progsg__literal_apply(op, a->integer, b->integer, a->type->is_unsigned, &integer) &&
           progsg__fold_set_integer(a, result, (uint64_t)integer);
}

/* Leaves min(a, b), max(a, b) or abs(a) in a. */
static int progsg__fold_select(const progsg__parser *p, progsg__builtin builtin, progsg__folded *a,
                               progsg__folded b) {
    if (builtin == PROGSG__BUILTIN_ABS) {
        b = *a;
        if (a->type->is_unsigned) return 1;
        if (!progsg__fold_unary(PROGSG__DO_NEGATE, &b)) return 0;
    }
    progsg__folded keeps = *a;
    progsg__operator op = builtin == PROGSG__BUILTIN_MIN ? PROGSG__DO_LE : PROGSG__DO_GE;
    if (!progsg__fold_binary(op, &keeps, &b, p->bool_type)) return 0;
    if (!keeps.integer) *a = b;
    return 1;
}

/* Leaves name(a) or name(a, y) in a, for the functions that give sizes and coefficients. */
static int progsg__fold_math(const char *name, size_t size, progsg__folded *a, double y) {
    double x = a->real, result;
    int which = progsg__lex_find(name, size,
                                 "floor ceil round trunc sin cos atan exp exp2 sqrt "
                                 "log log2 log10 pow");
    if (a->type->kind != PROGSG__TYPE_FLOAT || (which >= 10 && x <= 0)) return 0;
    if ((which == 8 || which == 9) && x > 700) return 0;
    if (which == 14 && (fabs(y) > 1e6 || y * log(x) > 700)) return 0;
    switch (which) {
    case 1: result = floor(x); break;
    case 2: result = ceil(x); break;
    case 3: result = round(x); break;
    case 4: result = trunc(x); break;
    case 5: result = sin(x); break;
    case 6: result = cos(x); break;
    case 7: result = atan(x); break;
    case 8: result = exp(x); break;
    case 9: result = exp2(x); break;
    case 10: result = sqrt(x); break;
    case 11: result = log(x); break;
    case 12: result = log2(x); break;
    case 13: result = log10(x); break;
    case 14: result = pow(x, y); break;
    default: return 0;
    }
    return progsg__fold_set_real(a, a->type, result);
}

#endif
