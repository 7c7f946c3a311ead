/* Lowers expressions to nodes, expanding each call in place. */
#ifndef PROGSG__LOWER_H
#define PROGSG__LOWER_H

#include "copy.h"

static progsg__ir_value progsg__control_call(progsg__ir *ir, const progsg__expr *call);

/* A fresh object for a variable whose declaration has been reached. */
PROGSG__FN progsg__ir_object *
progsg__lower_declare(progsg__ir *ir, const progsg__variable *variable, progsg__array_kind kind) {
    progsg__ir_object *object = progsg__memory_object(ir, variable, kind);
    progsg__memory_shape(ir, object, variable->type);
    return ir->variables[variable->id] = object;
}

PROGSG__FN progsg__ir_object *progsg__lower_variable(progsg__ir *ir,
                                                     const progsg__variable *variable) {
    if (ir->variables[variable->id]) return ir->variables[variable->id];
    progsg__ir_object *object = progsg__lower_declare(ir, variable, PROGSG__ARRAY_STATIC);
    object->init = variable->init;
    if (variable->type->kind == PROGSG__TYPE_POINTER && variable->is_written && variable->init)
        progsg__fail(ir->job, PROGSG_UNSUPPORTED, &variable->place,
                     "pointer '%s' keeps its target between runs; keep an index instead",
                     variable->name);
    return object;
}

static progsg__ir_node *progsg__lower_number(progsg__ir *ir, const progsg__expr *expr) {
    progsg__ir_value value = progsg__lower_value(ir, expr);
    if (!value.number)
        progsg__ir_refuse(ir, "an address is used as a number; subtract two pointers instead");
    return value.number;
}

static const progsg__ir_address *progsg__lower_pointer(progsg__ir *ir, const progsg__expr *expr) {
    progsg__ir_value value = progsg__lower_value(ir, expr);
    if (!value.address) progsg__ir_refuse(ir, "a number is used as an address; pass an array");
    return value.address;
}

PROGSG__FN progsg__ir_node *progsg__lower_condition(progsg__ir *ir, const progsg__expr *expr) {
    return progsg__memory_truth(ir, progsg__lower_value(ir, expr));
}

/* Where an lvalue is. Any other value is put in a temporary, as for a reference to a constant. */
static const progsg__ir_address *progsg__lower_place(progsg__ir *ir, const progsg__expr *expr) {
    const progsg__ir_address *address = NULL;
    progsg__ir_descend(ir);
    if (expr->kind == PROGSG__EXPR_VARIABLE) {
        address = progsg__memory_address(ir, progsg__lower_variable(ir, expr->variable));
    } else if (expr->kind == PROGSG__EXPR_DEREF) {
        address = progsg__lower_pointer(ir, expr->a);
    } else if (expr->kind == PROGSG__EXPR_MEMBER) {
        address = progsg__memory_member(ir, progsg__lower_place(ir, expr->a), expr->a->type,
                                        (int32_t)expr->integer);
    } else if (expr->type->kind > PROGSG__TYPE_POINTER) {
        address = progsg__lower_pointer(ir, expr);
    } else {
        address = progsg__memory_address(ir, progsg__memory_temporary(ir, expr->type));
        progsg__memory_store(ir, address, expr->type, progsg__lower_value(ir, expr));
    }
    ir->depth--;
    return address;
}

/* Compares or subtracts two pointers. */
static progsg__ir_node *progsg__lower_distance(progsg__ir *ir, const progsg__expr *expr,
                                               const progsg__ir_address *a,
                                               const progsg__ir_address *b) {
    if (!a->object || a->object != b->object) {
        if (expr->op != PROGSG__DO_EQ && expr->op != PROGSG__DO_NE)
            progsg__ir_refuse(ir, "these pointers are not in the same array; compare indices");
        return progsg__ir_long(ir, expr->op, a->which, b->which);
    }
    progsg__ir_node *result =
        progsg__ir_long(ir, expr->op, progsg__memory_flat(ir, a->object, a->index),
                        progsg__memory_flat(ir, a->object, b->index));
    if (expr->op != PROGSG__DO_SUB) return result;
    return progsg__ir_long(ir, PROGSG__DO_DIV, result,
                           progsg__memory_leaves(ir, expr->a->type->element));
}

/* The rest of a binary expression, given its left operand. */
static progsg__ir_value progsg__lower_right(progsg__ir *ir, const progsg__expr *expr,
                                            progsg__ir_value left) {
    if (expr->kind == PROGSG__EXPR_COMMA) return progsg__lower_value(ir, expr->b);
    progsg__ir_type type = progsg__ir_type_of(expr->type);
    progsg__ir_node *result = NULL;
    if (expr->op == PROGSG__DO_AND_THEN || expr->op == PROGSG__DO_OR_ELSE) {
        int is_or = expr->op == PROGSG__DO_OR_ELSE;
        const progsg__ir_guard *outer = ir->guard;
        progsg__ir_node *first = progsg__memory_truth(ir, left);
        ir->guard = progsg__guard_child(ir, outer, first, is_or);
        result = progsg__guard_logic(ir, is_or ? PROGSG__DO_OR : PROGSG__DO_AND, first,
                                     progsg__lower_condition(ir, expr->b));
        ir->guard = outer;
    } else if (expr->type->kind == PROGSG__TYPE_POINTER) {
        return progsg__memory_pointer(progsg__memory_step(
            ir, left.address, expr->type->element, expr->op, progsg__lower_number(ir, expr->b)));
    } else if (left.address) {
        result = progsg__lower_distance(ir, expr, left.address, progsg__lower_pointer(ir, expr->b));
    } else {
        result =
            progsg__ir_operator(ir, expr->op, type, left.number, progsg__lower_number(ir, expr->b));
    }
    return progsg__memory_number(progsg__memory_cast(ir, result, type));
}

/* Walks down the left operands without recursion, because sums can be very long. */
static progsg__ir_value progsg__lower_binary(progsg__ir *ir, const progsg__expr *expr) {
    int32_t count = 0;
    const progsg__expr *first = expr;
    for (; first->kind == PROGSG__EXPR_BINARY || first->kind == PROGSG__EXPR_COMMA;
         first = first->a)
        count++;
    const progsg__expr **spine = PROGSG__TEMP(ir->job, const progsg__expr *, count);
    for (int32_t i = 0; i < count; i++, expr = expr->a) spine[i] = expr;
    progsg__ir_value value = progsg__lower_value(ir, first);
    while (count--) {
        ir->expr = spine[count];
        value = progsg__lower_right(ir, spine[count], value);
    }
    return value;
}

/* Converts a number. An ap_uint<1> keeps the lowest bit, where a bool compares with zero. */
static progsg__ir_node *progsg__lower_convert(progsg__ir *ir, progsg__ir_node *number,
                                              const progsg__type *to) {
    progsg__ir_type type = progsg__ir_type_of(to);
    if (progsg__ir_is_truth(type) && progsg__type_is_ap(to) &&
        number->type.kind == PROGSG__TYPE_INT && number->type.bits > 1) {
        progsg__ir_node *one =
            progsg__guard_constant(ir, progsg__range_integer(1, number->type), number->type);
        number = progsg__ir_operator(ir, PROGSG__DO_AND, number->type, number, one);
    }
    return progsg__memory_cast(ir, number, type);
}

/* What `old op= operand` stores. */
static progsg__ir_value progsg__lower_update(progsg__ir *ir, const progsg__expr *expr,
                                             progsg__ir_value old, progsg__ir_node *operand) {
    if (old.address)
        return progsg__memory_pointer(
            progsg__memory_step(ir, old.address, expr->a->type->element, expr->op, operand));
    progsg__ir_type type = progsg__ir_type_of(expr->b->type);
    progsg__ir_node *result =
        progsg__ir_operator(ir, expr->op, type, progsg__memory_cast(ir, old.number, type), operand);
    return progsg__memory_number(progsg__lower_convert(ir, result, expr->a->type));
}

static progsg__ir_node *progsg__lower_position(progsg__ir *ir, const progsg__expr *bits) {
    progsg__ir_node *high = progsg__lower_number(ir, bits->b);
    return bits->c && bits->c != bits->b ? progsg__lower_number(ir, bits->c) : high;
}

static progsg__ir_value progsg__lower_assign(progsg__ir *ir, const progsg__expr *expr) {
    progsg__ir_value value = progsg__lower_value(ir, expr->b), old = value;
    int is_range = expr->a->kind == PROGSG__EXPR_BITS;
    const progsg__expr *whole = is_range ? expr->a->a : expr->a;
    const progsg__ir_address *place = progsg__lower_place(ir, whole);
    progsg__ir_node *word = NULL, *position = NULL;
    if (is_range || expr->op != PROGSG__DO_NONE) old = progsg__memory_load(ir, place, whole->type);
    if (is_range) {
        word = old.number;
        position = progsg__lower_position(ir, expr->a);
        old.number = progsg__ir_add(ir, PROGSG__IR_BITS, progsg__ir_type_of(expr->a->type), word,
                                    position, NULL);
    }
    if (expr->op != PROGSG__DO_NONE) value = progsg__lower_update(ir, expr, old, value.number);
    progsg__ir_value stored = value;
    if (word)
        stored.number =
            progsg__ir_add(ir, PROGSG__IR_BITS, word->type, word, position, value.number);
    progsg__copy_value(ir, place, whole->type, stored);
    return expr->kind == PROGSG__EXPR_POSTFIX ? old : value;
}

static progsg__ir_value progsg__lower_choose(progsg__ir *ir, const progsg__expr *expr) {
    progsg__ir_node *condition = progsg__lower_condition(ir, expr->a);
    const progsg__ir_guard *outer = ir->guard;
    const progsg__ir_address *result = NULL;
    if (expr->type->kind == PROGSG__TYPE_STRUCT)
        result = progsg__memory_address(ir, progsg__memory_temporary(ir, expr->type));
    progsg__ir_scope *first = NULL;
    progsg__ir_value arms[2];
    for (int negated = 0; negated < 2; negated++) {
        ir->guard = progsg__guard_child(ir, outer, condition, negated);
        progsg__ir_scope *arm =
            progsg__ir_scope_open(ir, PROGSG__REGION_ARM, negated ? "else" : "if");
        arm->first_arm = first = first ? first : arm;
        arms[negated] = progsg__lower_value(ir, negated ? expr->c : expr->b);
        if (result) progsg__copy_value(ir, result, expr->type, arms[negated]);
        progsg__ir_scope_close(ir);
    }
    ir->guard = outer;
    if (expr->type->kind == PROGSG__TYPE_VOID) return progsg__memory_number(ir->undefined);
    return result ? progsg__memory_pointer(result)
                  : progsg__memory_choose(ir, condition, arms[0], arms[1]);
}

static progsg__ir_value progsg__lower_cast(progsg__ir *ir, const progsg__expr *expr) {
    if (progsg__ir_is_truth(progsg__ir_type_of(expr->type)) && !progsg__type_is_ap(expr->type))
        return progsg__memory_number(progsg__lower_condition(ir, expr->a));
    if (progsg__type_is_number(expr->type))
        return progsg__memory_number(
            progsg__lower_convert(ir, progsg__lower_number(ir, expr->a), expr->type));
    progsg__ir_value value = progsg__lower_value(ir, expr->a);
    if (expr->type->kind != PROGSG__TYPE_POINTER) return value;
    if (value.number) return progsg__memory_pointer(progsg__memory_address(ir, NULL));
    if (expr->a->type->kind == PROGSG__TYPE_ARRAY) return value;
    progsg__ir_address *address = progsg__memory_clone(ir, value.address);
    address->may_spill = 1;
    return progsg__memory_pointer(address);
}

static progsg__ir_value progsg__lower_stream(progsg__ir *ir, const progsg__expr *expr) {
    const progsg__ir_address *stream = progsg__lower_pointer(ir, expr->items[0]);
    progsg__ir_object *object = progsg__memory_target(ir, stream);
    if (object->element->kind != PROGSG__TYPE_STREAM ||
        progsg__memory_targets_of(ir, stream->which).count > 1)
        progsg__ir_refuse(ir, "this may be one of several streams; use one in each branch");
    const progsg__type *element = object->element->element;
    progsg__ir_type type = progsg__copy_word(element);
    if (expr->builtin == PROGSG__BUILTIN_STREAM_TEST)
        return progsg__memory_number(
            progsg__ir_add(ir, PROGSG__IR_INPUT, progsg__ir_type_of(expr->type), NULL, NULL, NULL));
    if (expr->builtin == PROGSG__BUILTIN_STREAM_WRITE) {
        progsg__ir_value value = progsg__lower_value(ir, expr->items[1]);
        if (value.address) {
            progsg__copy_packet packet = {progsg__memory_zero(ir, type), 0, 0};
            progsg__copy_wire(ir, value.address, element, &packet);
            value.number = packet.word;
        }
        progsg__memory_access(ir, object, stream, type, value.number);
        return progsg__memory_number(progsg__guard_integer(ir, 1));
    }
    progsg__ir_node *word = progsg__memory_access(ir, object, stream, type, NULL);
    if (progsg__type_is_number(element)) return progsg__memory_number(word);
    const progsg__ir_address *place =
        progsg__memory_address(ir, progsg__memory_temporary(ir, element));
    progsg__copy_packet packet = {word, 0, 1};
    progsg__copy_wire(ir, place, element, &packet);
    return progsg__memory_pointer(place);
}

static progsg__ir_value progsg__lower_builtin(progsg__ir *ir, const progsg__expr *expr) {
    if (expr->builtin >= PROGSG__BUILTIN_STREAM_READ) return progsg__lower_stream(ir, expr);
    if (expr->builtin == PROGSG__BUILTIN_ASSERT)
        return progsg__memory_number(progsg__ir_add(ir, PROGSG__IR_ASSERT, ir->zero->type,
                                                    progsg__lower_condition(ir, expr->items[0]),
                                                    NULL, NULL));
    if (expr->builtin == PROGSG__BUILTIN_MEMCPY || expr->builtin == PROGSG__BUILTIN_MEMSET) {
        const progsg__ir_address *to = progsg__lower_pointer(ir, expr->items[0]);
        progsg__ir_value source = progsg__lower_value(ir, expr->items[1]);
        progsg__copy_bytes(ir, to, source, progsg__lower_number(ir, expr->items[2]));
        return progsg__memory_pointer(to);
    }
    progsg__ir_type type = progsg__ir_type_of(expr->type);
    progsg__ir_node *a = progsg__lower_number(ir, expr->items[0]);
    progsg__ir_node *b = expr->item_count > 1 ? progsg__lower_number(ir, expr->items[1]) : NULL;
    if (expr->builtin == PROGSG__BUILTIN_MIN || expr->builtin == PROGSG__BUILTIN_MAX) {
        progsg__operator op = expr->builtin == PROGSG__BUILTIN_MIN ? PROGSG__DO_LT : PROGSG__DO_GT;
        return progsg__memory_number(
            progsg__ir_add(ir, PROGSG__IR_SELECT, type, progsg__ir_long(ir, op, a, b), a, b));
    }
    progsg__ir_node *node = progsg__ir_add(ir, PROGSG__IR_MATH, type, a, b, NULL);
    node->builtin = expr->builtin;
    return progsg__memory_number(node);
}

/* Literals, unary operators and bit ranges. */
static progsg__ir_node *progsg__lower_simple(progsg__ir *ir, const progsg__expr *expr) {
    progsg__ir_type type = progsg__ir_type_of(expr->type);
    if (expr->kind == PROGSG__EXPR_INT || expr->kind == PROGSG__EXPR_FLOAT)
        return progsg__guard_constant(ir, progsg__range_literal(expr, type), type);
    if (expr->kind == PROGSG__EXPR_UNARY && expr->op == PROGSG__DO_NOT)
        return progsg__memory_cast(ir, progsg__guard_not(ir, progsg__lower_condition(ir, expr->a)),
                                   type);
    progsg__ir_node *a = progsg__lower_number(ir, expr->a);
    if (expr->kind == PROGSG__EXPR_UNARY) return progsg__ir_operator(ir, expr->op, type, a, NULL);
    return progsg__ir_add(ir, PROGSG__IR_BITS, type, a, progsg__lower_position(ir, expr), NULL);
}

static progsg__ir_value progsg__lower_dispatch(progsg__ir *ir, const progsg__expr *expr) {
    switch (expr->kind) {
    case PROGSG__EXPR_VARIABLE:
    case PROGSG__EXPR_DEREF:
    case PROGSG__EXPR_MEMBER:
        return progsg__memory_load(ir, progsg__lower_place(ir, expr), expr->type);
    case PROGSG__EXPR_BINARY:
    case PROGSG__EXPR_COMMA: return progsg__lower_binary(ir, expr);
    case PROGSG__EXPR_ASSIGN:
    case PROGSG__EXPR_POSTFIX: return progsg__lower_assign(ir, expr);
    case PROGSG__EXPR_CHOOSE: return progsg__lower_choose(ir, expr);
    case PROGSG__EXPR_CAST: return progsg__lower_cast(ir, expr);
    case PROGSG__EXPR_CALL: return progsg__control_call(ir, expr);
    case PROGSG__EXPR_BUILTIN: return progsg__lower_builtin(ir, expr);
    case PROGSG__EXPR_ADDRESS: {
        progsg__ir_address *address = progsg__memory_clone(ir, progsg__lower_place(ir, expr->a));
        address->may_spill = 1;
        return progsg__memory_pointer(address);
    }
    case PROGSG__EXPR_LIST: {
        const progsg__ir_address *place =
            progsg__memory_address(ir, progsg__memory_temporary(ir, expr->type));
        progsg__copy_initialise(ir, place, expr->type, expr, 0);
        return progsg__memory_load(ir, place, expr->type);
    }
    default:
        if (expr->type->kind == PROGSG__TYPE_POINTER)
            return progsg__memory_pointer(progsg__memory_address(ir, NULL));
        return progsg__memory_number(progsg__lower_simple(ir, expr));
    }
}

static progsg__ir_value progsg__lower_value(progsg__ir *ir, const progsg__expr *expr) {
    const progsg__expr *outer = ir->expr;
    progsg__place place = ir->place;
    ir->expr = expr;
    if (expr->place.file) ir->place = expr->place;
    progsg__ir_descend(ir);
    progsg__ir_value value = progsg__lower_dispatch(ir, expr);
    ir->depth--;
    ir->expr = outer;
    ir->place = place;
    return value;
}

#endif
