/* What one node is worth, given its operands: its range, its affine form, and for a PHI the step
 * by which it moves. A step comes from the previous sweep, since the update stands later. */
#ifndef PROGSG__EVOLVE_H
#define PROGSG__EVOLVE_H

#include "count.h"

/* Whether every term and the offset are multiples of a number. */
static int progsg__evolve_divides(double divisor, const progsg__ir_form *form) {
    return divisor != 0 && fmod(form->offset, divisor) == 0 &&
           fmod(progsg__form_divisor(form), divisor) == 0;
}

/* An operand's constant; in unsigned sums, the upper half of the type counts as negative. */
static double progsg__evolve_addend(const progsg__ir_node *node, const progsg__ir_node *operand) {
    if (!node->type.is_unsigned || node->type.bits < 32) return operand->range.low;
    return progsg__range_integer((uint64_t)operand->range.value,
                                 progsg__ir_integer_type(node->type.bits, 0))
        .low;
}

static int progsg__evolve_sum(const progsg__ir_node *node, progsg__ir_form *form) {
    for (int k = 0; k < 2; k++) {
        progsg__ir_node *operand = progsg__ir_in(node, k);
        double sign = k && node->op == PROGSG__DO_SUB ? -1 : 1;
        if (operand->range.is_exact && (k || node->op == PROGSG__DO_ADD))
            form->offset += sign * progsg__evolve_addend(node, operand);
        else if (!progsg__form_add_node(form, sign, operand))
            return 0;
    }
    return 1;
}

/* Adds an integer operator's value to a form, if that is affine. */
static int progsg__evolve_operator(const progsg__ir_node *node, progsg__ir_form *form) {
    progsg__ir_node *a = progsg__ir_in(node, 0), *b = progsg__ir_in(node, 1);
    if (node->op == PROGSG__DO_ADD || node->op == PROGSG__DO_SUB)
        return progsg__evolve_sum(node, form);
    if (node->op == PROGSG__DO_NEGATE) return progsg__form_add_node(form, -1, a);
    if (node->op == PROGSG__DO_MUL && a->range.is_exact)
        return progsg__form_add_node(form, a->range.low, b);
    if (!b || node->op > PROGSG__DO_OR) return 0;
    progsg__ir_form left;
    progsg__form_of(a, &left);
    int bits = 0;
    (void)frexp(b->range.high, &bits);
    if (node->op == PROGSG__DO_OR) /* of bits that the other lacks */
        return b->range.low >= 0 && bits < 48 && progsg__evolve_divides(ldexp(1, bits), &left) &&
               progsg__evolve_sum(node, form);
    int shifts = node->op == PROGSG__DO_SHL || node->op == PROGSG__DO_SHR;
    if (!b->range.is_exact || (shifts && (b->range.low < 0 || b->range.low > 48))) return 0;
    double by = shifts ? exp2(b->range.low) : b->range.low;
    if (node->op == PROGSG__DO_MUL || node->op == PROGSG__DO_SHL)
        return progsg__form_add(form, by, &left);
    if ((node->op != PROGSG__DO_DIV && node->op != PROGSG__DO_SHR) || a->may_wrap ||
        !progsg__evolve_divides(by, &left))
        return 0;
    *form = left;
    form->offset /= by;
    for (int32_t i = 0; i < form->count; i++) form->factor[i] /= by;
    return 1;
}

/* Whether a node is also computed by the test that ends its loop. */
static int progsg__evolve_is_tested(const progsg__ir_node *node) {
    const progsg__ir_node *test = node->scope->loop->test;
    return test && (node->kind == PROGSG__IR_PHI || node->id <= test->id);
}

/* Gives a node a form, unless a narrow type may wrap it. */
static int progsg__evolve_adopt(progsg__ir *ir, progsg__ir_node *node,
                                const progsg__ir_form *form) {
    if (fabs(form->offset) >= PROGSG__IR_WHOLE) return 0;
    if (!form->count) {
        node->range = progsg__range_real(form->offset, node->type);
        return 1;
    }
    const progsg__ir_scope *loop = node->scope->loop;
    progsg__ir_range range = progsg__form_range(form), reach = range;
    if (progsg__evolve_is_tested(node)) {
        progsg__ir_form rest = *form;
        reach = progsg__range_add(range, progsg__form_take(&rest, loop->counter),
                                  progsg__range_between(0, 1));
    }
    int can_wrap = node->type.bits < 32 || node->type.is_unsigned ||
                   (node->kind == PROGSG__IR_CAST && node->is_index);
    int overflows = can_wrap && !progsg__range_fits(reach, node->type);
    if (node->kind == PROGSG__IR_PHI) {
        int is_certain = progsg__range_is_finite(reach) ||
                         (loop->least >= PROGSG__IR_OPEN && progsg__ir_in(node, 0)->range.is_exact);
        node->wraps |= overflows && is_certain;
        if (node->wraps) return 0;
    } else if (overflows && progsg__range_fits(range, node->type)) {
        node->wraps_last = 1;
    } else if (overflows && node->type.bits < 32) {
        return 0;
    } else if (overflows && progsg__range_is_finite(range)) {
        node->may_wrap = 1;
    }
    if (!node->form) node->form = PROGSG__TEMP(ir->job, progsg__ir_form, 1);
    *node->form = *form;
    node->has_form = 1;
    node->range = node->may_wrap ? progsg__range_wrapped(node) : range;
    if (node->type.is_unsigned && node->range.high >= 0)
        node->range.low = PROGSG__MAX(node->range.low, 0);
    return 1;
}

/* Follows a PHI through the constants that are added to it. */
static void progsg__evolve_follow(progsg__ir_node *node, const progsg__ir_node *from,
                                  double delta) {
    if (!from->base || fabs(from->delta + delta) >= PROGSG__IR_WHOLE) return;
    if (node->kind != PROGSG__IR_SELECT && node->type.bits < from->base->type.bits) return;
    node->base = from->base;
    node->delta = from->delta + delta;
}

static void progsg__evolve_base(progsg__ir_node *node) {
    const progsg__ir_node *a = node->in[0], *b = node->in[1], *c = node->in[2];
    if (node->kind == PROGSG__IR_SELECT) {
        if (a->same->is_constant && a->same->range.is_exact)
            progsg__evolve_follow(node, a->same->range.low != 0 ? b : c, 0);
        else if (b->base == c->base && b->delta == c->delta)
            progsg__evolve_follow(node, b, 0);
    }
    if (node->type.kind != PROGSG__TYPE_INT || a->type.kind != PROGSG__TYPE_INT) return;
    if (node->kind == PROGSG__IR_CAST) progsg__evolve_follow(node, a, 0);
    if (node->op != PROGSG__DO_ADD && node->op != PROGSG__DO_SUB) return;
    if (b->same->range.is_exact)
        progsg__evolve_follow(
            node, a, (node->op == PROGSG__DO_ADD ? 1 : -1) * progsg__evolve_addend(node, b->same));
    else if (a->same->range.is_exact && node->op == PROGSG__DO_ADD)
        progsg__evolve_follow(node, b, progsg__evolve_addend(node, a->same));
}

PROGSG__FN void progsg__evolve_inherit(progsg__ir_node *node, const progsg__ir_node *operand) {
    operand = operand->same;
    node->varies |= operand->varies;
    node->rests |= operand->rests;
    node->is_data |= operand->is_data;
    node->is_index &= operand->is_index;
    node->is_constant &= operand->is_constant;
}

/* Closes the open top of a SELECT whose condition limits its values, as in the size of a last
 * tile, i + 64 > n ? n - i : 64. */
static void progsg__evolve_limit(progsg__ir_node *node) {
    const progsg__ir_node *test = progsg__ir_in(node, 0);
    int is_negated = test->kind == PROGSG__IR_OPERATOR && test->op == PROGSG__DO_NOT;
    if (is_negated) test = progsg__ir_in(test, 0);
    if (node->range.high < PROGSG__IR_OPEN || test->op >= PROGSG__DO_EQ) return;
    double most = -PROGSG__IR_OPEN;
    for (int k = 1; k <= 2; k++) {
        progsg__ir_form sum; /* of the value and a number that is at least 1 when it is chosen */
        double high = progsg__ir_in(node, k)->range.high;
        if (progsg__count_inequality(test, (k == 1) != is_negated, &sum) &&
            progsg__form_add_node(&sum, 1, node->in[k]) && !sum.count)
            high = fmin(high, sum.offset - 1);
        most = fmax(most, high);
    }
    node->range.high = fmax(most, node->range.low);
}

/* Casts, operators, selects, library functions and bit ranges. */
PROGSG__FN void progsg__evolve_pure(progsg__ir *ir, progsg__ir_node *node) {
    progsg__ir_range in[3];
    int may_wrap = 0;
    node->is_constant = node->is_index = 1;
    for (int k = 0; k < 3; k++) {
        const progsg__ir_node *operand = (node->in[k] ? node->in[k] : ir->zero)->same;
        progsg__evolve_inherit(node, operand);
        in[k] = operand->range;
        may_wrap |= operand->may_wrap;
        node->wraps_last |= operand->wraps_last && operand->scope->loop == node->scope->loop &&
                            progsg__evolve_is_tested(node);
    }
    node->range = progsg__range_apply(node, in);
    progsg__evolve_base(node);
    if (node->range.is_exact || node->type.kind != PROGSG__TYPE_INT ||
        node->in[0]->type.kind != PROGSG__TYPE_INT)
        return;
    if (node->kind == PROGSG__IR_SELECT) progsg__evolve_limit(node);
    progsg__ir_form form;
    progsg__form_constant(&form, 0);
    if (progsg__ir_is_comparison(node)) {
        if (!may_wrap && !node->wraps_last &&
            progsg__form_difference(node->in[0], node->in[1], &form) && !form.count) {
            in[0] = progsg__range_real(form.offset, ir->zero->type);
            in[1] = ir->zero->range;
            node->range = progsg__range_apply(node, in);
        }
        return;
    }
    int is_affine = 0;
    if (node->kind == PROGSG__IR_CAST) is_affine = progsg__form_add_node(&form, 1, node->in[0]);
    if (node->kind == PROGSG__IR_SELECT && in[0].is_exact)
        is_affine = progsg__form_add_node(&form, 1, node->in[in[0].low != 0 ? 1 : 2]);
    if (node->kind == PROGSG__IR_OPERATOR && !progsg__ir_is_truth(node->type))
        is_affine = progsg__evolve_operator(node, &form);
    /* A sum that wrapped in a narrower type is another number in a wider one. */
    if (may_wrap && node->is_index && node->kind == PROGSG__IR_CAST &&
        node->in[0]->type.bits < node->type.bits)
        is_affine = 0;
    node->may_wrap = may_wrap;
    if (!is_affine || !progsg__evolve_adopt(ir, node, &form)) node->may_wrap = 0;
}

/* Whether a PHI only trades places with others that start at the same constant, as the subscripts
 * of swapped pointers do. */
static int progsg__evolve_only_trades(const progsg__ir_node *phi) {
    const progsg__ir_node *other = phi->in[1], *first = progsg__ir_in(phi, 0);
    for (int looks = 0; looks < 8 && other != phi; looks++, other = other->in[1])
        if (other->kind != PROGSG__IR_PHI || other->scope != phi->scope ||
            progsg__ir_in(other, 0) != first)
            return 0;
    return other == phi && first->is_constant;
}

PROGSG__FN void progsg__evolve_phi(progsg__ir *ir, progsg__ir_node *phi) {
    const progsg__ir_node *update = phi->in[1];
    progsg__ir_node *first = progsg__ir_in(phi, 0);
    if (update == phi || progsg__evolve_only_trades(phi)) {
        phi->same = first;
        progsg__evolve_follow(phi, phi->in[0], 0);
        return;
    }
    phi->base = phi;
    phi->is_linear = update->base == phi;
    phi->step = update->delta;
    if (phi->is_linear && phi->type.kind == PROGSG__TYPE_INT && phi->type.bits < 64)
        phi->step = progsg__range_real(phi->step, progsg__ir_integer_type(phi->type.bits, 0)).low;
    if (phi->is_linear && phi->step == 0) {
        phi->same = first;
        return;
    }
    phi->rests = first->rests | phi->carried_rests;
    phi->is_data = first->is_data || phi->carries_data;
    phi->varies = progsg__ir_levels(phi->scope);
    phi->range = progsg__range_open(phi->type);
    progsg__ir_form form;
    progsg__form_of(first, &form);
    if (phi->is_linear && progsg__form_add_node(&form, phi->step, phi->scope->counter))
        (void)progsg__evolve_adopt(ir, phi, &form);
}

/* What a failed test says about the value that it leaves, as n < 64 after while (n >= 64). */
static void progsg__evolve_remainder(progsg__ir_node *node) {
    const progsg__ir_scope *loop = node->loop;
    progsg__ir_form gap;
    if (loop->has_break || !loop->test || node->type.kind != PROGSG__TYPE_INT ||
        node->range.high < PROGSG__IR_OPEN || loop->test->same->op >= PROGSG__DO_EQ ||
        loop->test->same->wraps_last)
        return;
    if (progsg__count_inequality(loop->test->same, 0, &gap) &&
        progsg__form_add_node(&gap, 1, node->in[0]) && !gap.count)
        node->range.high = fmax(gap.offset - 1, node->range.low);
}

PROGSG__FN void progsg__evolve_exit(progsg__ir *ir, progsg__ir_node *node) {
    progsg__ir_scope *loop = node->loop;
    progsg__ir_node *value = progsg__ir_in(node, 0);
    const progsg__ir_node *phi = node->in[0]->base;
    int is_counted = !loop->has_break && progsg__count_is_fixed(loop);
    double last = loop->most - !loop->test;
    if (phi && phi->scope == loop && phi->is_linear && !loop->has_break &&
        (is_counted || phi->step == 0))
        progsg__evolve_follow(node, phi->in[0], node->in[0]->delta + phi->step * last);
    if (node->in[1] ? !loop->has_break && (value->is_constant || value->id < loop->enter->id)
                    : progsg__ir_equals(value, 0)) {
        node->same = value;
        return;
    }
    node->rests = value->rests | loop->rests;
    node->range = progsg__range_open(node->type);
    if (is_counted && node->type.kind == PROGSG__TYPE_INT) {
        progsg__ir_form form;
        progsg__form_of(value, &form);
        form.offset += progsg__form_take(&form, loop->counter) * last;
        if (!(progsg__form_varies(&form) >> (loop->region.levels - 1)) &&
            progsg__evolve_adopt(ir, node, &form))
            return;
        if (!value->is_data && last <= (double)PROGSG__COUNT_PATIENCE) {
            progsg__ir_range final_value = progsg__count_final(ir, node);
            if (final_value.is_exact) node->range = final_value;
        }
    }
    progsg__evolve_remainder(node);
    node->varies = progsg__ir_levels(node->scope);
    node->is_data = 1;
}

/* Takes from an assertion the bounds that it puts on unknown values. */
PROGSG__FN void progsg__evolve_assert(const progsg__ir_node *node, int depth) {
    progsg__ir_form form;
    node = node->same;
    if (node->kind == PROGSG__IR_OPERATOR && node->op == PROGSG__DO_AND && depth < 32 &&
        progsg__ir_is_truth(node->type)) {
        progsg__evolve_assert(node->in[0], depth + 1);
        progsg__evolve_assert(node->in[1], depth + 1);
    }
    if (node->op == PROGSG__DO_NE || !progsg__count_inequality(node, 1, &form)) return;
    int is_equal = node->op == PROGSG__DO_EQ;
    for (int32_t i = 0; i < form.count; i++) {
        progsg__ir_node *symbol = form.symbol[i];
        progsg__ir_form rest = form;
        double factor = progsg__form_take(&rest, symbol);
        double most = progsg__form_box(&rest).high;
        if (symbol->is_index || most >= PROGSG__IR_OPEN || (is_equal && rest.count)) continue;
        double edge = (!is_equal - most) / factor;
        if (factor > 0 || is_equal) symbol->promised_low = fmax(symbol->promised_low, ceil(edge));
        if (factor < 0 || is_equal)
            symbol->promised_high = fmin(symbol->promised_high, floor(edge));
    }
}

/* Brings a node's flags in line with its range and form. */
PROGSG__FN void progsg__evolve_finish(progsg__ir_node *node) {
    if (node->range.is_exact) {
        node->rests &= ~PROGSG__IR_ASSERTED;
        node->is_constant = node->is_index = !node->rests;
        node->varies = 0;
        node->is_data = node->has_form = node->may_wrap = 0;
    } else if (node->has_form) {
        node->is_index = !node->rests;
        node->varies = 0;
        node->is_data = 0;
        for (int32_t i = 0; i < node->form->count; i++)
            progsg__evolve_inherit(node, node->form->symbol[i]);
    } else if (node->promised_low > node->range.low || node->promised_high < node->range.high) {
        node->range.low = fmax(node->range.low, node->promised_low);
        node->range.high = fmax(fmin(node->range.high, node->promised_high), node->range.low);
        node->rests |= PROGSG__IR_ASSERTED;
    }
}

#endif
