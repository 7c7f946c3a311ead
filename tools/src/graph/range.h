/* Constant folding and interval arithmetic: from a node and its operands' ranges to its own.
 * Exact integers wrap as their type does, and an exact real is never infinite or NaN. */
#ifndef PROGSG__RANGE_H
#define PROGSG__RANGE_H

#include "../front/fold.h"
#include "ir.h"

#include <float.h>

PROGSG__FN progsg__ir_range progsg__range_between(double low, double high) {
    progsg__ir_range range = {-PROGSG__IR_OPEN, PROGSG__IR_OPEN, 0, 0};
    if (low > -1e24) range.low = PROGSG__MIN(low, 1e24);
    if (high < 1e24) range.high = PROGSG__MAX(high, -1e24);
    return range;
}

PROGSG__FN progsg__ir_range progsg__range_open(progsg__ir_type type) {
    if (progsg__ir_is_truth(type)) return progsg__range_between(0, 1);
    return progsg__range_between(type.is_unsigned ? 0 : -PROGSG__IR_OPEN, PROGSG__IR_OPEN);
}

PROGSG__FN int progsg__range_is_finite(progsg__ir_range range) {
    return range.low > -PROGSG__IR_OPEN && range.high < PROGSG__IR_OPEN;
}

PROGSG__FN progsg__ir_range progsg__range_of_type(progsg__ir_type type) {
    double size = ldexp(1, PROGSG__MIN(type.bits, 72) - !type.is_unsigned);
    return progsg__range_between(type.is_unsigned ? 0 : -size, size - 1);
}

PROGSG__FN int progsg__range_fits(progsg__ir_range range, progsg__ir_type type) {
    progsg__ir_range all = progsg__range_of_type(type);
    return range.low >= all.low && range.high <= all.high;
}

PROGSG__FN progsg__ir_range progsg__range_integer(uint64_t bits, progsg__ir_type type) {
    if (type.bits > 0 && type.bits < 64) {
        uint64_t sign = (uint64_t)1 << (type.bits - 1);
        bits &= sign - 1 + sign;
        if (!type.is_unsigned) bits = (bits ^ sign) - sign;
    }
    progsg__ir_range range = {0, 0, 0, 1};
    memcpy(&range.value, &bits, sizeof bits);
    range.low = range.high = type.is_unsigned ? (double)bits : (double)range.value;
    return range;
}

/* A real number converted to any type. */
PROGSG__FN progsg__ir_range progsg__range_real(double real, progsg__ir_type type) {
    if (progsg__ir_is_truth(type)) return progsg__range_integer(real != 0, type);
    double most = type.kind == PROGSG__TYPE_INT ? 9e18 : type.bits <= 32 ? (double)FLT_MAX : 1e150;
    if (!(fabs(real) <= most)) return progsg__range_open(type);
    if (type.kind == PROGSG__TYPE_INT) return progsg__range_integer((uint64_t)(int64_t)real, type);
    if (type.kind == PROGSG__TYPE_FLOAT && type.bits <= 32) real = (double)(float)real;
    progsg__ir_range range = {real, real, 0, 1};
    return range;
}

/* A product in which an open end stays open. */
PROGSG__FN double progsg__range_times(double a, double b) {
    if (a == 0 || b == 0) return 0;
    if (fabs(a) < PROGSG__IR_OPEN && fabs(b) < PROGSG__IR_OPEN) return a * b;
    return (a < 0) == (b < 0) ? PROGSG__IR_OPEN : -PROGSG__IR_OPEN;
}

/* sum + factor * term */
PROGSG__FN progsg__ir_range progsg__range_add(progsg__ir_range sum, double factor,
                                              progsg__ir_range term) {
    double a = progsg__range_times(factor, term.low), b = progsg__range_times(factor, term.high);
    return progsg__range_between(sum.low + PROGSG__MIN(a, b), sum.high + PROGSG__MAX(a, b));
}

static progsg__ir_range progsg__range_product(progsg__ir_range a, double low, double high) {
    progsg__ir_range none = progsg__range_between(0, 0);
    progsg__ir_range x = progsg__range_add(none, low, a), y = progsg__range_add(none, high, a);
    return progsg__range_between(PROGSG__MIN(x.low, y.low), PROGSG__MAX(x.high, y.high));
}

static progsg__ir_range progsg__range_compare(progsg__operator op, progsg__ir_range a,
                                              progsg__ir_range b) {
    int less = a.low<b.high, more = a.high> b.low, equal = a.low <= b.high && a.high >= b.low;
    if (a.is_exact && b.is_exact && equal && fabs(a.low) >= PROGSG__IR_WHOLE) {
        less = (uint64_t)a.value < (uint64_t)b.value;
        more = (uint64_t)a.value > (uint64_t)b.value;
        equal = !less && !more;
    }
    int if_less = op == PROGSG__DO_LT || op == PROGSG__DO_LE || op == PROGSG__DO_NE;
    int if_more = op == PROGSG__DO_GT || op == PROGSG__DO_GE || op == PROGSG__DO_NE;
    int if_equal = op == PROGSG__DO_LE || op == PROGSG__DO_GE || op == PROGSG__DO_EQ;
    int can_hold = (less && if_less) || (more && if_more) || (equal && if_equal);
    int can_fail = (less && !if_less) || (more && !if_more) || (equal && !if_equal);
    if (a.is_exact && b.is_exact)
        return progsg__range_integer((uint64_t)can_hold, progsg__ir_integer_type(1, 1));
    return progsg__range_between(!can_fail, can_hold);
}

static progsg__ir_range progsg__range_fold(progsg__operator op, progsg__ir_type type, int64_t a,
                                           int64_t b) {
    uint64_t x = (uint64_t)a, y = (uint64_t)b, result = 0;
    int divides = op == PROGSG__DO_DIV || op == PROGSG__DO_MOD;
    int shifts = op == PROGSG__DO_SHL || op == PROGSG__DO_SHR;
    int too_wide = type.bits > 64 && (x >> 31 || y >> (shifts ? 5 : 31) ||
                                      (op == PROGSG__DO_SUB && x < y) || op >= PROGSG__DO_NEGATE);
    if ((divides && !y) || (shifts && y > 63) || too_wide) return progsg__range_open(type);
    switch (op) {
    case PROGSG__DO_ADD: result = x + y; break;
    case PROGSG__DO_SUB: result = x - y; break;
    case PROGSG__DO_MUL: result = x * y; break;
    case PROGSG__DO_DIV:
        result = type.is_unsigned ? x / y : b == -1 ? 0 - x : (uint64_t)(a / b);
        break;
    case PROGSG__DO_MOD: result = type.is_unsigned ? x % y : b == -1 ? 0 : (uint64_t)(a % b); break;
    case PROGSG__DO_SHL: result = x << y; break;
    case PROGSG__DO_SHR: result = !type.is_unsigned && a < 0 ? ~(~x >> y) : x >> y; break;
    case PROGSG__DO_AND: result = x & y; break;
    case PROGSG__DO_OR: result = x | y; break;
    case PROGSG__DO_XOR: result = x ^ y; break;
    case PROGSG__DO_NEGATE: result = 0 - x; break;
    case PROGSG__DO_NOT: result = !x; break;
    default: result = ~x; break;
    }
    return progsg__range_integer(result, type);
}

static progsg__ir_range progsg__range_fold_real(progsg__operator op, progsg__ir_type type, double a,
                                                double b) {
    if (op == PROGSG__DO_ADD) return progsg__range_real(a + b, type);
    if (op == PROGSG__DO_SUB) return progsg__range_real(a - b, type);
    if (op == PROGSG__DO_MUL) return progsg__range_real(a * b, type);
    if (op == PROGSG__DO_DIV && fabs(b) > 1e-150) return progsg__range_real(a / b, type);
    return op == PROGSG__DO_NEGATE ? progsg__range_real(-a, type) : progsg__range_open(type);
}

static progsg__ir_range progsg__range_quotient(progsg__ir_range a, double low, double high,
                                               double (*round_by)(double)) {
    double first = a.low / (a.low < 0 ? low : high), last = a.high / (a.high < 0 ? high : low);
    return progsg__range_between(a.low > -PROGSG__IR_OPEN ? round_by(first) : a.low,
                                 a.high < PROGSG__IR_OPEN ? round_by(last) : a.high);
}

static progsg__ir_range progsg__range_logic(const progsg__ir_node *node, progsg__ir_range a,
                                            progsg__ir_range b) {
    if (progsg__ir_is_truth(node->type) && node->op != PROGSG__DO_XOR) {
        double needed = node->op == PROGSG__DO_AND ? 2 : 1;
        return progsg__range_between(a.low + b.low >= needed, a.high + b.high >= needed);
    }
    if (node->op == PROGSG__DO_AND && (a.low >= 0 || b.low >= 0))
        return progsg__range_between(0, PROGSG__MIN(a.low >= 0 ? a.high : PROGSG__IR_OPEN,
                                                    b.low >= 0 ? b.high : PROGSG__IR_OPEN));
    int bits = 0, is_signed = a.low < 0 || b.low < 0;
    if (is_signed && !node->is_index) return progsg__range_open(node->type);
    (void)frexp(fmax(fmax(a.high, b.high), -1 - fmin(a.low, b.low)), &bits);
    return progsg__range_between(is_signed ? -ldexp(1, bits) : 0, ldexp(1, bits) - 1);
}

/* Before any wrapping. */
static progsg__ir_range progsg__range_interval(const progsg__ir_node *node, progsg__ir_range a,
                                               progsg__ir_range b) {
    int is_shift = b.low >= 0 && b.high < 64;
    switch (node->op) {
    case PROGSG__DO_ADD: return progsg__range_add(a, 1, b);
    case PROGSG__DO_SUB: return progsg__range_add(a, -1, b);
    case PROGSG__DO_MUL: return progsg__range_product(a, b.low, b.high);
    case PROGSG__DO_NEGATE: return progsg__range_product(a, -1, -1);
    case PROGSG__DO_NOT: return progsg__range_between(1 - a.high, 1 - a.low);
    case PROGSG__DO_COMPLEMENT:
        if (!node->is_index) break;
        return progsg__range_add(progsg__range_between(-1, -1), -1, a);
    case PROGSG__DO_DIV:
        if (b.low < 0 && !node->is_index) break;
        if (b.low < 0) return progsg__range_product(a, -1, 1);
        return progsg__range_quotient(a, PROGSG__MAX(b.low, 1), PROGSG__MAX(b.high, 1), trunc);
    case PROGSG__DO_MOD: {
        double most = PROGSG__MAX(PROGSG__MAX(-b.low, b.high), 1) - 1;
        return progsg__range_between(a.low < 0 ? -most : 0, PROGSG__MIN(fabs(a.high), most));
    }
    case PROGSG__DO_SHL:
        if (!is_shift) break;
        return progsg__range_product(a, exp2(b.low), exp2(b.high));
    case PROGSG__DO_SHR:
        return progsg__range_quotient(a, is_shift ? exp2(b.low) : 1, exp2(is_shift ? b.high : 64),
                                      floor);
    case PROGSG__DO_AND:
    case PROGSG__DO_OR:
    case PROGSG__DO_XOR: return progsg__range_logic(node, a, b);
    default: break;
    }
    return progsg__range_open(node->type);
}

/* Of a value that has wrapped. A function of counters keeps ends, so that it can wrap back. */
PROGSG__FN progsg__ir_range progsg__range_wrapped(const progsg__ir_node *node) {
    int has_ends = node->type.bits <= (node->is_index ? 64 : 16);
    return has_ends ? progsg__range_of_type(node->type) : progsg__range_open(node->type);
}

/* What a type leaves of an inexact range. Arithmetic on open-ended data is taken not to wrap. */
static progsg__ir_range progsg__range_wrap(const progsg__ir_node *node, progsg__ir_range range) {
    progsg__ir_type type = node->type;
    if (progsg__range_fits(range, type)) return range;
    if (progsg__range_is_finite(range)) return progsg__range_wrapped(node);
    if (type.bits < 32) return progsg__range_open(type);
    if (type.is_unsigned) range.low = PROGSG__MAX(range.low, 0);
    return range.low <= range.high ? range : progsg__range_open(type);
}

static progsg__ir_range progsg__range_math(const progsg__ir_node *node, progsg__ir_range a,
                                           progsg__ir_range b) {
    if (node->builtin == PROGSG__BUILTIN_ABS && a.is_exact)
        return progsg__range_real(fabs(a.low), node->type);
    if (node->builtin == PROGSG__BUILTIN_ABS && node->type.kind == PROGSG__TYPE_INT)
        return progsg__range_between(0, PROGSG__MAX(-a.low, a.high));
    progsg__folded value = {node->expr->type, 0, a.low};
    const char *name = node->expr->name;
    if (a.is_exact && b.is_exact && progsg__fold_math(name, strlen(name), &value, b.low))
        return progsg__range_real(value.real, node->type);
    return progsg__range_open(node->type);
}

/* -1 if a SELECT is the smaller of its two values, 1 if it is the larger, and otherwise 0. */
PROGSG__FN int progsg__range_extreme(const progsg__ir_node *node) {
    if (node->kind != PROGSG__IR_SELECT) return 0;
    const progsg__ir_node *test = progsg__ir_in(node, 0);
    int sign = 1;
    if (test->kind == PROGSG__IR_OPERATOR && test->op == PROGSG__DO_NOT) {
        test = progsg__ir_in(test, 0);
        sign = -1;
    }
    if (!progsg__ir_is_comparison(test) || test->op >= PROGSG__DO_EQ) return 0;
    if (test->op <= PROGSG__DO_LE) sign = -sign;
    const progsg__ir_node *a = progsg__ir_in(test, 0), *b = progsg__ir_in(test, 1);
    if (a == progsg__ir_in(node, 1) && b == progsg__ir_in(node, 2)) return sign;
    return a == progsg__ir_in(node, 2) && b == progsg__ir_in(node, 1) ? -sign : 0;
}

static progsg__ir_range progsg__range_select(const progsg__ir_node *node,
                                             const progsg__ir_range *in) {
    if (in[0].low == in[0].high) {
        progsg__ir_range chosen = in[in[0].low != 0 ? 1 : 2];
        chosen.is_exact &= in[0].is_exact;
        return chosen;
    }
    if (node->type.kind != PROGSG__TYPE_INT) return progsg__range_open(node->type);
    int extreme = progsg__range_extreme(node);
    return progsg__range_between(
        extreme > 0 ? PROGSG__MAX(in[1].low, in[2].low) : PROGSG__MIN(in[1].low, in[2].low),
        extreme < 0 ? PROGSG__MIN(in[1].high, in[2].high) : PROGSG__MAX(in[1].high, in[2].high));
}

/* in[k] is the range of operand k, and exactly zero where there is none. */
PROGSG__FN progsg__ir_range progsg__range_apply(const progsg__ir_node *node,
                                                const progsg__ir_range *in) {
    progsg__ir_type type = node->type;
    if (node->kind == PROGSG__IR_SELECT) return progsg__range_select(node, in);
    if (node->kind == PROGSG__IR_MATH) return progsg__range_math(node, in[0], in[1]);
    if (node->kind == PROGSG__IR_BITS) return progsg__range_open(type);
    int is_exact = in[0].is_exact && in[1].is_exact;
    int is_whole = node->in[0]->type.kind == PROGSG__TYPE_INT;
    if (progsg__ir_is_comparison(node))
        return is_whole || is_exact ? progsg__range_compare(node->op, in[0], in[1])
                                    : progsg__range_open(type);
    is_whole &= type.kind == PROGSG__TYPE_INT;
    if (!is_whole && !is_exact) return progsg__range_open(type);
    if (node->kind == PROGSG__IR_CAST) {
        if (!is_whole) return progsg__range_real(in[0].low, type);
        return is_exact ? progsg__range_integer((uint64_t)in[0].value, type)
                        : progsg__range_wrap(node, in[0]);
    }
    if (!is_whole) return progsg__range_fold_real(node->op, type, in[0].low, in[1].low);
    return is_exact ? progsg__range_fold(node->op, type, in[0].value, in[1].value)
                    : progsg__range_wrap(node, progsg__range_interval(node, in[0], in[1]));
}

/* The value of a literal, perhaps negated or converted. NULL, the rest of a list, is zero. */
PROGSG__FN progsg__ir_range progsg__range_literal(const progsg__expr *expr, progsg__ir_type type) {
    double sign = 1;
    for (; expr; expr = expr->a) {
        if (expr->kind == PROGSG__EXPR_FLOAT) return progsg__range_real(sign * expr->real, type);
        if (expr->kind == PROGSG__EXPR_INT && type.kind == PROGSG__TYPE_INT && sign > 0)
            return progsg__range_integer((uint64_t)expr->integer, type);
        if (expr->kind == PROGSG__EXPR_INT)
            return progsg__range_real(sign * (double)expr->integer, type);
        if (expr->kind == PROGSG__EXPR_UNARY && expr->op == PROGSG__DO_NEGATE)
            sign = -sign;
        else if (expr->kind != PROGSG__EXPR_CAST)
            return progsg__range_open(type);
    }
    return progsg__range_real(0, type);
}

PROGSG__FN int progsg__range_is_table(const progsg__ir_object *object) {
    return object->init && !object->is_stored;
}

/* What a LOAD gives, from its subscripts' ranges: exact only for one element of a table. */
PROGSG__FN progsg__ir_range progsg__range_load(const progsg__ir_node *load,
                                               const progsg__ir_range *index) {
    const progsg__ir_object *object = load->access->object;
    const progsg__expr *item = object->init;
    if (!progsg__range_is_table(object) || object->parent) return progsg__range_open(load->type);
    for (int32_t d = 0; d < object->dims; d++) {
        if (!index[d].is_exact || index[d].low < 0 || !object->extent[d] ||
            index[d].low >= object->extent[d]->range.low ||
            (item && item->kind != PROGSG__EXPR_LIST))
            return progsg__range_open(load->type);
        item = item && index[d].value < item->item_count ? item->items[index[d].value] : NULL;
    }
    return progsg__range_literal(item, load->type);
}

#endif
