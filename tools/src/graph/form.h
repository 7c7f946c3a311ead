/* Affine forms over loop counters and opaque values: sums, comparisons and bounds. A function that
 * builds a form returns 0 when the result has too many terms or numbers too large to be exact. */
#ifndef PROGSG__FORM_H
#define PROGSG__FORM_H

#include "range.h"

PROGSG__FN void progsg__form_constant(progsg__ir_form *form, double offset) {
    form->offset = offset;
    form->count = 0;
}

PROGSG__FN void progsg__form_of(progsg__ir_node *node, progsg__ir_form *form) {
    node = node->same;
    if (node->range.is_exact) {
        progsg__form_constant(form, node->range.low);
    } else if (node->has_form) {
        *form = *node->form;
    } else {
        form->offset = 0;
        form->count = 1;
        form->symbol[0] = node;
        form->factor[0] = 1;
    }
}

/* sum += factor * term. On failure only the offset of sum is meaningful. */
PROGSG__FN int progsg__form_add(progsg__ir_form *sum, double factor, const progsg__ir_form *term) {
    progsg__ir_form old = *sum;
    int32_t i = 0, j = 0;
    progsg__form_constant(sum, old.offset + factor * term->offset);
    while (i < old.count || j < term->count) {
        int order = i == old.count     ? 1
                    : j == term->count ? -1
                                       : old.symbol[i]->id - term->symbol[j]->id;
        progsg__ir_node *symbol = order <= 0 ? old.symbol[i] : term->symbol[j];
        double total = order <= 0 ? old.factor[i++] : 0;
        if (order >= 0) total += factor * term->factor[j++];
        if (total == 0) continue;
        if (sum->count == PROGSG__IR_MAX_TERMS || fabs(total) >= PROGSG__IR_WHOLE) return 0;
        sum->symbol[sum->count] = symbol;
        sum->factor[sum->count++] = total;
    }
    return 1;
}

PROGSG__FN int progsg__form_add_node(progsg__ir_form *sum, double factor, progsg__ir_node *node) {
    progsg__ir_form term;
    progsg__form_of(node, &term);
    return progsg__form_add(sum, factor, &term);
}

PROGSG__FN int progsg__form_difference(progsg__ir_node *a, progsg__ir_node *b,
                                       progsg__ir_form *form) {
    progsg__form_of(a, form);
    return progsg__form_add_node(form, -1, b);
}

/* Removes a symbol, and returns the factor that it had. */
PROGSG__FN double progsg__form_take(progsg__ir_form *form, const progsg__ir_node *symbol) {
    double factor = 0;
    int32_t kept = 0;
    for (int32_t i = 0; i < form->count; i++) {
        if (form->symbol[i] == symbol) {
            factor = form->factor[i];
        } else {
            form->symbol[kept] = form->symbol[i];
            form->factor[kept++] = form->factor[i];
        }
    }
    form->count = kept;
    return factor;
}

PROGSG__FN uint32_t progsg__form_varies(const progsg__ir_form *form) {
    uint32_t varies = 0;
    for (int32_t i = 0; i < form->count; i++) varies |= form->symbol[i]->varies;
    return varies;
}

/* Of the terms alone. */
PROGSG__FN uint64_t progsg__form_hash(const progsg__ir_form *form) {
    uint64_t hash = 1;
    for (int32_t i = 0; i < form->count; i++)
        hash = progsg__ir_mix_real(progsg__ir_mix(hash, (uint64_t)form->symbol[i]->id),
                                   form->factor[i]);
    return hash;
}

PROGSG__FN int progsg__form_same_value(progsg__ir_node *a, progsg__ir_node *b) {
    progsg__ir_form gap;
    return progsg__form_difference(a, b, &gap) && !gap.count && gap.offset == 0;
}

PROGSG__FN int64_t progsg__form_gcd(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? -a : a;
}

/* The greatest common divisor of the factors; 0 for a constant. */
PROGSG__FN double progsg__form_divisor(const progsg__ir_form *form) {
    int64_t divisor = 0;
    for (int32_t i = 0; i < form->count; i++)
        divisor = progsg__form_gcd(divisor, (int64_t)form->factor[i]);
    return (double)divisor;
}

/* With every symbol free within its own range. */
PROGSG__FN progsg__ir_range progsg__form_box(const progsg__ir_form *form) {
    progsg__ir_range sum = progsg__range_between(form->offset, form->offset);
    for (int32_t i = 0; i < form->count; i++)
        sum = progsg__range_add(sum, form->factor[i], form->symbol[i]->range);
    return sum;
}

/* For a loop with a bound: a form, without its counter, that is at least |slope| * iteration. */
PROGSG__FN void progsg__form_room(const progsg__ir_scope *loop, progsg__ir_form *room) {
    const progsg__ir_test *bound = loop->bound;
    progsg__form_constant(room, fabs(bound->slope) * bound->extra - 1);
    (void)progsg__form_add(room, bound->slope < 0 ? 1 : -1, &bound->rest);
}

/* Raises a form by replacing its innermost rising counter with that loop's bound, so that in a
 * triangular nest i + j is not taken for twice the size. Returns 0 when none is left. */
PROGSG__FN int progsg__form_raise(progsg__ir_form *form) {
    for (int32_t i = form->count - 1; i >= 0; i--) {
        const progsg__ir_scope *loop = form->symbol[i]->scope;
        if (form->symbol[i] != loop->counter || !loop->bound || form->factor[i] < 0) continue;
        progsg__ir_form raised = *form, room;
        progsg__form_room(loop, &room);
        double factor = progsg__form_take(&raised, loop->counter) / fabs(loop->bound->slope);
        if (!progsg__form_add(&raised, factor, &room)) return 0;
        *form = raised;
        return 1;
    }
    return 0;
}

/* The largest value of sign * form. */
static double progsg__form_most(const progsg__ir_form *form, double sign) {
    progsg__ir_form left;
    progsg__form_constant(&left, 0);
    (void)progsg__form_add(&left, sign, form);
    double most = progsg__form_box(&left).high;
    while (progsg__form_raise(&left)) most = fmin(most, floor(progsg__form_box(&left).high + 1e-6));
    return most;
}

/* Holds in the bodies of the loops whose counters it has. */
PROGSG__FN progsg__ir_range progsg__form_range(const progsg__ir_form *form) {
    double low = -progsg__form_most(form, -1), high = progsg__form_most(form, 1);
    return low <= high ? progsg__range_between(low, high) : progsg__form_box(form);
}

#endif
