/* Conditions on a parameter's options, compiled to postfix code, and their evaluation.
 * Code is checked when it is compiled, so running it needs no allocation and cannot fail.
 * Numbers are doubles within +-1e100, and words lie below those, so that none equals a number. */
#ifndef PROGSG__CONDITION_H
#define PROGSG__CONDITION_H

#include "value.h"

enum { PROGSG__CONDITION_STACK = 48 };

typedef enum progsg__code_kind {
    PROGSG__CODE_END,
    PROGSG__CODE_NUMBER, /* these three push a value */
    PROGSG__CODE_OPTION,
    PROGSG__CODE_PARAMETER,
    PROGSG__CODE_NOT, /* from here on they replace one value */
    PROGSG__CODE_NEGATE,
    PROGSG__CODE_ABS,
    PROGSG__CODE_CEIL,
    PROGSG__CODE_FLOOR,
    PROGSG__CODE_TRUNCATE,
    PROGSG__CODE_SQRT,
    PROGSG__CODE_EXP,
    PROGSG__CODE_LOG,
    PROGSG__CODE_LOG2,
    PROGSG__CODE_LOG10,
    PROGSG__CODE_SAME,
    PROGSG__CODE_OR, /* from here on, two */
    PROGSG__CODE_AND,
    PROGSG__CODE_EQ,
    PROGSG__CODE_NE,
    PROGSG__CODE_LE,
    PROGSG__CODE_GE,
    PROGSG__CODE_LT,
    PROGSG__CODE_GT,
    PROGSG__CODE_BIT_OR,
    PROGSG__CODE_BIT_XOR,
    PROGSG__CODE_BIT_AND,
    PROGSG__CODE_SHL,
    PROGSG__CODE_SHR,
    PROGSG__CODE_ADD,
    PROGSG__CODE_SUB,
    PROGSG__CODE_MUL,
    PROGSG__CODE_FLOOR_DIV,
    PROGSG__CODE_DIV,
    PROGSG__CODE_MOD,
    PROGSG__CODE_FMOD,
    PROGSG__CODE_POW,
    PROGSG__CODE_MIN,
    PROGSG__CODE_MAX,
    PROGSG__CODE_CHOOSE /* a, condition, b */
} progsg__code_kind;

typedef struct progsg__code {
    progsg__code_kind kind;
    int32_t parameter;
    double number;
} progsg__code;

/* A point in which one parameter, unless that is -1, has another value. */
typedef struct progsg__trial {
    const int32_t *point;
    int32_t parameter, value;
} progsg__trial;

PROGSG__FN int32_t progsg__trial_value(const progsg__trial *trial, int32_t parameter) {
    return parameter == trial->parameter ? trial->value : trial->point[parameter];
}

PROGSG__FN double progsg__condition_number(int32_t value) {
    return value < 0 ? value * 1e101 : value;
}

/* Where Python would raise an exception, this and the next give 0. */
static double progsg__condition_unary(progsg__code_kind kind, double a) {
    switch (kind) {
    case PROGSG__CODE_NOT: return a == 0;
    case PROGSG__CODE_NEGATE: return -a;
    case PROGSG__CODE_ABS: return fabs(a);
    case PROGSG__CODE_CEIL: return ceil(a);
    case PROGSG__CODE_FLOOR: return floor(a);
    case PROGSG__CODE_TRUNCATE: return a < 0 ? ceil(a) : floor(a);
    case PROGSG__CODE_SQRT: return a > 0 ? sqrt(a) : 0;
    case PROGSG__CODE_EXP: return exp(PROGSG__MIN(a, 230));
    case PROGSG__CODE_LOG: return a > 0 ? log(a) : 0;
    case PROGSG__CODE_LOG2: return a > 0 ? log2(a) : 0;
    case PROGSG__CODE_LOG10: return a > 0 ? log10(a) : 0;
    default: return a;
    }
}

static int64_t progsg__condition_bits(double a) {
    return fabs(a) < 9e18 ? (int64_t)a : 0;
}

static double progsg__condition_power(double a, double b) {
    if (a == 0 || (a < 0 && b != floor(b))) return b == 0;
    return b * log10(fabs(a)) > 100 ? 1e100 : pow(a, b);
}

static double progsg__condition_arithmetic(progsg__code_kind kind, double a, double b) {
    int64_t left = progsg__condition_bits(a), right = progsg__condition_bits(b);
    int can_divide = fabs(b) > 1e-100;
    switch (kind) {
    case PROGSG__CODE_BIT_OR: return (double)(left | right);
    case PROGSG__CODE_BIT_XOR: return (double)(left ^ right);
    case PROGSG__CODE_BIT_AND: return (double)(left & right);
    case PROGSG__CODE_SHL: return a * progsg__condition_power(2, b);
    case PROGSG__CODE_SHR: return floor(a * progsg__condition_power(2, -b));
    case PROGSG__CODE_ADD: return a + b;
    case PROGSG__CODE_SUB: return a - b;
    case PROGSG__CODE_MUL: return a * b;
    case PROGSG__CODE_FLOOR_DIV: return can_divide ? floor(a / b) : 0;
    case PROGSG__CODE_DIV: return can_divide ? a / b : 0;
    case PROGSG__CODE_MOD: return can_divide ? a - b * floor(a / b) : 0;
    case PROGSG__CODE_FMOD: return can_divide ? fmod(a, b) : 0;
    default: return progsg__condition_power(a, b);
    }
}

static double progsg__condition_binary(progsg__code_kind kind, double a, double b) {
    switch (kind) {
    case PROGSG__CODE_OR: return a != 0 ? a : b;
    case PROGSG__CODE_AND: return a != 0 ? b : a;
    case PROGSG__CODE_EQ: return a == b;
    case PROGSG__CODE_NE: return a != b;
    case PROGSG__CODE_LE: return a <= b;
    case PROGSG__CODE_GE: return a >= b;
    case PROGSG__CODE_LT: return a < b;
    case PROGSG__CODE_GT: return a > b;
    case PROGSG__CODE_MIN: return PROGSG__MIN(a, b);
    case PROGSG__CODE_MAX: return PROGSG__MAX(a, b);
    default: a = progsg__condition_arithmetic(kind, a, b);
    }
    return a > 1e100 ? 1e100 : PROGSG__MAX(a, -1e100);
}

/* option is the value of the comprehension's variable. */
PROGSG__FN double progsg__condition_run(const progsg__code *code, double option,
                                        const progsg__trial *trial) {
    double stack[PROGSG__CONDITION_STACK + 1] = {0}, *top = stack;
    for (; code->kind != PROGSG__CODE_END; code++) {
        if (code->kind == PROGSG__CODE_NUMBER) {
            *++top = code->number;
        } else if (code->kind == PROGSG__CODE_OPTION) {
            *++top = option;
        } else if (code->kind == PROGSG__CODE_PARAMETER) {
            *++top = progsg__condition_number(progsg__trial_value(trial, code->parameter));
        } else if (code->kind < PROGSG__CODE_OR) {
            *top = progsg__condition_unary(code->kind, *top);
        } else if (code->kind < PROGSG__CODE_CHOOSE) {
            top--;
            *top = progsg__condition_binary(code->kind, top[0], top[1]);
        } else {
            top -= 2;
            *top = top[1] != 0 ? top[0] : top[2];
        }
    }
    return *top;
}

#endif
