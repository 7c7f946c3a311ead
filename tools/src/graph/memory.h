/* Objects and pointers during lowering. A pointer keeps one subscript for each dimension of its
 * target, and its target is a value like any other. */
#ifndef PROGSG__MEMORY_H
#define PROGSG__MEMORY_H

#include "guard.h"

enum { PROGSG__MEMORY_MAX_TARGETS = 8, PROGSG__MEMORY_MAX_PARTS = 128 };

typedef struct progsg__memory_targets {
    progsg__ir_object *items[PROGSG__MEMORY_MAX_TARGETS];
    int32_t count, looks;
} progsg__memory_targets;

static progsg__ir_value progsg__lower_value(progsg__ir *ir, const progsg__expr *expr);

PROGSG__FN progsg__ir_value progsg__memory_number(progsg__ir_node *number) {
    progsg__ir_value value = {number, NULL};
    return value;
}

PROGSG__FN progsg__ir_value progsg__memory_pointer(const progsg__ir_address *address) {
    progsg__ir_value value = {NULL, address};
    return value;
}

/* The type under all of a type's dimensions. rank may be NULL. */
PROGSG__FN const progsg__type *progsg__memory_leaf(const progsg__type *type, int32_t *rank) {
    int32_t count = 0;
    for (; type->kind == PROGSG__TYPE_ARRAY; type = type->element) count++;
    if (rank) *rank = count;
    return type;
}

PROGSG__FN progsg__ir_node *progsg__memory_zero(progsg__ir *ir, progsg__ir_type type) {
    return progsg__guard_constant(ir, progsg__range_real(0, type), type);
}

PROGSG__FN progsg__ir_node *progsg__memory_truth(progsg__ir *ir, progsg__ir_value value) {
    progsg__ir_node *number = value.number ? value.number : value.address->which;
    while (number->kind == PROGSG__IR_CAST && progsg__ir_is_truth(number->in[0]->type))
        number = number->in[0];
    if (progsg__ir_is_truth(number->type)) return number;
    return progsg__ir_long(ir, PROGSG__DO_NE, number, progsg__memory_zero(ir, number->type));
}

PROGSG__FN progsg__ir_node *progsg__memory_cast(progsg__ir *ir, progsg__ir_node *number,
                                                progsg__ir_type type) {
    if (memcmp(&number->type, &type, sizeof type) == 0) return number;
    if (progsg__ir_is_truth(type)) return progsg__memory_truth(ir, progsg__memory_number(number));
    return progsg__ir_add(ir, PROGSG__IR_CAST, type, number, NULL, NULL);
}

/* An array type's first extent, or NULL. */
static progsg__ir_node *progsg__memory_length(progsg__ir *ir, const progsg__type *type) {
    if (type->length) return progsg__guard_integer(ir, type->length);
    return type->length_expr ? progsg__lower_value(ir, type->length_expr).number : NULL;
}

/* How many leaves a type has. */
PROGSG__FN progsg__ir_node *progsg__memory_leaves(progsg__ir *ir, const progsg__type *type) {
    progsg__ir_node *count = progsg__guard_integer(ir, 1);
    for (; type->kind == PROGSG__TYPE_ARRAY; type = type->element) {
        progsg__ir_node *length = progsg__memory_length(ir, type);
        if (!length) progsg__ir_refuse(ir, "this array has no size; declare all its extents");
        count = progsg__ir_long(ir, PROGSG__DO_MUL, count, length);
    }
    return count;
}

/* Appends a type's dimensions to an object's. */
PROGSG__FN void progsg__memory_shape(progsg__ir *ir, progsg__ir_object *object,
                                     const progsg__type *type) {
    for (; type->kind == PROGSG__TYPE_ARRAY; type = type->element) {
        if (object->dims == PROGSG__MAX_DIMS)
            progsg__fail(ir->job, PROGSG_OVER_LIMIT, &ir->place,
                         "'%s' has more than %d dimensions; merge some of them", object->name,
                         PROGSG__MAX_DIMS);
        object->extent[object->dims++] = progsg__memory_length(ir, type);
    }
    object->element = type;
}

/* An object without a shape. variable may be NULL. */
PROGSG__FN progsg__ir_object *
progsg__memory_object(progsg__ir *ir, const progsg__variable *variable, progsg__array_kind kind) {
    if (ir->last_object && ir->last_object->serial > PROGSG__IR_MAX_NODES)
        progsg__ir_too_large(ir, PROGSG__IR_MAX_NODES, "variables");
    progsg__ir_object *object = PROGSG__TEMP(ir->job, progsg__ir_object, 1);
    object->variable = variable;
    object->name = variable && variable->name ? variable->name : "result";
    object->kind = kind;
    object->scope = kind == PROGSG__ARRAY_LOCAL ? ir->scope : ir->kernel;
    object->home = kind == PROGSG__ARRAY_LOCAL ? ir->guard : NULL;
    object->number = -1;
    object->serial = ir->last_object ? ir->last_object->serial + 1 : 1;
    *(ir->last_object ? &ir->last_object->next : &ir->objects) = object;
    return ir->last_object = object;
}

PROGSG__FN progsg__ir_object *progsg__memory_temporary(progsg__ir *ir, const progsg__type *type) {
    progsg__ir_object *object = progsg__memory_object(ir, NULL, PROGSG__ARRAY_LOCAL);
    progsg__memory_shape(ir, object, type);
    return object;
}

static progsg__ir_node *progsg__memory_tag(progsg__ir *ir, progsg__ir_object *object) {
    if (!object->tag) {
        object->tag = progsg__ir_insert(ir, ir->zero, PROGSG__IR_CONSTANT, ir->zero->type);
        object->tag->range = progsg__range_integer((uint64_t)object->serial, ir->zero->type);
        object->tag->object = object;
    }
    return object->tag;
}

/* Of an object's start; the null pointer for NULL. */
PROGSG__FN progsg__ir_address *progsg__memory_address(progsg__ir *ir, progsg__ir_object *object) {
    progsg__ir_address *address = PROGSG__TEMP(ir->job, progsg__ir_address, 1);
    address->object = object;
    address->which = object ? progsg__memory_tag(ir, object) : ir->zero;
    for (int d = 0; d < PROGSG__MAX_DIMS; d++) address->index[d] = ir->zero;
    return address;
}

PROGSG__FN progsg__ir_address *progsg__memory_clone(progsg__ir *ir,
                                                    const progsg__ir_address *from) {
    progsg__ir_address *address = PROGSG__TEMP(ir->job, progsg__ir_address, 1);
    *address = *from;
    return address;
}

/* Adds the objects that a tag may name. Inside a loop, a PHI is taken to keep its first targets. */
static void progsg__memory_collect(progsg__ir *ir, progsg__ir_node *which,
                                   progsg__memory_targets *targets) {
    for (; which->kind != PROGSG__IR_CONSTANT && which != ir->undefined; which = which->in[0]) {
        if (++targets->looks > 512)
            progsg__ir_refuse(ir, "this pointer is set in too many places; index one array");
        which->is_followed = 1;
        if (which->kind == PROGSG__IR_PHI) continue;
        progsg__memory_collect(ir, which->in[1], targets);
        if (which->kind == PROGSG__IR_EXIT) continue;
        progsg__memory_collect(ir, which->in[2], targets);
        return;
    }
    for (int32_t i = 0; i < targets->count; i++)
        if (targets->items[i] == which->object) return;
    if (!which->object) return;
    if (targets->count == PROGSG__MEMORY_MAX_TARGETS)
        progsg__ir_refuse(ir,
                          "this pointer may point to more than 8 arrays; make them rows of one");
    targets->items[targets->count++] = which->object;
}

PROGSG__FN progsg__memory_targets progsg__memory_targets_of(progsg__ir *ir,
                                                            progsg__ir_node *which) {
    progsg__memory_targets targets;
    memset(&targets, 0, sizeof targets);
    progsg__memory_collect(ir, which, &targets);
    for (int32_t i = 1; i < targets.count; i++)
        if (targets.items[i]->dims != targets.items[0]->dims)
            progsg__ir_refuse(ir, "this pointer may point to arrays with different numbers of "
                                  "dimensions; use one pointer for each");
    return targets;
}

/* Notes a move for the next lowering. Returns 0 if that cannot help. */
static int progsg__memory_note_move(progsg__ir *ir, const progsg__ir_scope *loop,
                                    const progsg__variable *pointer,
                                    const progsg__ir_object *array) {
    progsg__ir_move move = {loop->region.loop, pointer, array->variable};
    if (!pointer || pointer->type->kind != PROGSG__TYPE_POINTER || !array->variable ||
        array->parent || ir->move_count == PROGSG__IR_MAX_MOVES)
        return 0;
    for (int32_t i = 0; i < ir->move_count; i++)
        if (memcmp(&ir->moves[i], &move, sizeof move) == 0) return i >= ir->known_moves;
    ir->moves[ir->move_count++] = move;
    return 1;
}

/* Finds the pointers that were used in a loop, and move on to other arrays. */
PROGSG__FN void progsg__memory_check_loop(progsg__ir *ir, const progsg__ir_scope *loop) {
    for (progsg__ir_node *phi = loop->phis; phi; phi = phi->next_phi) {
        if (!phi->is_followed) continue;
        progsg__memory_targets targets = progsg__memory_targets_of(ir, phi->in[0]);
        int32_t known = targets.count;
        progsg__memory_collect(ir, phi->in[1], &targets);
        for (int32_t i = known; i < targets.count; i++)
            if (!progsg__memory_note_move(ir, loop, phi->slot->variable, targets.items[i]))
                progsg__fail(ir->job, PROGSG_UNSUPPORTED, &loop->region.place,
                             "pointer '%s' moves to another array between iterations of this loop; "
                             "choose the array inside the loop, as in p = odd ? a : b",
                             phi->slot->variable ? phi->slot->variable->name : "result");
    }
}

/* Before a loop, adds the arrays to which it moves a pointer to that pointer's targets, through
 * choices that are never taken. */
PROGSG__FN void progsg__memory_expect_moves(progsg__ir *ir, const progsg__stmt *loop) {
    for (const progsg__ir_move *move = ir->moves; move < ir->moves + ir->known_moves; move++) {
        progsg__ir_object *pointer = ir->variables[move->pointer->id], *array = NULL;
        if (move->loop != loop || !pointer || !pointer->slots) continue;
        for (progsg__ir_object *object = ir->objects; object; object = object->next)
            if (object->variable == move->array && object->dims && !object->parent) array = object;
        if (!array) continue;
        progsg__ir_type type = ir->zero->type;
        progsg__ir_node *never = progsg__ir_long(ir, PROGSG__DO_NE, ir->zero, ir->zero);
        progsg__ir_node *which = progsg__slot_read(ir, pointer->slots, type);
        which = progsg__ir_add(ir, PROGSG__IR_SELECT, type, never, progsg__memory_tag(ir, array),
                               which);
        progsg__slot_write(ir, pointer->slots, which, type);
    }
}

PROGSG__FN progsg__ir_object *progsg__memory_target(progsg__ir *ir,
                                                    const progsg__ir_address *address) {
    if (!address->object)
        progsg__ir_refuse(ir, "this pointer does not point to an array or variable here; set it "
                              "to one before it is used");
    return address->object;
}

/* In elements from the object's start. */
PROGSG__FN progsg__ir_node *progsg__memory_flat(progsg__ir *ir, const progsg__ir_object *object,
                                                progsg__ir_node *const *index) {
    progsg__ir_node *flat = index[0];
    for (int32_t d = 1; d < object->dims; d++) {
        if (object->extent[d]) flat = progsg__ir_long(ir, PROGSG__DO_MUL, flat, object->extent[d]);
        flat = progsg__ir_long(ir, PROGSG__DO_ADD, flat, index[d]);
    }
    return flat;
}

/* The dimension along which a pointer to this type moves, or -1 if it sees another shape. */
PROGSG__FN int32_t progsg__memory_dimension(const progsg__ir_object *object,
                                            const progsg__type *pointee) {
    int32_t rank = 0;
    if (progsg__memory_leaf(pointee, &rank)->size != object->element->size || rank >= object->dims)
        return -1;
    for (int32_t d = object->dims - rank; d < object->dims; d++, pointee = pointee->element) {
        const progsg__ir_node *extent = object->extent[d];
        if (pointee->length && extent && extent->kind == PROGSG__IR_CONSTANT &&
            extent->range.value != pointee->length)
            return -1;
    }
    return object->dims - 1 - rank;
}

/* address + count or address - count, for a pointer to pointee. */
PROGSG__FN progsg__ir_address *progsg__memory_step(progsg__ir *ir, const progsg__ir_address *from,
                                                   const progsg__type *pointee, progsg__operator op,
                                                   progsg__ir_node *count) {
    const progsg__ir_object *object = progsg__memory_target(ir, from);
    progsg__ir_address *address = progsg__memory_clone(ir, from);
    if (!object->dims) {
        if (count->kind == PROGSG__IR_CONSTANT && count->range.low == 0) return address;
        progsg__fail(ir->job, PROGSG_UNSUPPORTED, &ir->place,
                     "'%s' is one value, but is indexed as an array; declare it as one",
                     object->name);
    }
    int32_t d = progsg__memory_dimension(object, pointee);
    if (d < 0) {
        int64_t size = PROGSG__MAX(progsg__memory_leaf(pointee, NULL)->size, 1);
        count = progsg__ir_long(ir, PROGSG__DO_MUL, count, progsg__memory_leaves(ir, pointee));
        count = progsg__ir_long(ir, PROGSG__DO_MUL, count, progsg__guard_integer(ir, size));
        count = progsg__ir_long(ir, PROGSG__DO_DIV, count,
                                progsg__guard_integer(ir, PROGSG__MAX(object->element->size, 1)));
        d = object->dims - 1;
        address->may_spill = 1;
    }
    address->index[d] = progsg__ir_long(ir, op, address->index[d], count);
    return address;
}

static progsg__ir_object *progsg__memory_field(progsg__ir *ir, progsg__ir_object *parent,
                                               int32_t number) {
    const progsg__field *fields = parent->element->fields, *field = &fields[number];
    if (!parent->fields)
        parent->fields = PROGSG__TEMP(ir->job, progsg__ir_object *, parent->element->field_count);
    if (parent->fields[number]) return parent->fields[number];
    progsg__ir_object *object = progsg__memory_object(ir, parent->variable, parent->kind);
    const char *name = field->name ? field->name : "";
    size_t size = strlen(parent->name) + strlen(name) + 2;
    progsg__writer out = progsg__writer_make(PROGSG__KEEP(ir->job, char, size), size);
    progsg__write(&out, "%s.%s", parent->name, name);
    object->name = out.data;
    object->parent = parent;
    object->scope = parent->scope;
    object->home = parent->home;
    object->dims = parent->dims;
    memcpy(object->extent, parent->extent, sizeof object->extent);
    const progsg__expr *init = parent->init;
    if (init && parent->dims)
        object->init = init;
    else if (init && init->kind == PROGSG__EXPR_LIST && number < init->item_count)
        object->init = init->items[number];
    progsg__memory_shape(ir, object, field->type);
    return parent->fields[number] = object;
}

/* Whether a field is a union's, other than its first. */
PROGSG__FN int progsg__memory_overlaps(const progsg__type *type, int32_t number) {
    return number > 0 && progsg__type_details(type)->is_union;
}

/* The members of a union share the first one's object. */
PROGSG__FN const progsg__ir_address *progsg__memory_member(progsg__ir *ir,
                                                           const progsg__ir_address *from,
                                                           const progsg__type *type,
                                                           int32_t number) {
    progsg__ir_object *object = progsg__memory_target(ir, from);
    if (object->element->kind != PROGSG__TYPE_STRUCT ||
        object->element->field_count != type->field_count || object->element->size != type->size)
        progsg__fail(ir->job, PROGSG_UNSUPPORTED, &ir->place,
                     "'%s' is used as a struct of another type; declare it with that type",
                     object->name);
    if (progsg__memory_targets_of(ir, from->which).count > 1)
        progsg__ir_refuse(ir, "this pointer may point to several structs; make them an array");
    progsg__ir_address *address = progsg__memory_clone(ir, from);
    address->object =
        progsg__memory_field(ir, object, progsg__memory_overlaps(type, number) ? 0 : number);
    address->which = progsg__memory_tag(ir, address->object);
    return address;
}

#endif
