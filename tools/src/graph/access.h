/* Reads and writes during lowering: from an address to the nodes that load or store, or to a
 * scalar's slot. A choice between arrays becomes a guarded access to each. */
#ifndef PROGSG__ACCESS_H
#define PROGSG__ACCESS_H

#include "memory.h"

/* A LOAD, or with a value a STORE. */
PROGSG__FN progsg__ir_node *progsg__memory_access(progsg__ir *ir, progsg__ir_object *object,
                                                  const progsg__ir_address *address,
                                                  progsg__ir_type type, progsg__ir_node *value) {
    progsg__ir_access *access = PROGSG__TEMP(ir->job, progsg__ir_access, 1);
    access->object = object;
    memcpy(access->index, address->index, sizeof access->index);
    access->flat = progsg__memory_flat(ir, object, address->index);
    access->which = address->which;
    access->may_spill = address->may_spill;
    access->is_initial = ir->is_initial;
    progsg__ir_node *node =
        progsg__ir_add(ir, value ? PROGSG__IR_STORE : PROGSG__IR_LOAD, type, value, NULL, NULL);
    node->access = access;
    node->guard = ir->guard;
    *(object->last_access ? &object->last_access->access->next : &object->first_access) = node;
    object->last_access = node;
    object->is_stored |= value && !ir->is_initial;

    return node;
}

static progsg__ir_slot *progsg__memory_slots(progsg__ir *ir, progsg__ir_object *object) {
    if (object->slots) return object->slots;
    int is_pointer = object->element->kind == PROGSG__TYPE_POINTER;
    int32_t count = is_pointer ? 1 + PROGSG__MAX_DIMS : 1;
    object->slots = PROGSG__TEMP(ir->job, progsg__ir_slot, count);
    for (int32_t i = 0; i < count; i++) {
        progsg__ir_slot slot = {ir->undefined, object->scope->loop, object->home, object->variable};
        object->slots[i] = slot;
    }
    if (!is_pointer && object->kind != PROGSG__ARRAY_LOCAL)
        object->slots->value =
            progsg__ir_insert(ir, ir->zero, PROGSG__IR_INPUT, progsg__ir_type_of(object->element));
    return object->slots;
}

/* Refuses to see an object's elements as something of another size or nature. */
static void progsg__memory_check(progsg__ir *ir, const progsg__ir_object *object,
                                 const progsg__type *type) {
    int is_pointer = type->kind == PROGSG__TYPE_POINTER;
    if (is_pointer && object->dims)
        progsg__fail(ir->job, PROGSG_UNSUPPORTED, &ir->place,
                     "'%s' holds pointers, which hardware cannot follow; use an array with one "
                     "more dimension, or store indices",
                     object->name);
    if (is_pointer
            ? object->element->kind != PROGSG__TYPE_POINTER
            : !progsg__type_is_number(object->element) || object->element->size != type->size)
        progsg__fail(ir->job, PROGSG_UNSUPPORTED, &ir->place,
                     "'%s' is accessed as a type of another size; declare it with the type that "
                     "is used, or pack and unpack with shifts",
                     object->name);
}

/* The same bits as another type of the same size. */
static progsg__ir_node *progsg__memory_pun(progsg__ir *ir, progsg__ir_node *number,
                                           const progsg__type *from, const progsg__type *to) {
    if (from->kind == to->kind) return progsg__memory_cast(ir, number, progsg__ir_type_of(to));
    return progsg__ir_add(ir, PROGSG__IR_BITS, progsg__ir_type_of(to), number, NULL, NULL);
}

static progsg__ir_value progsg__memory_read_pointer(progsg__ir *ir, progsg__ir_slot *slots,
                                                    const progsg__type *type) {
    progsg__ir_address *address = progsg__memory_address(ir, NULL);
    address->which = progsg__slot_read(ir, slots, ir->zero->type);
    address->object = progsg__memory_targets_of(ir, address->which).items[0];
    if (!address->object) return progsg__memory_pointer(address);
    for (int32_t d = 0; d < address->object->dims; d++)
        address->index[d] = progsg__slot_read(ir, &slots[1 + d], ir->zero->type);
    address->may_spill = progsg__memory_dimension(address->object, type->element) != 0;
    return progsg__memory_pointer(address);
}

/* Whether a number covers several of an array's elements, as an int does in an array of bytes. */
static int progsg__memory_is_wide(const progsg__ir_object *object, const progsg__type *type) {
    const progsg__type *element = object->element;
    return object->dims && progsg__type_is_number(type) && progsg__type_is_number(element) &&
           type->size > element->size && type->size <= PROGSG__MEMORY_MAX_PARTS * element->size;
}

/* Reads such a number from its elements, or writes one to them. */
static progsg__ir_node *progsg__memory_wide(progsg__ir *ir, progsg__ir_object *object,
                                            const progsg__ir_address *address,
                                            const progsg__type *type, progsg__ir_node *written) {
    progsg__ir_type whole = progsg__ir_type_of(type), part = progsg__ir_type_of(object->element);
    progsg__ir_node *word = written ? written : progsg__memory_zero(ir, whole);
    progsg__ir_address at = *address;
    at.may_spill = 1;
    for (int64_t i = 0; i < type->size / object->element->size; i++) {
        progsg__ir_node *position = progsg__guard_integer(ir, 8 * i * object->element->size);
        at.index[object->dims - 1] = progsg__ir_long(
            ir, PROGSG__DO_ADD, address->index[object->dims - 1], progsg__guard_integer(ir, i));
        progsg__ir_node *bits =
            written ? progsg__ir_add(ir, PROGSG__IR_BITS, part, word, position, NULL) : NULL;
        bits = progsg__memory_access(ir, object, &at, part, bits);
        if (!written) word = progsg__ir_add(ir, PROGSG__IR_BITS, whole, word, position, bits);
    }
    return word;
}

static progsg__ir_value progsg__memory_read(progsg__ir *ir, progsg__ir_object *object,
                                            const progsg__ir_address *address,
                                            const progsg__type *type) {
    if (progsg__memory_is_wide(object, type))
        return progsg__memory_number(progsg__memory_wide(ir, object, address, type, NULL));
    progsg__memory_check(ir, object, type);
    progsg__ir_type stored = progsg__ir_type_of(object->element);
    progsg__ir_node *number = NULL;
    if (object->dims) {
        number = progsg__memory_access(ir, object, address, stored, NULL);
    } else if (object->init && (object->variable->is_const || !object->variable->is_written)) {
        return progsg__lower_value(ir, object->init);
    } else if (type->kind == PROGSG__TYPE_POINTER) {
        return progsg__memory_read_pointer(ir, progsg__memory_slots(ir, object), type);
    } else {
        number = progsg__slot_read(ir, progsg__memory_slots(ir, object), stored);
    }
    return progsg__memory_number(progsg__memory_pun(ir, number, object->element, type));
}

static void progsg__memory_write(progsg__ir *ir, progsg__ir_object *object,
                                 const progsg__ir_address *address, const progsg__type *type,
                                 progsg__ir_value value) {
    if (progsg__memory_is_wide(object, type)) {
        progsg__memory_wide(ir, object, address, type, value.number);
        return;
    }
    progsg__memory_check(ir, object, type);
    if (type->kind == PROGSG__TYPE_POINTER) {
        progsg__ir_slot *slots = progsg__memory_slots(ir, object);
        const progsg__ir_address *to = value.address;
        progsg__slot_write(ir, slots, to->which, ir->zero->type);
        for (int32_t d = 0; to->object && d < to->object->dims; d++)
            progsg__slot_write(ir, &slots[1 + d], to->index[d], ir->zero->type);
        return;
    }
    progsg__ir_node *number = progsg__memory_cast(ir, value.number, progsg__ir_type_of(type));
    number = progsg__memory_pun(ir, number, type, object->element);
    if (object->dims)
        progsg__memory_access(ir, object, address, number->type, number);
    else
        progsg__slot_write(ir, progsg__memory_slots(ir, object), number, number->type);
}

/* condition ? a : b, for numbers, pointers and places. */
PROGSG__FN progsg__ir_value progsg__memory_choose(progsg__ir *ir, progsg__ir_node *condition,
                                                  progsg__ir_value a, progsg__ir_value b) {
    if (a.number && b.number)
        return progsg__memory_number(
            progsg__ir_add(ir, PROGSG__IR_SELECT, a.number->type, condition, a.number, b.number));
    if (!a.address || !b.address) return a;
    progsg__ir_address *address = progsg__memory_clone(ir, a.address);
    address->which = progsg__ir_add(ir, PROGSG__IR_SELECT, ir->zero->type, condition,
                                    a.address->which, b.address->which);
    address->object = progsg__memory_targets_of(ir, address->which).items[0];
    address->may_spill |= b.address->may_spill;
    for (int32_t d = 0; address->object && d < address->object->dims; d++)
        address->index[d] = progsg__ir_add(ir, PROGSG__IR_SELECT, ir->zero->type, condition,
                                           a.address->index[d], b.address->index[d]);
    return progsg__memory_pointer(address);
}

/* Reads a number or pointer, or writes *value, in whichever object the address names. */
static progsg__ir_value progsg__memory_visit(progsg__ir *ir, const progsg__ir_address *address,
                                             const progsg__type *type,
                                             const progsg__ir_value *value) {
    progsg__ir_value result = progsg__memory_number(NULL);
    (void)progsg__memory_target(ir, address);
    progsg__memory_targets targets = progsg__memory_targets_of(ir, address->which);
    const progsg__ir_guard *outer = ir->guard;
    for (int32_t i = 0; i < targets.count; i++) {
        progsg__ir_object *object = targets.items[i];
        progsg__ir_node *is_it = NULL;
        if (targets.count > 1) {
            is_it = progsg__ir_long(ir, PROGSG__DO_EQ, address->which, object->tag);
            ir->guard = progsg__guard_child(ir, outer, is_it, 0);
        }
        if (value) {
            progsg__memory_write(ir, object, address, type, *value);
        } else {
            progsg__ir_value read = progsg__memory_read(ir, object, address, type);
            result = i ? progsg__memory_choose(ir, is_it, read, result) : read;
        }
    }
    ir->guard = outer;
    return result;
}

/* The value of a struct, array or stream is its place. */
PROGSG__FN progsg__ir_value progsg__memory_load(progsg__ir *ir, const progsg__ir_address *address,
                                                const progsg__type *type) {
    if (type->kind > PROGSG__TYPE_POINTER || type->kind == PROGSG__TYPE_VOID)
        return progsg__memory_pointer(address);
    return progsg__memory_visit(ir, address, type, NULL);
}

/* Of a number or pointer. */
PROGSG__FN void progsg__memory_store(progsg__ir *ir, const progsg__ir_address *address,
                                     const progsg__type *type, progsg__ir_value value) {
    (void)progsg__memory_visit(ir, address, type, &value);
}

#endif
