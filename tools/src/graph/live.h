/* Finds the nodes that the kernel's results need, the scopes that become regions, and the
 * accumulations among the live nodes. */
#ifndef PROGSG__LIVE_H
#define PROGSG__LIVE_H

#include "sweep.h"

enum { PROGSG__LIVE_MAX_CHAIN = 4096 };

typedef struct progsg__live_operands {
    progsg__ir_node *items[PROGSG__IR_MAX_TERMS + 5];
    int32_t count;
} progsg__live_operands;

typedef struct progsg__live_use {
    progsg__ir_node *user;
    int32_t next;
} progsg__live_use;

typedef struct progsg__live {
    progsg__ir *ir;
    progsg__ir_node **queue;
    progsg__live_use *uses;
    int32_t count, use_count;
} progsg__live;

/* What an EXIT passes on. For a variable that is its last update, so that a PHI which only
 * carries a result out of its loop is dead. */
PROGSG__FN progsg__ir_node *progsg__live_passed(const progsg__ir_node *node) {
    const progsg__ir_node *value = node->in[0];
    return progsg__ir_in(node, node->in[1] && value->kind == PROGSG__IR_PHI &&
                                   value->scope == node->loop);
}

/* The condition that an access has beyond its region's, or NULL. */
PROGSG__FN progsg__ir_node *progsg__live_condition(const progsg__ir_node *node) {
    const progsg__ir_scope *scope = node->scope;
    progsg__ir_node *holds = node->access->guard->holds;
    if (!holds || progsg__ir_equals(holds, 1)) return NULL;
    while (!scope->is_kept) scope = scope->parent;
    const progsg__ir_node *entry = scope->counter ? NULL : scope->guard->holds;
    return entry && entry->same == holds->same ? NULL : holds->same;
}

static void progsg__live_add(progsg__live_operands *operands, progsg__ir_node *node) {
    if (node) operands->items[operands->count++] = node->same;
}

static void progsg__live_list(progsg__ir_node *node, progsg__live_operands *operands) {
    operands->count = 0;
    if (node->is_constant) return;
    if (node->access) {
        const progsg__ir_access *access = node->access;
        progsg__ir_form form;
        progsg__form_of(access->flat, &form);
        progsg__live_add(operands, node->in[0]);
        progsg__live_add(operands, access->absorbed);
        if (node->kind == PROGSG__IR_STORE && access->is_dropped) {
            progsg__live_add(operands, access->next_absorbed);
            progsg__live_add(operands, access->guard->literal);
            return;
        }
        if (node->kind == PROGSG__IR_STORE)
            progsg__live_add(operands, progsg__live_condition(node));
        for (int32_t i = 0; i < form.count; i++)
            if (form.symbol[i]->kind != PROGSG__IR_COUNTER)
                progsg__live_add(operands, form.symbol[i]);
    } else if (node->kind == PROGSG__IR_EXIT) {
        for (int32_t i = 0; node->has_form && i < node->form->count; i++)
            progsg__live_add(operands, node->form->symbol[i]);
        if (!node->has_form && !node->range.is_exact)
            progsg__live_add(operands, progsg__live_passed(node));
    } else if (node->kind == PROGSG__IR_PHI && node->has_form) {
        progsg__live_add(operands, node->scope->counter);
        progsg__live_add(operands, node->in[0]);
    } else {
        for (int k = 0; k < 3; k++) progsg__live_add(operands, node->in[k]);
    }
}

static void progsg__live_mark(progsg__live *live, progsg__ir_node *node) {
    if (!node || node->same->is_live) return;
    node->same->is_live = 1;
    live->queue[live->count++] = node->same;
}

/* Makes an object's stores live, and for a stream its reads too. */
static void progsg__live_object(progsg__live *live, progsg__ir_object *object) {
    if (object->is_live) return;
    object->is_live = 1;
    for (progsg__ir_node *node = object->first_access; node; node = node->access->next)
        if (!node->access->is_dropped &&
            (node->kind == PROGSG__IR_STORE || object->element->kind == PROGSG__TYPE_STREAM))
            progsg__live_mark(live, node);
}

/* Keeps live loops, calls with pragmas, and the calls and undecided arms around them. */
static void progsg__live_scopes(progsg__live *live) {
    progsg__ir_scope *scope = NULL;
    for (scope = live->ir->last_scope; scope->parent; scope = scope->previous) {
        if (scope->is_dead) continue;
        int is_arm = scope->region.kind == PROGSG__REGION_ARM;
        scope->is_kept |= scope->counter || (!is_arm && scope->region.function->pragmas);
        scope->parent->is_kept |= scope->is_kept;
        const progsg__ir_guard *guard = scope->guard;
        if (is_arm && (!guard->literal || progsg__ir_equals(guard->literal, !guard->negated)))
            scope->is_kept = 0;
        if (scope->is_kept && !progsg__ir_equals(guard->holds, 1))
            progsg__live_mark(live, guard->holds);
        for (int32_t i = 0; i < scope->test_count; i++) {
            const progsg__ir_test *test = &scope->tests[i];
            if (!test->is_linear || test->extra) progsg__live_mark(live, test->node);
            for (int32_t k = 0; test->is_linear && k < test->rest.count; k++)
                if (!test->rest.symbol[k]->is_index) progsg__live_mark(live, test->rest.symbol[k]);
        }
        if (scope->has_more_tests) progsg__live_mark(live, scope->again);
        progsg__live_mark(live, scope->counter);
    }
    scope->is_kept = 1;
}

static void progsg__live_spread(progsg__live *live) {
    progsg__job *job = live->ir->job;
    for (int32_t i = 0; i < live->count; i++) {
        progsg__ir_node *node = live->queue[i];
        progsg__live_operands operands;
        progsg__live_list(node, &operands);
        if (node->access && !node->is_constant) progsg__live_object(live, node->access->object);
        for (int32_t k = 0; k < operands.count; k++) {
            progsg__live_mark(live, operands.items[k]);
            progsg__live_use *use =
                PROGSG__APPEND(job, &job->scratch, progsg__live_use, live->uses, live->use_count);
            use->user = node;
            use->next = operands.items[k]->first_use;
            operands.items[k]->first_use = live->use_count - 1;
        }
    }
}

/* Equal for operations that may be mixed in one reduction; 0 for those that accumulate nothing. */
static int progsg__live_family(const progsg__ir_node *node) {
    if (node->kind == PROGSG__IR_SELECT) return progsg__range_extreme(node) * 64;
    if (node->kind != PROGSG__IR_OPERATOR) return 0;
    int is_logic = node->op >= PROGSG__DO_AND && node->op <= PROGSG__DO_XOR;
    if (node->op == PROGSG__DO_SUB) return PROGSG__DO_ADD;
    return is_logic || node->op == PROGSG__DO_ADD || node->op == PROGSG__DO_MUL ? (int)node->op : 0;
}

static int progsg__live_writes_back(const progsg__ir_node *node, const progsg__ir_node *load) {
    return node->kind == PROGSG__IR_STORE && load->access &&
           node->access->object == load->access->object &&
           progsg__form_same_value(node->access->flat, load->access->flat);
}

/* Queues what a value reaches within its loop. Returns 0 if that is more than an accumulation. */
static int progsg__live_chain(progsg__live *live, progsg__ir_node *source) {
    live->count = 0;
    live->queue[live->count++] = source;
    source->chain = source;
    for (int32_t i = 0; i < live->count; i++) {
        const progsg__ir_node *node = live->queue[i];
        for (int32_t at = node->first_use; at >= 0; at = live->uses[at].next) {
            progsg__ir_node *user = live->uses[at].user;
            if (user->chain == source || !progsg__ir_inside(source->scope->loop, user)) continue;
            int writes_back = progsg__live_writes_back(user, source);
            if (progsg__ir_is_comparison(node) && !writes_back) continue;
            int passes = user->kind == PROGSG__IR_CAST || user->kind == PROGSG__IR_SELECT ||
                         user->kind == PROGSG__IR_EXIT ||
                         (user->kind == PROGSG__IR_PHI && user->scope != source->scope->loop);
            if (!passes && !writes_back && !progsg__live_family(user) &&
                !progsg__ir_is_comparison(user))
                return 0;
            if (live->count == PROGSG__LIVE_MAX_CHAIN) return 0;
            user->chain = source;
            live->queue[live->count++] = user;
        }
    }
    return 1;
}

static int progsg__live_in_chain(const progsg__ir_node *node, int k) {
    return node->in[k] && node->in[k]->same->chain == node->chain;
}

/* For `if (x > a[0]) a[0] = x`: the comparison, if this is such a store. */
static progsg__ir_node *progsg__live_store_test(const progsg__ir_node *store) {
    progsg__ir_node *test = progsg__live_condition(store);
    if (!test || !progsg__ir_is_comparison(test) || test->chain != store->chain) return NULL;
    return progsg__ir_in(test, progsg__live_in_chain(test, 0)) == progsg__ir_in(store, 0) ? test
                                                                                          : NULL;
}

/* The operation through which a PHI or LOAD only accumulates into itself, or NULL. */
PROGSG__FN progsg__ir_node *progsg__live_reduction(progsg__live *live, progsg__ir_node *source) {
    if (!progsg__live_chain(live, source)) return NULL;
    progsg__ir_node *found = NULL;
    int is_compared = 0, is_closed = !source->access && progsg__live_in_chain(source, 1);
    for (int32_t i = 1; i < live->count; i++) {
        progsg__ir_node *node = live->queue[i];
        int first = progsg__live_in_chain(node, 0), second = progsg__live_in_chain(node, 1);
        if (node->kind == PROGSG__IR_STORE) {
            is_closed = 1;
            if (first || node->access->absorbed) continue;
            node = progsg__live_store_test(node);
            if (!node) return NULL;
        } else if (progsg__ir_is_comparison(node)) {
            is_compared = 1;
            continue;
        } else if (node->kind == PROGSG__IR_SELECT) {
            if (second && progsg__live_in_chain(node, 2) && !first) continue;
            if (!progsg__range_extreme(node)) return NULL;
        } else if (node->kind != PROGSG__IR_OPERATOR) {
            if (node->kind == PROGSG__IR_PHI && !(first && second)) return NULL;
            continue;
        } else if (second && (first || node->op == PROGSG__DO_SUB)) {
            return NULL;
        }
        if (found && progsg__live_family(found) != progsg__live_family(node)) return NULL;
        if (!found) found = node;
    }
    if (!found || !is_closed) return NULL;
    if (is_compared && found->kind != PROGSG__IR_SELECT && !progsg__ir_is_comparison(found))
        return NULL;
    for (int32_t i = 0; i < live->count; i++)
        if (live->queue[i]->access) live->queue[i]->access->reduction = found;
    return found;
}

PROGSG__FN progsg__live progsg__live_all(progsg__ir *ir) {
    progsg__live live = {ir, PROGSG__TEMP(ir->job, progsg__ir_node *, ir->node_count), NULL, 0, 0};
    for (progsg__ir_node *node = ir->kernel->enter; node; node = node->next) {
        if (!node->is_live) continue;
        node->is_live = 0;
        progsg__live_mark(&live, node);
    }
    progsg__live_scopes(&live);
    for (progsg__ir_object *object = ir->objects; object; object = object->next)
        if (object->kind != PROGSG__ARRAY_LOCAL || object->element->kind == PROGSG__TYPE_STREAM)
            progsg__live_object(&live, object);
    progsg__live_spread(&live);
    return live;
}

/* Whether a node becomes one of the facts' accesses. */
PROGSG__FN int progsg__live_is_access(const progsg__ir_node *node) {
    return node->access && node->is_live && !node->is_constant &&
           (node->kind == PROGSG__IR_LOAD || !node->access->is_dropped);
}

#endif
