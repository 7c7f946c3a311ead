/* Lowers what moves whole arrays and structs: assignment, initialisers, memcpy, memset and stream
 * transfers. A few elements become plain stores, and more become a loop. */
#ifndef PROGSG__COPY_H
#define PROGSG__COPY_H

#include "access.h"

enum { PROGSG__COPY_STRAIGHT = 16 }; /* the most elements that need no loop */

static void progsg__copy_value(progsg__ir *ir, const progsg__ir_address *to,
                               const progsg__type *type, progsg__ir_value value);

static const progsg__ir_address *progsg__copy_element(progsg__ir *ir,
                                                      const progsg__ir_address *from,
                                                      const progsg__type *leaf,
                                                      progsg__ir_node *number) {
    if (!progsg__memory_target(ir, from)->dims) return from;
    progsg__ir_address *address = progsg__memory_step(ir, from, leaf, PROGSG__DO_ADD, number);
    address->may_spill = 1;
    return address;
}

/* Copies one leaf from the source's element of the same number, or stores the source's number. */
static void progsg__copy_leaf(progsg__ir *ir, const progsg__ir_address *to,
                              const progsg__type *leaf, progsg__ir_value source,
                              progsg__ir_node *number) {
    if (source.address)
        source =
            progsg__memory_load(ir, progsg__copy_element(ir, source.address, leaf, number), leaf);
    progsg__copy_value(ir, progsg__copy_element(ir, to, leaf, number), leaf, source);
}

static void progsg__copy_loop(progsg__ir *ir, const progsg__ir_address *to,
                              const progsg__type *leaf, progsg__ir_value source,
                              progsg__ir_node *count) {
    progsg__ir_scope *loop = progsg__loop_open(ir, progsg__memory_target(ir, to)->name);
    loop->region.is_copy = loop->region.statements = 1;
    if (ir->is_initial) loop->initialises = to->object;
    progsg__loop_test(loop, progsg__ir_long(ir, PROGSG__DO_LT, loop->counter, count));
    progsg__copy_leaf(ir, to, leaf, source, loop->counter);
    progsg__loop_close(ir, NULL);
}

/* The number of leaves in a type, or 0 if they are many or their number is no constant. */
static int64_t progsg__copy_few(const progsg__type *type) {
    int64_t count = type->size / PROGSG__MAX(progsg__memory_leaf(type, NULL)->size, 1);
    return count <= PROGSG__COPY_STRAIGHT ? count : 0;
}

/* Assigns a value of any type. A number given for a struct or array goes into all of it. */
static void progsg__copy_value(progsg__ir *ir, const progsg__ir_address *to,
                               const progsg__type *type, progsg__ir_value value) {
    progsg__ir_descend(ir);
    if (type->kind == PROGSG__TYPE_STRUCT) {
        for (int32_t i = 0; i < type->field_count && !progsg__memory_overlaps(type, i); i++) {
            const progsg__type *field = type->fields[i].type;
            progsg__ir_value part = value;
            if (value.address)
                part = progsg__memory_load(ir, progsg__memory_member(ir, value.address, type, i),
                                           field);
            progsg__copy_value(ir, progsg__memory_member(ir, to, type, i), field, part);
        }
    } else if (type->kind == PROGSG__TYPE_ARRAY) {
        const progsg__type *leaf = progsg__memory_leaf(type, NULL);
        int64_t few = progsg__copy_few(type);
        if (!few) progsg__copy_loop(ir, to, leaf, value, progsg__memory_leaves(ir, type));
        for (int64_t i = 0; i < few; i++)
            progsg__copy_leaf(ir, to, leaf, value, progsg__guard_integer(ir, i));
    } else if (type->kind == PROGSG__TYPE_POINTER && value.number) {
        progsg__memory_store(ir, to, type,
                             progsg__memory_pointer(progsg__memory_address(ir, NULL)));
    } else if (type->kind != PROGSG__TYPE_STREAM) {
        progsg__memory_store(ir, to, type, value);
    }
    ir->depth--;
}

/* How many of an initialiser's numbers are not zero, or -1 if one is no literal. */
static int64_t progsg__copy_literals(const progsg__expr *init) {
    if (!init) return 0;
    if (init->kind != PROGSG__EXPR_LIST) {
        if (!progsg__type_is_number(init->type)) return -1;
        progsg__ir_range value = progsg__range_literal(init, progsg__ir_type_of(init->type));
        return value.is_exact ? value.low != 0 : -1;
    }
    int64_t total = 0;
    for (int32_t i = 0; i < init->item_count; i++) {
        int64_t count = progsg__copy_literals(init->items[i]);
        if (count < 0) return -1;
        total += count;
    }
    return total;
}

/* init may be NULL, for zero. is_clear says that the place is known to hold zeros. */
PROGSG__FN void progsg__copy_initialise(progsg__ir *ir, const progsg__ir_address *to,
                                        const progsg__type *type, const progsg__expr *init,
                                        int is_clear) {
    if (!progsg__copy_literals(init)) {
        if (!is_clear) progsg__copy_value(ir, to, type, progsg__memory_number(ir->zero));
        return;
    }
    if (init->kind != PROGSG__EXPR_LIST || type->kind <= PROGSG__TYPE_POINTER) {
        if (init->kind == PROGSG__EXPR_LIST) init = init->items[0];
        progsg__copy_value(ir, to, type, progsg__lower_value(ir, init));
        return;
    }
    progsg__ir_descend(ir);
    int is_array = type->kind == PROGSG__TYPE_ARRAY;
    int64_t count = is_array ? type->length : type->field_count;
    if (is_array && !is_clear && !progsg__copy_few(type) && init->item_count < count) {
        progsg__copy_value(ir, to, type, progsg__memory_number(ir->zero));
        is_clear = 1;
    }
    for (int32_t i = 0; i < (is_clear ? init->item_count : count); i++) {
        const progsg__expr *item = i < init->item_count ? init->items[i] : NULL;
        if (is_array)
            progsg__copy_initialise(ir,
                                    progsg__memory_step(ir, to, type->element, PROGSG__DO_ADD,
                                                        progsg__guard_integer(ir, i)),
                                    type->element, item, is_clear);
        else if (item || !progsg__memory_overlaps(type, i))
            progsg__copy_initialise(ir, progsg__memory_member(ir, to, type, i),
                                    type->fields[i].type, item, is_clear);
    }
    ir->depth--;
}

/* A local array of literals is a table, and its initialiser dead, unless something stores to it. */
PROGSG__FN void progsg__copy_declare(progsg__ir *ir, progsg__ir_object *object) {
    const progsg__variable *variable = object->variable;
    const progsg__ir_address *to = progsg__memory_address(ir, object);
    int64_t literals = object->dims ? progsg__copy_literals(variable->init) : -1;
    if (literals >= 0) object->init = variable->init;
    if (literals >= 0 && variable->is_const) return;
    ir->is_initial = literals >= 0 && progsg__type_is_number(object->element);
    if (ir->is_initial && literals > PROGSG__COPY_STRAIGHT) {
        progsg__ir_object *table = progsg__memory_object(ir, variable, PROGSG__ARRAY_TABLE);
        table->init = variable->init;
        progsg__memory_shape(ir, table, variable->type);
        progsg__copy_value(ir, to, variable->type,
                           progsg__memory_pointer(progsg__memory_address(ir, table)));
    } else {
        progsg__copy_initialise(ir, to, variable->type, variable->init, 0);
    }
    ir->is_initial = 0;
}

/* memcpy from an address, or memset to a number. */
PROGSG__FN void progsg__copy_bytes(progsg__ir *ir, const progsg__ir_address *to,
                                   progsg__ir_value source, progsg__ir_node *bytes) {
    const progsg__ir_object *object = progsg__memory_target(ir, to);
    const progsg__type *leaf = object->element;
    if (source.address &&
        progsg__memory_is_wide(object, progsg__memory_target(ir, source.address)->element))
        leaf = source.address->object->element;
    if (source.number && progsg__type_is_number(leaf) && leaf->size > 1)
        source.number = source.number->range.is_exact && source.number->range.low == 0
                            ? ir->zero
                            : progsg__memory_pun(ir, source.number, leaf, leaf);
    int is_one = bytes->kind == PROGSG__IR_CONSTANT && bytes->range.value == leaf->size;
    if (is_one) {
        progsg__copy_leaf(ir, to, leaf, source, ir->zero);
    } else if (!object->dims ||
               (source.address && !progsg__memory_target(ir, source.address)->dims)) {
        progsg__ir_refuse(ir, "this copies part of a variable, or more than it; assign it instead");
    } else {
        progsg__copy_loop(ir, to, leaf, source,
                          progsg__ir_long(ir, PROGSG__DO_DIV, bytes,
                                          progsg__guard_integer(ir, PROGSG__MAX(leaf->size, 1))));
    }
}

/* A stream's word: a number as it is, and a struct as one wide integer. */
PROGSG__FN progsg__ir_type progsg__copy_word(const progsg__type *type) {
    if (progsg__type_is_number(type)) return progsg__ir_type_of(type);
    return progsg__ir_integer_type((int32_t)PROGSG__MIN(type->size, 1 << 20) * 8, 1);
}

/* A stream's word while its fields are wired into it, or out of it. */
typedef struct progsg__copy_packet {
    progsg__ir_node *word;
    int64_t position;
    int32_t is_read;
} progsg__copy_packet;

PROGSG__FN void progsg__copy_wire(progsg__ir *ir, const progsg__ir_address *place,
                                  const progsg__type *type, progsg__copy_packet *packet) {
    progsg__ir_descend(ir);
    for (int32_t i = 0; type->kind == PROGSG__TYPE_STRUCT && i < type->field_count; i++)
        progsg__copy_wire(ir, progsg__memory_member(ir, place, type, i), type->fields[i].type,
                          packet);
    for (int64_t i = 0; type->kind == PROGSG__TYPE_ARRAY && i < type->length; i++)
        progsg__copy_wire(ir,
                          progsg__memory_step(ir, place, type->element, PROGSG__DO_ADD,
                                              progsg__guard_integer(ir, i)),
                          type->element, packet);
    ir->depth--;
    if (!progsg__type_is_number(type)) return;
    progsg__ir_node *word = packet->word, *position = progsg__guard_integer(ir, packet->position);
    packet->position += type->bits;
    if (packet->is_read) {
        word = progsg__ir_add(ir, PROGSG__IR_BITS, progsg__ir_type_of(type), word, position, NULL);
        progsg__memory_store(ir, place, type, progsg__memory_number(word));
    } else {
        packet->word = progsg__ir_add(ir, PROGSG__IR_BITS, word->type, word, position,
                                      progsg__memory_load(ir, place, type).number);
    }
}

#endif
