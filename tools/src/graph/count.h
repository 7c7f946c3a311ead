/* How often a loop runs: from its exit conditions to the least and most trips.
 *
 * Linear conditions are solved, and others are stepped through, with bounded work. Loops around it
 * may be pinned to one iteration; those that are not stand for all of theirs. */
#ifndef PROGSG__COUNT_H
#define PROGSG__COUNT_H

#include "form.h"

enum {
    PROGSG__COUNT_STEPS = 1 << 17, /* through one loop */
    PROGSG__COUNT_PATIENCE = 130,  /* steps once the outcome is uncertain, or the work is spent */
    PROGSG__COUNT_WORK = 1 << 24   /* evaluations for a whole kernel */
};

typedef struct progsg__count {
    double least, most; /* most is OPEN when it is unknown, and least too when it never ends */
} progsg__count;

static progsg__ir_range progsg__count_value(progsg__ir *ir, progsg__ir_node *node, int depth);

static progsg__ir_range progsg__count_form(progsg__ir *ir, const progsg__ir_form *form, int depth) {
    progsg__ir_range sum = progsg__range_between(form->offset, form->offset);
    for (int32_t i = 0; i < form->count; i++)
        sum = progsg__range_add(sum, form->factor[i],
                                progsg__count_value(ir, form->symbol[i], depth + 1));
    if (sum.low != sum.high || fabs(sum.low) >= PROGSG__IR_WHOLE) return sum;
    return progsg__range_real(sum.low, progsg__ir_integer_type(64, 0));
}

static progsg__ir_range progsg__count_compute(progsg__ir *ir, const progsg__ir_node *node,
                                              int depth) {
    progsg__ir_range in[PROGSG__MAX_DIMS];
    int is_carried = node->kind == PROGSG__IR_PHI || node->kind == PROGSG__IR_EXIT;
    if (node->has_form && (is_carried || !(node->may_wrap || node->wraps_last))) {
        progsg__ir_range sum = progsg__count_form(ir, node->form, depth);
        int is_safe = sum.is_exact ? progsg__range_fits(sum, node->type) : sum.low != sum.high;
        if (is_carried || is_safe) return sum;
    }
    if (node->kind == PROGSG__IR_COUNTER)
        return progsg__range_real(node->scope->at, progsg__ir_integer_type(64, 0));
    if (node->kind == PROGSG__IR_PHI && (ir->pinned & progsg__ir_level_bit(node->scope)))
        return node->held;
    if (node->kind == PROGSG__IR_LOAD && progsg__range_is_table(node->access->object)) {
        for (int32_t d = 0; d < node->access->object->dims; d++)
            in[d] = progsg__count_value(ir, node->access->index[d], depth + 1);
        return progsg__range_load(node, in);
    }
    if (node->kind < PROGSG__IR_CAST || (node->is_data && node->type.bits > 1)) return node->range;
    for (int k = 0; k < 3; k++)
        in[k] = progsg__count_value(ir, node->in[k] ? node->in[k] : ir->zero, depth + 1);
    return progsg__range_apply(node, in);
}

/* A node's range at the pinned iterations. */
static progsg__ir_range progsg__count_value(progsg__ir *ir, progsg__ir_node *node, int depth) {
    node = node->same;
    if (!(node->varies & ir->pinned)) return node->range;
    if (depth > 64) return progsg__range_open(node->type);
    if (node->stamp != ir->stamp) {
        ir->work++;
        node->now = progsg__count_compute(ir, node, depth);
        node->stamp = ir->stamp;
    }
    return node->now;
}

static int progsg__count_is_stepped(const progsg__ir_node *phi) {
    return phi->same == phi && !phi->has_form;
}

/* Moves a pinned loop on by one iteration. Returns 0 when it has no scalar left to follow. */
static int progsg__count_step(progsg__ir *ir, progsg__ir_scope *loop) {
    int is_following = 0;
    progsg__ir_node *phi = NULL;
    for (phi = loop->phis; phi; phi = phi->next_phi) {
        ir->work++;
        if (!progsg__count_is_stepped(phi)) continue;
        int is_known = !phi->is_data && progsg__range_is_finite(phi->held);
        phi->coming = is_known ? progsg__count_value(ir, phi->in[1], 0) : phi->range;
        is_following |= is_known;
    }
    for (phi = loop->phis; phi; phi = phi->next_phi) phi->held = phi->coming;
    loop->at++;
    ir->stamp++;
    return is_following;
}

/* Pins a loop to an iteration: 0, or one not before the last. */
PROGSG__FN void progsg__count_pin(progsg__ir *ir, progsg__ir_scope *loop, double at) {
    if (at == 0) {
        for (progsg__ir_node *phi = loop->phis; phi; phi = phi->next_phi)
            if (progsg__count_is_stepped(phi)) phi->held = progsg__count_value(ir, phi->in[0], 0);
        loop->at = 0;
    }
    ir->pinned |= progsg__ir_level_bit(loop);
    ir->stamp++;
    int is_near = at - loop->at <= (ir->work < PROGSG__COUNT_WORK ? 4096 : PROGSG__COUNT_PATIENCE);
    while (is_near && loop->at < at && progsg__count_step(ir, loop)) continue;
    for (progsg__ir_node *phi = loop->phis; phi && !is_near; phi = phi->next_phi)
        phi->held = phi->range;
    loop->at = at;
}

PROGSG__FN void progsg__count_unpin(progsg__ir *ir, const progsg__ir_scope *loop) {
    ir->pinned &= ~progsg__ir_level_bit(loop);
    ir->stamp++;
}

/* Writes `comparison == wanted` on integers as form > 0. For == and != the form is the difference.
 */
PROGSG__FN int progsg__count_inequality(const progsg__ir_node *node, int wanted,
                                        progsg__ir_form *form) {
    if (!progsg__ir_is_comparison(node) || node->in[0]->type.kind != PROGSG__TYPE_INT) return 0;
    progsg__ir_node *a = progsg__ir_in(node, 0), *b = progsg__ir_in(node, 1);
    int is_less = (node->op <= PROGSG__DO_LE) == wanted;
    if (a->may_wrap || b->may_wrap ||
        !progsg__form_difference(is_less ? b : a, is_less ? a : b, form))
        return 0;
    if (node->op < PROGSG__DO_EQ)
        form->offset += (node->op == PROGSG__DO_LE || node->op == PROGSG__DO_GE) == wanted;
    return 1;
}

/* Adds a test whose `rest` is still its whole form. i < min(a, b) becomes i < a and i < b. */
static void progsg__count_add(progsg__ir_scope *loop, progsg__ir_test test, int depth) {
    for (int32_t i = 0; test.is_linear && !test.is_unequal && depth < 3 && i < test.rest.count;
         i++) {
        progsg__ir_node *symbol = test.rest.symbol[i];
        if (progsg__range_extreme(symbol) * test.rest.factor[i] >= 0 ||
            progsg__ir_in(symbol, 1)->may_wrap || progsg__ir_in(symbol, 2)->may_wrap)
            continue;
        double factor = progsg__form_take(&test.rest, symbol);
        for (int k = 1; k <= 2; k++) {
            progsg__ir_test part = test;
            part.is_linear = progsg__form_add_node(&part.rest, factor, symbol->in[k]);
            progsg__count_add(loop, part, depth + 1);
        }
        return;
    }
    if (test.is_linear) test.slope = progsg__form_take(&test.rest, loop->counter);
    if (progsg__form_varies(&test.rest) & progsg__ir_level_bit(loop)) test.is_linear = 0;
    if (loop->test_count == PROGSG__IR_MAX_TESTS)
        loop->has_more_tests = 1;
    else
        loop->tests[loop->test_count++] = test;
}

static void progsg__count_gather(progsg__ir_scope *loop, progsg__ir_node *node, int wanted,
                                 int extra, int depth) {
    if (!node || progsg__ir_equals(node, wanted)) return;
    node = node->same;
    progsg__operator op = node->kind == PROGSG__IR_OPERATOR ? node->op : PROGSG__DO_NONE;
    if (depth > 24 || loop->has_more_tests) {
        loop->has_more_tests = 1;
    } else if (op == PROGSG__DO_NOT && !node->is_constant) {
        progsg__count_gather(loop, node->in[0], !wanted, extra, depth + 1);
    } else if (op == (wanted ? PROGSG__DO_AND : PROGSG__DO_OR) && progsg__ir_is_truth(node->type)) {
        progsg__count_gather(loop, node->in[0], wanted, extra, depth + 1);
        progsg__count_gather(loop, node->in[1], wanted, extra, depth + 1);
    } else {
        progsg__ir_test test;
        memset(&test, 0, sizeof test);
        test.node = node;
        test.wanted = wanted;
        test.extra = extra;
        test.is_unequal = op == (wanted ? PROGSG__DO_NE : PROGSG__DO_EQ);
        test.is_linear = (op < PROGSG__DO_EQ || test.is_unequal) && !node->wraps_last &&
                         progsg__count_inequality(node, wanted, &test.rest);
        progsg__count_add(loop, test, 0);
    }
}

/* The first iteration at which a linear test fails. */
static progsg__count progsg__count_linear(progsg__ir *ir, const progsg__ir_scope *loop,
                                          const progsg__ir_test *test) {
    progsg__ir_range rest =
        ir->pinned ? progsg__count_form(ir, &test->rest, 0) : progsg__form_range(&test->rest);
    progsg__count count = {0, PROGSG__IR_OPEN};
    if (test->slope == 0 || (test->slope > 0 && !test->is_unequal)) {
        int is_negative = test->is_unequal && rest.high < 0;
        if (rest.low > 0 || is_negative) count.least = PROGSG__IR_OPEN;
        if (rest.high <= 0 && (!test->is_unequal || rest.low >= 0)) count.most = 0;
        return count;
    }
    progsg__ir_range end =
        progsg__range_add(progsg__range_between(0, 0), test->slope < 0 ? 1 : -1, rest);
    double slope = fabs(test->slope);
    count.least = PROGSG__MAX(ceil(end.low / slope), 0);
    if (end.high < PROGSG__IR_OPEN) count.most = PROGSG__MAX(ceil(end.high / slope), 0);
    if (!test->is_unequal) return count;
    if (end.low == end.high) {
        if (end.low < 0 || fmod(end.low, slope) != 0) count.least = count.most = PROGSG__IR_OPEN;
    } else if (end.low < 0 || slope != 1) {
        /* A loop's only test is trusted to be met when data decides it. */
        int is_trusted = loop->test_count == 1 && (test->node->rests & PROGSG__IR_ASSERTED);
        if (!is_trusted) count.most = PROGSG__IR_OPEN;
    }
    return count;
}

/* Counts `counter op constant` in integers, for a start that is too large for a form. Gives OPEN
 * for any other test, and for a counter that wraps before it fails. */
static double progsg__count_wide(const progsg__ir_scope *loop, const progsg__ir_test *test) {
    const progsg__ir_node *node = test->node;
    if (!progsg__ir_is_comparison(node) || node->in[0]->type.kind != PROGSG__TYPE_INT ||
        node->in[0]->type.bits != 64)
        return PROGSG__IR_OPEN;
    int side = progsg__ir_in(node, 0)->range.is_exact;
    const progsg__ir_node *phi = progsg__ir_in(node, side), *end = progsg__ir_in(node, !side);
    if (phi->kind != PROGSG__IR_PHI || phi->scope != loop || !phi->is_linear || phi->has_form ||
        phi->type.bits != 64 || !end->range.is_exact || !progsg__ir_in(phi, 0)->range.is_exact)
        return PROGSG__IR_OPEN;
    /* In an order in which the counter rises from 0 to all ones. */
    uint64_t flip =
        (phi->type.is_unsigned ? 0 : (uint64_t)1 << 63) ^ (phi->step < 0 ? UINT64_MAX : 0);
    uint64_t from = (uint64_t)progsg__ir_in(phi, 0)->range.value ^ flip;
    uint64_t to = (uint64_t)end->range.value ^ flip, step = (uint64_t)fabs(phi->step);
    uint64_t steps = (to - from) / step;
    if (test->is_unequal) return (to - from) % step ? PROGSG__IR_OPEN : (double)steps;
    int is_less = ((node->op <= PROGSG__DO_LE) == test->wanted) ^ side ^ (phi->step < 0);
    uint64_t is_strict = (node->op == PROGSG__DO_LT || node->op == PROGSG__DO_GT) == test->wanted;
    if (node->op >= PROGSG__DO_EQ || !is_less || from >= to) return PROGSG__IR_OPEN;
    steps = (to - is_strict - from) / step;
    return from + steps * step > UINT64_MAX - step ? PROGSG__IR_OPEN : (double)(steps + 1);
}

/* Narrows a count by the tests that are not linear. */
static void progsg__count_simulate(progsg__ir *ir, progsg__ir_scope *loop, progsg__count *count) {
    int32_t steps = ir->work < PROGSG__COUNT_WORK ? PROGSG__COUNT_STEPS : PROGSG__COUNT_PATIENCE;
    progsg__count_pin(ir, loop, 0);
    for (int32_t at = 0; at < count->most; at++) {
        if (at == steps) {
            count->least = PROGSG__MIN(count->least, at);
            break;
        }
        for (int32_t i = 0; i < loop->test_count; i++) {
            const progsg__ir_test *test = &loop->tests[i];
            if (test->is_linear) continue;
            progsg__ir_range value = progsg__count_value(ir, test->node, 0);
            if (value.low == value.high && value.low == test->wanted) continue;
            count->least = PROGSG__MIN(count->least, at + test->extra);
            if (value.low == value.high) count->most = PROGSG__MIN(count->most, at + test->extra);
            steps = PROGSG__MIN(steps, at + PROGSG__COUNT_PATIENCE);
        }
        (void)progsg__count_step(ir, loop);
    }
    progsg__count_unpin(ir, loop);
}

/* Whether stepping can tell anything about a test. */
PROGSG__FN int progsg__count_is_computable(const progsg__ir_test *test) {
    return !test->node->is_data || (test->node->rests & PROGSG__IR_ASSERTED);
}

PROGSG__FN progsg__count progsg__count_trips(progsg__ir *ir, progsg__ir_scope *loop) {
    progsg__count count = {loop->has_more_tests ? 0 : PROGSG__IR_OPEN, PROGSG__IR_OPEN};
    int must_step = 0;
    double wide;
    for (int32_t i = 0; i < loop->test_count; i++) {
        const progsg__ir_test *test = &loop->tests[i];
        progsg__count own = {0, PROGSG__IR_OPEN};
        if (test->is_linear) {
            own = progsg__count_linear(ir, loop, test);
        } else if ((wide = progsg__count_wide(loop, test)) < PROGSG__IR_OPEN) {
            own.least = own.most = wide;
        } else if (progsg__count_is_computable(test)) {
            must_step = 1;
            continue;
        }
        count.least = PROGSG__MIN(count.least, own.least + test->extra);
        count.most = PROGSG__MIN(count.most, own.most + test->extra);
    }
    if (must_step) progsg__count_simulate(ir, loop, &count);
    return count;
}

/* Whether every iteration that runs stays within the room that a test leaves. */
static int progsg__count_is_bound(const progsg__ir_test *test) {
    if (!test->is_linear || !test->rest.count || test->slope == 0) return 0;
    if (!test->is_unequal && !test->extra) return test->slope < 0;
    if (test->is_unequal ? fabs(test->slope) != 1 : test->slope > 0) return 0;
    progsg__ir_range rest = progsg__form_range(&test->rest);
    double least = test->slope < 0 ? rest.low : -rest.high;
    return least >= 0 || (!test->extra && least <= -PROGSG__IR_OPEN);
}

/* Reads a loop's tests anew, and counts it over all iterations of the loops around it. */
PROGSG__FN void progsg__count_loop(progsg__ir *ir, progsg__ir_scope *loop) {
    loop->test_count = loop->has_more_tests = 0;
    loop->bound = NULL;
    loop->rests = 0;
    progsg__count_gather(loop, loop->test, 1, 0, 0);
    progsg__count_gather(loop, loop->again, 1, 1, 0);
    for (int32_t i = loop->test_count - 1; i >= 0; i--) {
        loop->rests |= loop->tests[i].node->rests;
        if (progsg__count_is_bound(&loop->tests[i])) loop->bound = &loop->tests[i];
    }
    progsg__count count = progsg__count_trips(ir, loop);
    loop->least = count.least;
    loop->most = count.most;
}

/* The most iterations that a loop is taken to run. */
PROGSG__FN double progsg__count_most(const progsg__ir_scope *loop) {
    return PROGSG__MIN(loop->most, loop->limit);
}

PROGSG__FN int progsg__count_is_fixed(const progsg__ir_scope *loop) {
    return loop->least == loop->most && loop->most < PROGSG__IR_OPEN;
}

/* The value that a variable has after a short loop, which need not be linear. */
PROGSG__FN progsg__ir_range progsg__count_final(progsg__ir *ir, const progsg__ir_node *after) {
    progsg__ir_scope *loop = after->loop;
    progsg__count_pin(ir, loop, 0);
    progsg__count_pin(ir, loop, loop->most - !loop->test);
    progsg__ir_range value = progsg__count_value(ir, after->in[0], 0);
    progsg__count_unpin(ir, loop);
    return value;
}

#endif
