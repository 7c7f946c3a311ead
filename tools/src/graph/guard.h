/* Control flow as data: scopes, guards, and the construction of SSA values for scalars.
 *
 * An assignment under a guard makes a SELECT, and a read looks through the SELECTs that its own
 * guard decides. A loop gets a PHI for a scalar when it first touches it. */
#ifndef PROGSG__GUARD_H
#define PROGSG__GUARD_H

#include "range.h"

PROGSG__FN progsg__ir_node *progsg__guard_constant(progsg__ir *ir, progsg__ir_range value,
                                                   progsg__ir_type type) {
    progsg__ir_node *node = progsg__ir_add(ir, PROGSG__IR_CONSTANT, type, NULL, NULL, NULL);
    node->range = value;
    return node;
}

PROGSG__FN progsg__ir_node *progsg__guard_integer(progsg__ir *ir, int64_t value) {
    progsg__ir_type type = progsg__ir_integer_type(64, 0);
    return value ? progsg__guard_constant(ir, progsg__range_integer((uint64_t)value, type), type)
                 : ir->zero;
}

/* a && b or a || b on truth values, where NULL is true. */
PROGSG__FN progsg__ir_node *progsg__guard_logic(progsg__ir *ir, progsg__operator op,
                                                progsg__ir_node *a, progsg__ir_node *b) {
    if (a && b) return progsg__ir_operator(ir, op, progsg__ir_integer_type(1, 1), a, b);
    return op == PROGSG__DO_OR ? NULL : a ? a : b;
}

PROGSG__FN progsg__ir_node *progsg__guard_not(progsg__ir *ir, progsg__ir_node *a) {
    return progsg__ir_operator(ir, PROGSG__DO_NOT, progsg__ir_integer_type(1, 1), a, NULL);
}

PROGSG__FN const progsg__ir_guard *progsg__guard_child(progsg__ir *ir,
                                                       const progsg__ir_guard *parent,
                                                       progsg__ir_node *literal, int negated) {
    progsg__ir_guard *guard = PROGSG__TEMP(ir->job, progsg__ir_guard, 1);
    guard->parent = parent;
    guard->literal = literal;
    guard->negated = negated;
    guard->depth = parent->depth + 1;
    guard->holds = progsg__guard_logic(ir, PROGSG__DO_AND, parent->holds,
                                       negated ? progsg__guard_not(ir, literal) : literal);
    return guard;
}

static const progsg__ir_guard *progsg__guard_lift(const progsg__ir_guard *guard, int32_t depth) {
    while (guard->depth > depth) guard = guard->parent;
    return guard;
}

PROGSG__FN int progsg__guard_implies(const progsg__ir_guard *a, const progsg__ir_guard *b) {
    return progsg__guard_lift(a, b->depth) == b;
}

PROGSG__FN int progsg__guard_opposes(const progsg__ir_guard *a, const progsg__ir_guard *b) {
    return a->parent && a->parent == b->parent && a->literal == b->literal &&
           a->negated != b->negated;
}

PROGSG__FN int progsg__guard_excludes(const progsg__ir_guard *a, const progsg__ir_guard *b) {
    a = progsg__guard_lift(a, b->depth);
    b = progsg__guard_lift(b, a->depth);
    for (; a->parent != b->parent; b = b->parent) a = a->parent;
    return progsg__guard_opposes(a, b);
}

/* Where two paths of one iteration meet. Either may be NULL. */
PROGSG__FN const progsg__ir_guard *progsg__guard_merge(progsg__ir *ir, const progsg__ir_guard *a,
                                                       const progsg__ir_guard *b) {
    if (!a || !b) return a ? a : b;
    if (progsg__guard_opposes(a, b)) return a->parent;
    const progsg__ir_guard *common = progsg__guard_lift(a, b->depth);
    for (const progsg__ir_guard *other = progsg__guard_lift(b, a->depth); common != other;) {
        common = common->parent;
        other = other->parent;
    }
    if (common == a || common == b) return common;
    return progsg__guard_child(ir, common,
                               progsg__guard_logic(ir, PROGSG__DO_OR, a->holds, b->holds), 0);
}

/* A value as seen by code under a guard. */
static progsg__ir_node *progsg__guard_peel(progsg__ir_node *value, const progsg__ir_guard *guard) {
    for (int looks = 0; looks < 256 && value->kind == PROGSG__IR_SELECT && value->guard; looks++) {
        if (progsg__guard_implies(guard, value->guard))
            value = value->in[1];
        else if (progsg__guard_excludes(guard, value->guard))
            value = value->in[2];
        else
            break;
    }
    return value;
}

/* Gives the slot a PHI in each loop entered since it was last touched. */
static void progsg__slot_touch(progsg__ir *ir, progsg__ir_slot *slot, progsg__ir_scope *loop,
                               progsg__ir_type type) {
    if (slot->loop == loop) return;
    progsg__slot_touch(ir, slot, loop->parent->loop, type);
    progsg__ir_node *phi = progsg__ir_insert(ir, loop->counter, PROGSG__IR_PHI, type);
    phi->in[0] = progsg__guard_peel(slot->value, loop->guard);
    phi->slot = slot;
    phi->outside = slot->value;
    phi->tested = slot->value = phi;
    phi->next_phi = loop->phis;
    loop->phis = phi;
    slot->loop = loop;
}

PROGSG__FN progsg__ir_node *progsg__slot_read(progsg__ir *ir, progsg__ir_slot *slot,
                                              progsg__ir_type type) {
    progsg__slot_touch(ir, slot, ir->scope->loop, type);
    return progsg__guard_peel(slot->value, ir->guard);
}

PROGSG__FN void progsg__slot_write(progsg__ir *ir, progsg__ir_slot *slot, progsg__ir_node *value,
                                   progsg__ir_type type) {
    progsg__slot_touch(ir, slot, ir->scope->loop, type);
    const progsg__ir_guard *guard = ir->guard;
    progsg__ir_node *old = slot->value;
    while (old->kind == PROGSG__IR_SELECT && old->guard && guard != slot->home) {
        if (progsg__guard_opposes(old->guard, guard)) {
            progsg__ir_node *arms[2] = {value, old->in[1]};
            value = progsg__ir_add(ir, PROGSG__IR_SELECT, type, guard->literal,
                                   arms[guard->negated], arms[!guard->negated]);
            guard = guard->parent;
        } else if (!progsg__guard_implies(old->guard, guard)) {
            break;
        }
        old = old->in[2];
    }
    slot->value = value;
    if (!guard->parent || guard == slot->home || old == ir->undefined) return;
    slot->value = progsg__ir_add(ir, PROGSG__IR_SELECT, type, guard->holds, value, old);
    slot->value->guard = guard;
}

/* Notes that a scope is a region, and so that every scope around it holds one. */
PROGSG__FN void progsg__ir_scope_keep(progsg__ir *ir, progsg__ir_scope *scope) {
    for (; scope && !scope->is_region; scope = scope->parent) {
        scope->is_region = 1;
        if (++ir->region_count > PROGSG__IR_MAX_REGIONS)
            progsg__ir_too_large(ir, PROGSG__IR_MAX_REGIONS,
                                 "loops, calls and branches with loops");
    }
}

PROGSG__FN progsg__ir_scope *progsg__ir_scope_open(progsg__ir *ir, progsg__region_kind kind,
                                                   const char *name) {
    progsg__ir_scope *scope = PROGSG__TEMP(ir->job, progsg__ir_scope, 1), *parent = ir->scope;
    scope->region.kind = kind;
    scope->region.name = name;
    scope->region.function = ir->function;
    scope->region.place = ir->place;
    scope->region.levels = (parent ? parent->region.levels : 0) + (kind == PROGSG__REGION_LOOP);
    scope->parent = parent;
    scope->loop = parent && kind != PROGSG__REGION_LOOP ? parent->loop : scope;
    scope->first_arm = scope;
    scope->guard = ir->guard;
    scope->previous = ir->last_scope;
    if (parent) ir->last_scope->next = scope;
    ir->scope = ir->last_scope = scope;
    scope->enter = progsg__ir_insert(ir, ir->last, PROGSG__IR_ENTER, progsg__ir_integer_type(0, 0));
    return scope;
}

PROGSG__FN void progsg__ir_scope_close(progsg__ir *ir) {
    ir->scope->leave = progsg__ir_insert(ir, ir->last, PROGSG__IR_LEAVE, ir->zero->type);
    ir->scope = ir->scope->parent;
}

PROGSG__FN progsg__ir_scope *progsg__loop_open(progsg__ir *ir, const char *name) {
    if (ir->scope->region.levels == PROGSG__MAX_LEVELS)
        progsg__ir_too_large(ir, PROGSG__MAX_LEVELS, "loops inside one another");
    progsg__ir_scope *loop = progsg__ir_scope_open(ir, PROGSG__REGION_LOOP, name);
    progsg__ir_scope_keep(ir, loop);
    loop->counter = progsg__ir_insert(ir, ir->last, PROGSG__IR_COUNTER, ir->zero->type);
    loop->most = loop->limit = PROGSG__IR_OPEN;
    loop->tests = PROGSG__TEMP(ir->job, progsg__ir_test, PROGSG__IR_MAX_TESTS);
    ir->guard = PROGSG__TEMP(ir->job, progsg__ir_guard, 1);
    return loop;
}

/* Ends the test that comes before the loop's body. */
PROGSG__FN void progsg__loop_test(progsg__ir_scope *loop, progsg__ir_node *test) {
    loop->test = test;
    for (progsg__ir_node *phi = loop->phis; phi; phi = phi->next_phi)
        phi->tested = phi->slot->value;
}

PROGSG__FN progsg__ir_node *progsg__loop_exit(progsg__ir *ir, progsg__ir_scope *loop,
                                              progsg__ir_node *value, progsg__ir_node *update) {
    progsg__ir_node *node = progsg__ir_add(ir, PROGSG__IR_EXIT, value->type, value, update, NULL);
    node->loop = loop;
    return node;
}

/* Closes the current loop, which goes on if the current guard and `again` hold. */
PROGSG__FN void progsg__loop_close(progsg__ir *ir, progsg__ir_node *again) {
    progsg__ir_scope *loop = ir->scope;
    const progsg__ir_guard *latch = ir->guard;
    loop->again = latch ? progsg__guard_logic(ir, PROGSG__DO_AND, latch->holds, again) : ir->zero;
    progsg__ir_scope_close(ir);
    ir->guard = loop->guard;
    for (progsg__ir_node *phi = loop->phis; phi; phi = phi->next_phi) {
        progsg__ir_slot *slot = phi->slot;
        progsg__ir_node *last = slot->value;
        phi->in[1] = latch ? progsg__guard_peel(last, latch) : phi;
        slot->value = phi->outside;
        slot->loop = ir->scope->loop;
        if (last == phi) continue;
        progsg__ir_node *left = loop->test && !loop->has_break ? phi->tested : last;
        progsg__ir_node *after = progsg__loop_exit(ir, loop, left, last);
        after->type = phi->type;
        progsg__slot_write(ir, slot, after, phi->type);
    }
}

#endif
