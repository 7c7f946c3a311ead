/* Simplifies the nodes: folds constants, shares equal values, forwards stores to loads, drops
 * overwritten stores and counts loops.
 *
 * A sweep goes through the list once and uses what the one before learnt about later nodes.
 * Sweeps repeat until one changes nothing, which takes about two for each level of loops. */
#ifndef PROGSG__SWEEP_H
#define PROGSG__SWEEP_H

#include "evolve.h"
#include "guard.h"

enum { PROGSG__SWEEP_MOST = 3 * PROGSG__MAX_LEVELS, PROGSG__SWEEP_LOOKBACK = 32 };

/* For `a op b` where b is a constant: the operand that the result equals, or NULL. */
static progsg__ir_node *progsg__sweep_neutral(const progsg__ir_node *node, progsg__ir_node *a,
                                              progsg__ir_node *b) {
    int is_truth = progsg__ir_is_truth(node->type), is_real = node->type.kind == PROGSG__TYPE_FLOAT;
    int is_zero = progsg__ir_equals(b, 0), is_one = progsg__ir_equals(b, 1);
    switch (node->op) {
    case PROGSG__DO_ADD: return is_zero && !is_real ? a : NULL;
    case PROGSG__DO_MUL: return is_one ? a : is_zero && !is_real ? b : NULL;
    case PROGSG__DO_DIV: return is_one ? a : NULL;
    case PROGSG__DO_AND: return is_zero ? b : is_one && is_truth ? a : NULL;
    case PROGSG__DO_OR: return is_zero ? a : is_one && is_truth ? b : NULL;
    case PROGSG__DO_NE: return is_zero && progsg__ir_is_truth(a->type) ? a : NULL;
    case PROGSG__DO_SUB:
    case PROGSG__DO_SHL:
    case PROGSG__DO_SHR:
    case PROGSG__DO_XOR: return is_zero ? a : NULL;
    default: return NULL;
    }
}

static int progsg__sweep_commutes(const progsg__ir_node *node) {
    progsg__operator op = node->op;
    return op == PROGSG__DO_ADD || op == PROGSG__DO_MUL || op == PROGSG__DO_EQ ||
           op == PROGSG__DO_NE || (op >= PROGSG__DO_AND && op <= PROGSG__DO_XOR);
}

/* An earlier node that this one plainly equals, or NULL. */
static progsg__ir_node *progsg__sweep_identity(const progsg__ir_node *node) {
    progsg__ir_node *a = progsg__ir_in(node, 0), *b = progsg__ir_in(node, 1);
    const progsg__ir_form *form = node->form;
    if (node->has_form && !node->may_wrap && !node->wraps_last && form->count == 1 &&
        form->factor[0] == 1 && form->offset == 0 && node->rests == form->symbol[0]->rests)
        return form->symbol[0];
    if (node->kind == PROGSG__IR_SELECT) {
        progsg__ir_node *c = progsg__ir_in(node, 2);
        if (b == c || progsg__ir_equals(a, 1)) return b;
        if (progsg__ir_equals(a, 0)) return c;
        int is_flag = progsg__ir_equals(b, 1) && progsg__ir_equals(c, 0);
        return is_flag && node->type.kind == PROGSG__TYPE_INT ? a : NULL;
    }
    if (node->range.is_exact && !node->rests) return NULL;
    if (node->kind == PROGSG__IR_CAST) {
        int is_whole = node->type.kind == PROGSG__TYPE_INT && a->type.kind == PROGSG__TYPE_INT;
        return is_whole && progsg__range_fits(progsg__range_of_type(a->type), node->type) ? a
                                                                                          : NULL;
    }
    if (node->kind != PROGSG__IR_OPERATOR) return NULL;
    if (node->op == PROGSG__DO_NOT)
        return a->op == PROGSG__DO_NOT && !a->is_constant ? progsg__ir_in(a, 0) : NULL;
    progsg__ir_node *same = progsg__sweep_neutral(node, a, b);
    return same || !progsg__sweep_commutes(node) ? same : progsg__sweep_neutral(node, b, a);
}

static int progsg__sweep_is_literal(const progsg__ir_node *node) {
    return node->is_constant && node->range.is_exact;
}

static uint64_t progsg__sweep_hash(const progsg__ir_node *node) {
    uint64_t hash = (uint64_t)node->type.bits;
    if (progsg__sweep_is_literal(node)) return progsg__ir_mix_real(hash, node->range.low);
    if (node->kind == PROGSG__IR_LOAD) {
        const progsg__ir_access *access = node->access;
        progsg__ir_form form;
        progsg__form_of(access->flat, &form);
        hash = progsg__ir_mix_real(progsg__form_hash(&form), form.offset);
        hash = progsg__ir_mix(hash, (uint64_t)(access->after ? access->after->id : 0));
        return progsg__ir_mix(hash, (uint64_t)access->object->serial);
    }
    for (int k = 0; k < 3 && node->in[k]; k++)
        hash += progsg__ir_mix(0, (uint64_t)progsg__ir_in(node, k)->id);
    return progsg__ir_mix(hash, (uint64_t)node->op);
}

static int progsg__sweep_equal(const progsg__ir_node *a, const progsg__ir_node *b) {
    if (memcmp(&a->type, &b->type, sizeof a->type) != 0) return 0;
    if (progsg__sweep_is_literal(a) || progsg__sweep_is_literal(b))
        return progsg__sweep_is_literal(a) && progsg__sweep_is_literal(b) &&
               a->range.low == b->range.low && a->range.value == b->range.value;
    if (a->kind != b->kind || a->op != b->op || a->builtin != b->builtin) return 0;
    if (a->kind == PROGSG__IR_LOAD)
        return a->access->object == b->access->object && a->access->after == b->access->after &&
               progsg__form_same_value(a->access->flat, b->access->flat);
    if (a->kind == PROGSG__IR_MATH && strcmp(a->expr->name, b->expr->name) != 0) return 0;
    int swap = progsg__sweep_commutes(a) && progsg__ir_in(a, 0) != progsg__ir_in(b, 0);
    return progsg__ir_in(a, 0) == progsg__ir_in(b, swap) &&
           progsg__ir_in(a, 1) == progsg__ir_in(b, !swap) &&
           progsg__ir_in(a, 2) == progsg__ir_in(b, 2);
}

/* Finds an equal node in a region that is still open, or enters this one. */
static void progsg__sweep_share(progsg__ir *ir, progsg__ir_node *node) {
    uint32_t at = (uint32_t)progsg__sweep_hash(node) & ir->table_mask;
    while (ir->table[at] && !progsg__sweep_equal(ir->table[at], node))
        at = (at + 1) & ir->table_mask;
    progsg__ir_node *earlier = ir->table[at];
    int is_local = node->kind == PROGSG__IR_LOAD && node->access->object->is_stored;
    if (earlier && earlier->scope->home->is_open &&
        (!is_local || earlier->scope->home == node->scope->home))
        node->same = earlier;
    else
        ir->table[at] = node;
}

static int progsg__sweep_may_alias(const progsg__ir_access *a, const progsg__ir_access *b) {
    progsg__ir_form gap;
    if (!progsg__form_difference(a->flat, b->flat, &gap)) return 1;
    if (gap.count && fmod(gap.offset, progsg__form_divisor(&gap)) != 0) return 0;
    progsg__ir_range range = progsg__form_range(&gap);
    return range.low <= 0 && range.high >= 0;
}

/* The last store so far that may write a node's element. */
static progsg__ir_node *progsg__sweep_find_store(const progsg__ir_node *node) {
    progsg__ir_node *store = node->access->object->last_store;
    for (int looks = 0; store; store = store->access->earlier_store, looks++) {
        if (store->access->is_dropped) continue;
        if (looks >= PROGSG__SWEEP_LOOKBACK) break;
        if (node->kind == PROGSG__IR_LOAD &&
            progsg__guard_excludes(node->guard, store->access->guard))
            continue;
        if (progsg__sweep_may_alias(node->access, store->access)) break;
    }
    return store;
}

/* Whether an earlier store is to a node's very element, in the same straight code. */
static int progsg__sweep_is_twin(const progsg__ir_node *node, const progsg__ir_node *store) {
    return store && store->scope->home == node->scope->home &&
           node->access->object->element->kind != PROGSG__TYPE_STREAM &&
           progsg__form_same_value(node->access->flat, store->access->flat);
}

static int progsg__sweep_is_dead(const progsg__ir_node *node) {
    const progsg__ir_access *access = node->access;
    return node->scope->is_dead || progsg__ir_equals(node->guard->holds, 0) ||
           (access->is_initial && progsg__range_is_table(access->object) &&
            node->kind == PROGSG__IR_STORE);
}

static void progsg__sweep_load(progsg__ir *ir, progsg__ir_node *node) {
    progsg__ir_access *access = node->access;
    progsg__ir_object *object = access->object;
    progsg__ir_range index[PROGSG__MAX_DIMS];
    for (int32_t d = 0; d < object->dims; d++) index[d] = access->index[d]->same->range;
    progsg__evolve_inherit(node, access->flat);
    node->range = progsg__range_load(node, index);
    node->is_data |= !progsg__range_is_table(object);
    node->varies |= access->rewritten;
    if (!node->range.is_exact) node->rests = 0;
    access->guard = node->guard;
    access->is_dropped = progsg__sweep_is_dead(node);
    progsg__ir_node *store = access->after = progsg__sweep_find_store(node);
    progsg__evolve_finish(node);
    if (progsg__sweep_is_twin(node, store) && progsg__guard_implies(node->guard, store->guard))
        node->same = progsg__ir_in(store, 0);
    else if (object->element->kind != PROGSG__TYPE_STREAM && !access->is_dropped)
        progsg__sweep_share(ir, node);
    if (node->same == node) object->last_load = node;
}

/* Drops the stores that this one overwrites, and absorbs those in the opposite arm of its ifs. */
static void progsg__sweep_store(progsg__ir_node *node) {
    progsg__ir_access *access = node->access;
    progsg__ir_object *object = access->object;
    progsg__ir_node **link = &access->absorbed;
    access->guard = node->guard;
    access->absorbed = access->next_absorbed = NULL;
    access->is_dropped = progsg__sweep_is_dead(node);
    if (access->is_dropped) return;
    for (;;) {
        progsg__ir_node *store = progsg__sweep_find_store(node);
        if (!progsg__sweep_is_twin(node, store) ||
            (object->last_load && object->last_load->id > store->id))
            break;
        if (progsg__guard_opposes(store->access->guard, access->guard)) {
            access->guard = access->guard->parent;
            *link = store;
            link = &store->access->next_absorbed;
        } else if (!progsg__guard_implies(store->access->guard, access->guard)) {
            break;
        }
        store->access->is_dropped = 1;
        if (object->last_store == store) object->last_store = store->access->earlier_store;
    }
    access->earlier_store = object->last_store;
    object->last_store = node;
}

static void progsg__sweep_scope(progsg__ir *ir, const progsg__ir_node *node) {
    progsg__ir_scope *scope = node->scope;
    scope->is_open = node->kind == PROGSG__IR_ENTER;
    if (scope->is_open && scope->parent)
        scope->is_dead = scope->parent->is_dead || progsg__ir_equals(scope->guard->holds, 0) ||
                         (scope->initialises && progsg__range_is_table(scope->initialises));
    if (scope->is_open || !scope->counter) return;
    for (progsg__ir_node *phi = scope->phis; phi; phi = phi->next_phi) {
        const progsg__ir_node *update = phi->in[1];
        phi->carried_rests = update->same->rests & ~PROGSG__IR_ASSERTED;
        if (ir->sweeps > 1) phi->carries_data = update->base != phi && update->same->is_data;
    }
    if (ir->sweeps > 1 && !scope->is_dead) progsg__count_loop(ir, scope);
}

static void progsg__sweep_leaf(progsg__ir_node *node) {
    node->is_constant = node->kind == PROGSG__IR_CONSTANT;
    node->is_index = node->is_constant || node->kind == PROGSG__IR_COUNTER;
    if (node->kind == PROGSG__IR_COUNTER) {
        node->varies = progsg__ir_level_bit(node->scope);
        node->range = progsg__range_between(0, fmax(progsg__count_most(node->scope) - 1, 0));
    } else if (!node->is_constant) {
        node->varies = progsg__ir_levels(node->scope);
        node->is_data = !node->argument;
        node->range = progsg__range_open(node->type);
    }
}

static void progsg__sweep_node(progsg__ir *ir, progsg__ir_node *node) {
    node->same = node;
    node->base = NULL;
    node->delta = 0;
    node->varies = 0;
    node->rests = node->given;
    node->wraps_last = 0;
    node->has_form = node->may_wrap = node->is_constant = node->is_index = node->is_data = 0;
    if (node->given) return;
    switch (node->kind) {
    case PROGSG__IR_ENTER:
    case PROGSG__IR_LEAVE: progsg__sweep_scope(ir, node); return;
    case PROGSG__IR_LOAD: progsg__sweep_load(ir, node); return;
    case PROGSG__IR_STORE: progsg__sweep_store(node); return;
    case PROGSG__IR_ASSERT:
        if (!node->scope->is_dead) progsg__evolve_assert(node->in[0], 0);
        return;
    case PROGSG__IR_PHI: progsg__evolve_phi(ir, node); break;
    case PROGSG__IR_EXIT: progsg__evolve_exit(ir, node); break;
    default:
        if (node->kind < PROGSG__IR_PHI)
            progsg__sweep_leaf(node);
        else
            progsg__evolve_pure(ir, node);
    }
    if (node->same != node) return;
    progsg__evolve_finish(node);
    progsg__ir_node *same = progsg__sweep_identity(node);
    if (same)
        node->same = same;
    else if (node->kind >= PROGSG__IR_CAST || progsg__sweep_is_literal(node))
        progsg__sweep_share(ir, node);
}

/* Returns a digest of what it found. */
static uint64_t progsg__sweep_once(progsg__ir *ir) {
    uint64_t digest = 0;
    ir->sweeps++;
    memset((void *)ir->table, 0, ((size_t)ir->table_mask + 1) * sizeof *ir->table);
    for (progsg__ir_object *object = ir->objects; object; object = object->next)
        object->last_store = object->last_load = NULL;
    for (progsg__ir_node *node = ir->kernel->enter; node; node = node->next) {
        progsg__sweep_node(ir, node);
        int is_end = node->kind == PROGSG__IR_LEAVE;
        digest = progsg__ir_mix(digest, (uint64_t)node->same->id * 4 +
                                            (uint64_t)node->has_form * 2 + (uint64_t)node->is_data);
        digest = progsg__ir_mix(digest, node->rests + (uint64_t)(node->base ? node->base->id : 0));
        digest = progsg__ir_mix_real(digest, is_end ? node->scope->least : node->range.low);
        digest = progsg__ir_mix_real(digest, is_end ? node->scope->most : node->range.high);
    }
    return digest;
}

PROGSG__FN void progsg__sweep_all(progsg__ir *ir) {
    for (int i = 0; i < PROGSG__SWEEP_MOST; i++) {
        uint64_t before = ir->digest;
        ir->digest = progsg__sweep_once(ir);
        if (ir->digest == before) return;
    }
}

/* Notes for each access the loops around it in which its object changes. */
static void progsg__sweep_mark_rewritten(const progsg__ir_object *object) {
    const progsg__ir_node *before = NULL, *later = object->first_access;
    int is_stream = object->element->kind == PROGSG__TYPE_STREAM;
    for (const progsg__ir_node *node = later; node; node = node->access->next) {
        while (later && (later->kind != PROGSG__IR_STORE || later->id < node->id))
            later = later->access->next;
        for (const progsg__ir_scope *loop = node->scope->loop; loop->parent;
             loop = loop->parent->loop)
            if (is_stream || (object->is_stored &&
                              (progsg__ir_inside(loop, before) || progsg__ir_inside(loop, later))))
                node->access->rewritten |= progsg__ir_level_bit(loop);
        if (node->kind == PROGSG__IR_STORE) before = node;
    }
}

/* Readies a finished list for sweeps. */
PROGSG__FN void progsg__sweep_prepare(progsg__ir *ir) {
    int32_t id = 0;
    for (progsg__ir_node *node = ir->kernel->enter; node; node = node->next) node->id = id++;
    for (progsg__ir_scope *scope = ir->kernel; scope; scope = scope->next)
        scope->home = scope->is_region ? scope : scope->parent->home;
    for (const progsg__ir_object *object = ir->objects; object; object = object->next)
        progsg__sweep_mark_rewritten(object);
    for (ir->table_mask = 63; ir->table_mask < 2 * (uint32_t)id;)
        ir->table_mask += ir->table_mask + 1;
    ir->table = PROGSG__TEMP(ir->job, progsg__ir_node *, ir->table_mask + 1);
}

#endif
