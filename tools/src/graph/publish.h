/* Writes the live nodes and kept scopes out as the facts' ops, regions and accesses. */
#ifndef PROGSG__PUBLISH_H
#define PROGSG__PUBLISH_H

#include "shape.h"

/* The part of a subscript that is no counter's multiple. */
typedef struct progsg__publish_unknown {
    uint64_t hash;
    int32_t number, op;
    const progsg__ir_scope *scope; /* where op was made */
} progsg__publish_unknown;

typedef struct progsg__publisher {
    progsg__ir *ir;
    progsg__op *ops; /* scratch */
    int32_t op_count, unknown_count;
    progsg__publish_unknown *unknowns;
    uint32_t unknown_mask;
    progsg__ir_node **accesses; /* by number */
} progsg__publisher;

/* Appends an op with a node's type and place. */
static progsg__op *progsg__publish_op(progsg__publisher *out, const progsg__ir_node *node,
                                      progsg__opcode code, int32_t a, int32_t b, int32_t c) {
    progsg__job *job = out->ir->job;
    progsg__op *op = PROGSG__APPEND(job, &job->scratch, progsg__op, out->ops, out->op_count);
    op->code = code;
    op->is_float = node->type.kind == PROGSG__TYPE_FLOAT;
    op->bits = node->width;
    op->region = progsg__shape_region(node->scope);
    op->in[0] = a;
    op->in[1] = b;
    op->in[2] = c;
    op->after = op->access = -1;
    op->varies = node->varies;
    op->is_index = node->is_index;
    op->expr = node->expr;
    return op;
}

static int32_t progsg__publish_in(const progsg__ir_node *node, int k) {
    return node->in[k] ? node->in[k]->same->number : -1;
}

static int progsg__publish_is_power(double value) {
    int exponent = 0;
    return frexp(fabs(value), &exponent) == 0.5;
}

static int progsg__publish_is_shift(const progsg__ir_node *node) {
    return node->is_constant && node->range.is_exact && progsg__publish_is_power(node->range.low);
}

/* The bits that an integer needs: by its range if the tool can know it, else by its operands. */
static int32_t progsg__publish_width(const progsg__ir_node *node) {
    int32_t bits = node->type.bits, in[3] = {0, 0, 0};
    if (node->type.kind != PROGSG__TYPE_INT || node->access) return bits;
    uint64_t rests = node->rests;
    int is_bounded = progsg__range_is_finite(node->range);
    for (const progsg__ir_scope *loop = node->scope->loop; loop->parent; loop = loop->parent->loop)
        if (node->varies & progsg__ir_level_bit(loop)) {
            rests |= loop->rests;
            is_bounded &= node->kind != PROGSG__IR_COUNTER || loop->most < PROGSG__IR_OPEN;
        }
    if (is_bounded && !(rests & ~PROGSG__IR_ASSERTED)) {
        int needed = 0;
        (void)frexp(fmax(node->range.high, -1 - node->range.low), &needed);
        return PROGSG__MIN(bits, PROGSG__MAX(needed + (node->range.low < 0), 1));
    }
    if (node->kind == PROGSG__IR_COUNTER) return 32;
    for (int k = 0; k < 3 && node->in[k]; k++) in[k] = progsg__ir_in(node, k)->width;
    int32_t wider = PROGSG__MAX(in[0], in[1]), needed = bits;
    if (node->kind == PROGSG__IR_SELECT) needed = PROGSG__MAX(in[1], in[2]);
    if (node->kind == PROGSG__IR_CAST && node->in[0]->type.kind == PROGSG__TYPE_INT) needed = in[0];
    if (node->op == PROGSG__DO_ADD || node->op == PROGSG__DO_SUB) needed = wider + 1;
    if (node->op == PROGSG__DO_MUL) needed = in[0] + in[1];
    if (node->op == PROGSG__DO_DIV || node->op == PROGSG__DO_MOD || node->op == PROGSG__DO_SHR ||
        (node->op >= PROGSG__DO_AND && node->op <= PROGSG__DO_XOR))
        needed = wider;
    if (node->op == PROGSG__DO_SHL && progsg__ir_in(node, 1)->range.high < bits)
        needed = in[0] + (int32_t)fmax(progsg__ir_in(node, 1)->range.high, 0);
    return PROGSG__MIN(bits, needed);
}

static progsg__opcode progsg__publish_operator(const progsg__ir_node *node) {
    const progsg__ir_node *a = progsg__ir_in(node, 0), *b = progsg__ir_in(node, 1);
    int is_real = node->type.kind == PROGSG__TYPE_FLOAT;
    switch (node->op) {
    case PROGSG__DO_ADD:
    case PROGSG__DO_SUB: return PROGSG__OP_ADD;
    case PROGSG__DO_NEGATE: return is_real ? PROGSG__OP_WIRE : PROGSG__OP_ADD;
    case PROGSG__DO_MUL:
        if (a->is_constant) b = a;
        if (is_real) return progsg__ir_equals(b, -1) ? PROGSG__OP_WIRE : PROGSG__OP_MUL;
        if (!progsg__publish_is_shift(b)) return PROGSG__OP_MUL;
        return b->range.low < 0 ? PROGSG__OP_ADD : PROGSG__OP_WIRE;
    case PROGSG__DO_DIV:
    case PROGSG__DO_MOD:
        if (!progsg__publish_is_shift(b)) return PROGSG__OP_DIV;
        return is_real ? PROGSG__OP_MUL : PROGSG__OP_WIRE;
    case PROGSG__DO_SHL:
    case PROGSG__DO_SHR: return b->is_constant ? PROGSG__OP_WIRE : PROGSG__OP_SHIFT;
    case PROGSG__DO_AND:
    case PROGSG__DO_OR:
        return a->is_constant || b->is_constant ? PROGSG__OP_WIRE : PROGSG__OP_LOGIC;
    default: return progsg__ir_is_comparison(node) ? PROGSG__OP_COMPARE : PROGSG__OP_LOGIC;
    }
}

static progsg__opcode progsg__publish_math(const progsg__ir_node *node) {
    switch (node->builtin) {
    case PROGSG__BUILTIN_SQRT: return PROGSG__OP_SQRT;
    case PROGSG__BUILTIN_EXP: return PROGSG__OP_EXP;
    case PROGSG__BUILTIN_LOG: return PROGSG__OP_LOG;
    case PROGSG__BUILTIN_POW:
        if (progsg__ir_equals(node->in[1], 2)) return PROGSG__OP_MUL;
        return progsg__ir_equals(node->in[1], 0.5) ? PROGSG__OP_SQRT : PROGSG__OP_POW;
    case PROGSG__BUILTIN_FMOD: return PROGSG__OP_DIV;
    case PROGSG__BUILTIN_ROUND: return PROGSG__OP_ROUND;
    case PROGSG__BUILTIN_ABS:
        return node->type.kind == PROGSG__TYPE_FLOAT ? PROGSG__OP_WIRE : PROGSG__OP_ADD;
    default: return PROGSG__OP_TRIG;
    }
}

/* Ops that add up a form's terms. Gives the last, or -1 if it has none. */
static int32_t progsg__publish_sum(progsg__publisher *out, const progsg__ir_node *at,
                                   const progsg__ir_form *form) {
    int32_t sum = -1;
    for (int32_t i = 0; i < form->count; i++) {
        progsg__ir_node term = *form->symbol[i];
        term.scope = at->scope;
        term.width = PROGSG__MIN(term.width, 32);
        if (!progsg__publish_is_power(form->factor[i])) {
            progsg__op *factor = progsg__publish_op(out, &term, PROGSG__OP_CONSTANT, -1, -1, -1);
            factor->constant = form->factor[i];
            factor->varies = 0;
            factor->is_index = 1;
            progsg__publish_op(out, &term, PROGSG__OP_MUL, term.number, out->op_count - 1, -1);
            term.number = out->op_count - 1;
        }
        if (sum >= 0) {
            term.varies |= out->ops[sum].varies;
            term.is_index &= out->ops[sum].is_index;
            progsg__publish_op(out, &term, PROGSG__OP_ADD, sum, term.number, -1);
        }
        sum = sum >= 0 ? out->op_count - 1 : term.number;
    }
    return sum;
}

/* Fills a subscript, and leaves in the form only its unknown part, whose record it returns. */
static progsg__publish_unknown *progsg__publish_subscript(progsg__publisher *out,
                                                          progsg__ir_form *form,
                                                          progsg__subscript *subscript) {
    subscript->offset = (int64_t)fmax(fmin(form->offset, PROGSG__IR_WHOLE), -PROGSG__IR_WHOLE);
    for (int32_t i = form->count - 1; i >= 0; i--) {
        const progsg__ir_node *symbol = form->symbol[i];
        if (symbol->kind == PROGSG__IR_COUNTER)
            subscript->stride[symbol->scope->region.levels - 1] =
                (int64_t)progsg__form_take(form, symbol);
    }
    if (!form->count) return NULL;
    uint64_t hash = progsg__form_hash(form);
    uint32_t at = (uint32_t)hash & out->unknown_mask;
    while (out->unknowns[at].number && out->unknowns[at].hash != hash)
        at = (at + 1) & out->unknown_mask;
    progsg__publish_unknown *unknown = &out->unknowns[at];
    unknown->hash = hash;
    if (!unknown->number) unknown->number = ++out->unknown_count;
    subscript->unknown = unknown->number;
    subscript->irregular = progsg__form_varies(form);
    return unknown;
}

/* Which of a stream's words in this iteration an access moves, from 1. Those in opposite arms of a
 * branch move the same one. */
static int32_t progsg__publish_turn(const progsg__publisher *out, const progsg__ir_node *node) {
    const progsg__facts *facts = out->ir->facts;
    int32_t turn = 0;
    for (int32_t i = PROGSG__MAX(facts->access_count - 1024, 0); i < facts->access_count; i++) {
        const progsg__ir_node *other = out->accesses[i];
        if (other->access->object == node->access->object && other->kind == node->kind &&
            other->scope->loop == node->scope->loop &&
            !progsg__guard_excludes(other->guard, node->guard) &&
            progsg__sweep_may_alias(other->access, node->access))
            turn = PROGSG__MAX(turn, -facts->accesses[i].flat.unknown);
    }
    return turn + 1;
}

/* Gives the op that computes the unknown part of the address, or -1. */
static int32_t progsg__publish_address(progsg__publisher *out, const progsg__ir_node *node,
                                       progsg__access *access) {
    const progsg__ir_object *object = node->access->object;
    int32_t dims = out->ir->facts->arrays[object->number].dims;
    progsg__subscript *subscripts = PROGSG__KEEP(out->ir->job, progsg__subscript, dims);
    progsg__ir_form form;
    access->subscripts = subscripts;
    for (int32_t d = 0; node->access->forms && d < dims; d++) {
        form = node->access->forms[d + object->dropped_dims];
        (void)progsg__publish_subscript(out, &form, &subscripts[d]);
    }
    progsg__form_of(node->access->flat, &form);
    access->varies = progsg__form_varies(&form);
    progsg__publish_unknown *unknown = progsg__publish_subscript(out, &form, &access->flat);
    for (int32_t d = 0; !node->access->forms && d < dims; d++) {
        subscripts[d].unknown = ++out->unknown_count;
        subscripts[d].irregular = access->varies;
        if (d == dims - 1) subscripts[d] = access->flat;
    }
    if (object->element->kind == PROGSG__TYPE_STREAM) { /* each access moves another word */
        access->flat.unknown = subscripts[dims - 1].unknown = -progsg__publish_turn(out, node);
        access->varies = access->flat.irregular = subscripts[dims - 1].irregular =
            progsg__ir_levels(node->scope);
    }
    if (!unknown) return -1;
    if (!unknown->scope || !unknown->scope->is_open) {
        unknown->op = progsg__publish_sum(out, node, &form);
        unknown->scope = node->scope->home;
    }
    return unknown->op;
}

/* The value that a store writes, chosen among those of the stores it absorbed. */
static int32_t progsg__publish_stored(progsg__publisher *out, const progsg__ir_node *node) {
    int32_t value = progsg__publish_in(node, 0);
    for (const progsg__ir_node *other = node->access->absorbed; other;
         other = other->access->next_absorbed) {
        const progsg__ir_guard *guard = other->access->guard;
        int32_t arms[2] = {other->number, value}, test = guard->literal->same->number;
        progsg__op *op = progsg__publish_op(out, node, PROGSG__OP_SELECT, test,
                                            arms[guard->negated], arms[!guard->negated]);
        op->varies = (out->ops[test].varies | out->ops[arms[0]].varies | out->ops[arms[1]].varies) &
                     progsg__ir_levels(node->scope);
        value = out->op_count - 1;
    }
    return value;
}

static int32_t progsg__publish_access(progsg__publisher *out, progsg__ir_node *node) {
    progsg__facts *facts = out->ir->facts;
    int is_store = node->kind == PROGSG__IR_STORE;
    int32_t value = is_store ? progsg__publish_stored(out, node) : -1;
    if (!progsg__live_is_access(node)) return value;
    const progsg__ir_node *condition = progsg__live_condition(node), *after = node->access->after;
    progsg__access *access = &facts->accesses[facts->access_count];
    int32_t address = progsg__publish_address(out, node, access);
    int32_t test = is_store && condition ? condition->number : -1;
    progsg__op *op = progsg__publish_op(out, node, is_store ? PROGSG__OP_STORE : PROGSG__OP_LOAD,
                                        address, value, test);
    if (is_store)
        op->varies = access->varies |
                     (node->access->absorbed ? out->ops[value].varies : node->in[0]->same->varies);
    if (test >= 0) op->varies |= condition->varies;
    if (is_store && node->access->object->element->kind == PROGSG__TYPE_STREAM)
        op->varies = node->access->rewritten;
    op->after = after ? after->number : -1;
    op->access = facts->access_count++;
    out->accesses[op->access] = node;
    access->array = node->access->object->number;
    access->op = out->op_count - 1;
    access->region = op->region;
    access->is_store = is_store;
    access->is_guarded = condition != NULL;
    facts->arrays[access->array].access_count++;
    return access->op;
}

/* Casts, operators, selects, library functions and bit ranges. */
static int32_t progsg__publish_pure(progsg__publisher *out, const progsg__ir_node *node) {
    int32_t a = progsg__publish_in(node, 0), b = progsg__publish_in(node, 1);
    const progsg__ir_node *first = progsg__ir_in(node, 0), *second = progsg__ir_in(node, 1);
    progsg__opcode code = PROGSG__OP_SELECT;
    if (node->op == PROGSG__DO_NOT) return a;
    if (node->kind == PROGSG__IR_CAST) {
        if (node->type.kind != PROGSG__TYPE_FLOAT && first->type.kind != PROGSG__TYPE_FLOAT)
            return a;
        code = PROGSG__OP_CONVERT;
    } else if (node->kind == PROGSG__IR_OPERATOR) {
        code = progsg__publish_operator(node);
    } else if (node->kind == PROGSG__IR_BITS) {
        code = second && !second->is_constant ? PROGSG__OP_SHIFT : PROGSG__OP_WIRE;
    } else if (node->kind == PROGSG__IR_MATH) {
        code = progsg__publish_math(node);
        if (node->builtin == PROGSG__BUILTIN_POW && code != PROGSG__OP_POW)
            b = code == PROGSG__OP_MUL ? a : -1;
    }
    progsg__op *op = progsg__publish_op(out, node, code, a, b, progsg__publish_in(node, 2));
    if (code == PROGSG__OP_COMPARE) {
        op->is_float = node->in[0]->type.kind == PROGSG__TYPE_FLOAT;
        op->bits = PROGSG__MAX(first->width, second->width);
    }
    return out->op_count - 1;
}

/* Gives the op that has a node's value. */
static int32_t progsg__publish_node(progsg__publisher *out, progsg__ir_node *node) {
    node->width = progsg__publish_width(node);
    if (node->is_constant || node->kind == PROGSG__IR_UNDEFINED) {
        progsg__publish_op(out, node, PROGSG__OP_CONSTANT, -1, -1, -1)->constant =
            node->range.is_exact ? node->range.low : node->is_constant;
    } else if (node->access) {
        return progsg__publish_access(out, node);
    } else if (node->kind >= PROGSG__IR_CAST) {
        return progsg__publish_pure(out, node);
    } else if (node->kind == PROGSG__IR_PHI) {
        progsg__publish_op(out, node, node->has_form ? PROGSG__OP_ADD : PROGSG__OP_PHI,
                           progsg__publish_in(node, 0),
                           node->has_form ? node->scope->counter->number : -1, -1);
    } else if (node->kind == PROGSG__IR_EXIT && !node->range.is_exact) {
        return node->has_form ? progsg__publish_sum(out, node, node->form)
                              : progsg__live_passed(node)->number;
    } else {
        progsg__publish_op(out, node,
                           node->kind == PROGSG__IR_COUNTER ? PROGSG__OP_COUNTER : PROGSG__OP_INPUT,
                           -1, -1, -1);
    }
    return out->op_count - 1;
}

/* Gives each PHI its update, through a wire if that would not be a later op. */
static void progsg__publish_updates(progsg__publisher *out, const progsg__ir_scope *loop) {
    for (const progsg__ir_node *phi = loop->phis; phi; phi = phi->next_phi) {
        if (!phi->is_live || phi->has_form) continue;
        int32_t update = progsg__publish_in(phi, 1);
        if (update <= phi->number || out->ops[update].code == PROGSG__OP_CONSTANT) {
            progsg__publish_op(out, phi, PROGSG__OP_WIRE, update, -1, -1);
            update = out->op_count - 1;
        }
        out->ops[phi->number].in[1] = update;
    }
}

static void progsg__publish_bracket(progsg__publisher *out, const progsg__ir_node *node) {
    progsg__facts *facts = out->ir->facts;
    progsg__ir_scope *scope = node->scope;
    scope->is_open = node->kind == PROGSG__IR_ENTER;
    if (!scope->is_open) progsg__publish_updates(out, scope);
    if (!scope->is_kept) return;
    progsg__region *region = &facts->regions[scope->number];
    *(scope->is_open ? &region->first_op : &region->end_op) = out->op_count;
    *(scope->is_open ? &region->first_access : &region->end_access) = facts->access_count;
}

static void progsg__publish_regions(progsg__ir *ir) {
    progsg__facts *facts = ir->facts;
    progsg__ir_scope *scope = NULL;
    for (scope = ir->kernel; scope; scope = scope->next)
        if (scope->is_kept) scope->number = facts->region_count++;
    facts->regions = PROGSG__KEEP(ir->job, progsg__region, facts->region_count);
    for (scope = ir->kernel; scope; scope = scope->next) {
        if (!scope->is_kept) {
            if (!scope->is_dead)
                facts->regions[progsg__shape_region(scope)].statements += scope->region.statements;
            continue;
        }
        progsg__region *region = &facts->regions[scope->number];
        *region = scope->region;
        region->parent = scope->parent ? progsg__shape_region(scope->parent) : -1;
        region->end = scope->number + 1;
        if (!scope->first_arm->first_alternative)
            scope->first_arm->first_alternative = scope->number;
        region->first_arm = scope->first_arm->first_alternative;
        if (scope->counter) continue;
        region->trips = region->trips_min = region->trips_mean = 1;
        region->is_constant = 1;
    }
    for (int32_t r = facts->region_count - 1; r > 0; r--) {
        progsg__region *parent = &facts->regions[facts->regions[r].parent];
        parent->end = PROGSG__MAX(parent->end, facts->regions[r].end);
    }
}

static void progsg__publish_lists(progsg__ir *ir) {
    progsg__facts *facts = ir->facts;
    int32_t *lists = PROGSG__KEEP(ir->job, int32_t, facts->access_count), start = 0;
    for (int32_t a = 0; a < facts->array_count; a++) {
        facts->arrays[a].accesses = lists + start;
        start += facts->arrays[a].access_count;
        facts->arrays[a].access_count = 0;
    }
    for (int32_t i = 0; i < facts->access_count; i++) {
        progsg__array *array = &facts->arrays[facts->accesses[i].array];
        lists[array->accesses - lists + array->access_count++] = i;
        *(facts->accesses[i].is_store ? &array->is_written : &array->is_read) = 1;
    }
}

/* Fills in all the facts but the dependences. Returns each access's node. */
PROGSG__FN progsg__ir_node **progsg__publish_all(progsg__ir *ir) {
    progsg__facts *facts = ir->facts;
    progsg__publisher out;
    memset(&out, 0, sizeof out);
    out.ir = ir;
    progsg__publish_regions(ir);
    progsg__shape_all(ir);
    uint32_t count = 0, subscripts = 0;
    progsg__ir_node *node = NULL;
    for (node = ir->kernel->enter; node; node = node->next) {
        if (!progsg__live_is_access(node)) continue;
        count++;
        subscripts += (uint32_t)node->access->object->dims + 1;
    }
    for (out.unknown_mask = 1; out.unknown_mask <= 2 * subscripts;)
        out.unknown_mask += out.unknown_mask + 1;
    out.unknowns = PROGSG__TEMP(ir->job, progsg__publish_unknown, out.unknown_mask + 1);
    out.accesses = PROGSG__TEMP(ir->job, progsg__ir_node *, count);
    facts->accesses = PROGSG__KEEP(ir->job, progsg__access, count);
    for (node = ir->kernel->enter; node; node = node->next) {
        if (node->kind >= PROGSG__IR_ENTER) progsg__publish_bracket(&out, node);
        if (node->is_live) node->number = progsg__publish_node(&out, node);
        if (node->kind == PROGSG__IR_LOAD && node->same && node->same != node &&
            node->same->kind == PROGSG__IR_LOAD && progsg__live_is_access(node->same))
            facts->accesses[out.ops[node->same->number].access].repeats++;
    }
    facts->op_count = out.op_count;
    facts->ops = PROGSG__KEEP(ir->job, progsg__op, out.op_count);
    if (out.ops) memcpy(facts->ops, out.ops, (size_t)out.op_count * sizeof *out.ops);
    progsg__publish_lists(ir);
    return out.accesses;
}

#endif
