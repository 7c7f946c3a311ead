/* The library's classes of several values, as plain types and operations.
 *
 * std::array is a struct of one array, and std::complex a struct of two numbers. hls::vector is
 * one wide word, as in hardware, and its lanes are ranges of its bits. */
#ifndef PROGSG__CLASSES_H
#define PROGSG__CLASSES_H

#include "bits.h"

enum { PROGSG__VECTOR_LANES = 256 };

static int progsg__classes_is_type(const progsg__name_use *use) {
    if (!progsg__lookup_is_free(use) || !progsg__lex_is(use->name + 1, "<")) return 0;
    if (!progsg__lex_is(use->name, "vector")) return progsg__lex_among(use->name, "array complex");
    return use->qualifier && strcmp(use->qualifier->text, "hls") == 0;
}

static const progsg__type *progsg__classes_mark(const progsg__type *type, progsg__class kind,
                                                const progsg__type *item) {
    progsg__type_detail *detail = progsg__type_details(type);
    detail->is_vendor = 1;
    detail->library_class = kind;
    detail->item = item;
    return type;
}

static const progsg__type *progsg__classes_vector(progsg__parser *p, const progsg__type *lane,
                                                  int64_t count, const progsg__place *place) {
    if (count > PROGSG__VECTOR_LANES || count * lane->bits > PROGSG__MAX_AP_BITS)
        progsg__lex_over_limit(p->job, place, "this vector has too many lanes",
                               PROGSG__MIN(PROGSG__VECTOR_LANES, PROGSG__MAX_AP_BITS / lane->bits));
    return progsg__classes_mark(progsg__type_bits(p, (int32_t)count * lane->bits),
                                PROGSG__CLASS_VECTOR, lane);
}

/* "<" type-name ["," constant] ">", from after the name. */
static const progsg__type *progsg__classes_type(progsg__parser *p, const progsg__lexeme *name) {
    progsg__class kind = (progsg__class)progsg__lex_among(name, "array complex vector");
    progsg__parse_expect(p, "<");
    const progsg__type *item = progsg__parse_type_name(p);
    int64_t count = 2;
    if (kind != PROGSG__CLASS_COMPLEX) {
        progsg__parse_expect(p, ",");
        count = progsg__build_constant(p, progsg__vendor_operand(p));
    }
    if (count < 1 || !item->size ||
        (kind != PROGSG__CLASS_ARRAY &&
         (!progsg__type_is_number(item) || progsg__type_class(item))))
        progsg__parse_refuse(p, &name->place, "a class of these elements", "use a plain array");
    progsg__vendor_close_angle(p);
    if (kind == PROGSG__CLASS_VECTOR) return progsg__classes_vector(p, item, count, &name->place);
    progsg__struct_layout layout = {progsg__type_make(p, PROGSG__TYPE_STRUCT, 0), NULL, 0, 0};
    if (kind == PROGSG__CLASS_ARRAY) {
        progsg__type_add_field(p, &layout, "items", progsg__type_array(p, item, count, NULL), -1);
    } else {
        progsg__type_add_field(p, &layout, "re", item, -1);
        progsg__type_add_field(p, &layout, "im", item, -1);
    }
    progsg__type_end_layout(&layout);
    return progsg__classes_mark(layout.type, kind, item);
}

/* The array inside a std::array; any other expression as it is. */
static const progsg__expr *progsg__classes_items(progsg__parser *p, const progsg__expr *a) {
    return progsg__type_class(a->type) == PROGSG__CLASS_ARRAY ? progsg__build_field(p, a, 0) : a;
}

/* ---- hls::vector ---- */

static int32_t progsg__classes_lanes(const progsg__type *type) {
    return type->bits / progsg__type_details(type)->item->bits;
}

static const progsg__expr *progsg__classes_lane(progsg__parser *p, const progsg__expr *a,
                                                const progsg__expr *index) {
    const progsg__type *item = progsg__type_details(a->type)->item;
    const progsg__place *place = &index->place;
    index = progsg__build_index(p, index);
    if (progsg__build_has_effect(index)) index = progsg__build_hold(p, index);
    const progsg__expr *low = progsg__build_binary(p, PROGSG__DO_MUL, index,
                                                   progsg__build_int(p, item->bits, place), place);
    const progsg__expr *high = progsg__build_binary(
        p, PROGSG__DO_ADD, low, progsg__build_int(p, item->bits - 1, place), place);
    progsg__expr *lane = progsg__build_node(p, PROGSG__EXPR_BITS, item, &a->place, a, high);
    lane->c = progsg__build_adopt(p, lane, low);
    return lane;
}

/* A vector's lane; a number stands for itself in every lane. */
static const progsg__expr *progsg__classes_spread(progsg__parser *p, const progsg__expr *a,
                                                  int32_t lane) {
    if (!progsg__type_class(a->type)) return a;
    return progsg__classes_lane(p, a, progsg__build_int(p, lane, &a->place));
}

/* `a op b` in each lane, or with NONE a in each lane. */
static const progsg__expr *progsg__classes_map(progsg__parser *p, const progsg__type *type,
                                               progsg__operator op, const progsg__expr *a,
                                               const progsg__expr *b) {
    const progsg__place *place = &a->place;
    const progsg__expr *result =
        progsg__build_temporary(p, type, progsg__build_integer(p, type, 0, place), place);
    const progsg__expr *steps = NULL;
    for (int32_t i = 0; i < progsg__classes_lanes(type); i++) {
        const progsg__expr *value = progsg__classes_spread(p, a, i);
        if (op) value = progsg__build_binary(p, op, value, progsg__classes_spread(p, b, i), place);
        value = progsg__build_store(p, progsg__classes_spread(p, result, i), value);
        steps = steps ? progsg__build_sequence(p, steps, value) : value;
    }
    return progsg__build_sequence(p, steps, result);
}

/* Combines lanes first to last, one after another, as Vitis's header does. */
static const progsg__expr *progsg__classes_reduce(progsg__parser *p, progsg__operator op,
                                                  const progsg__expr *a) {
    a = progsg__build_hold(p, a);
    const progsg__expr *result = progsg__classes_spread(p, a, 0);
    for (int32_t i = 1; i < progsg__classes_lanes(a->type); i++)
        result = progsg__build_binary(p, op, result, progsg__classes_spread(p, a, i), &a->place);
    return progsg__build_cast(p, result, progsg__type_details(a->type)->item);
}

/* ---- std::complex ---- */

static const progsg__expr *progsg__classes_complex(progsg__parser *p, const progsg__type *type,
                                                   const progsg__expr *re, const progsg__expr *im) {
    progsg__expr *list = progsg__build_node(p, PROGSG__EXPR_LIST, type, &re->place, NULL, NULL);
    progsg__build_add_item(p, list, progsg__build_convert(p, re, type->fields[0].type));
    progsg__build_add_item(p, list, progsg__build_convert(p, im, type->fields[0].type));
    return progsg__build_temporary(p, type, list, &re->place);
}

/* Part i of a times part j of b. A number stands for itself in both parts. */
static const progsg__expr *progsg__classes_pair(progsg__parser *p, progsg__operator op,
                                                const progsg__expr *a, int32_t i,
                                                const progsg__expr *b, int32_t j) {
    if (progsg__type_class(a->type)) a = progsg__build_field(p, a, i);
    if (progsg__type_class(b->type)) b = progsg__build_field(p, b, j);
    return progsg__build_binary(p, op, a, b, &a->place);
}

/* a[0] * b[j] op a[1] * b[1 - j] */
static const progsg__expr *progsg__classes_cross(progsg__parser *p, progsg__operator op,
                                                 const progsg__expr *a, const progsg__expr *b,
                                                 int32_t j) {
    const progsg__expr *first = progsg__classes_pair(p, PROGSG__DO_MUL, a, 0, b, j);
    return progsg__build_binary(p, op, first,
                                progsg__classes_pair(p, PROGSG__DO_MUL, a, 1, b, 1 - j), &a->place);
}

/* op is ADD, SUB, MUL or DIV, and the operands are held. */
static const progsg__expr *progsg__classes_arithmetic(progsg__parser *p, const progsg__type *type,
                                                      progsg__operator op, const progsg__expr *a,
                                                      const progsg__expr *b) {
    int has_a = progsg__type_class(a->type) != 0, has_b = progsg__type_class(b->type) != 0;
    const progsg__expr *re, *im;
    if (op == PROGSG__DO_DIV && has_b) {
        a = progsg__build_convert(p, a, type);
        const progsg__expr *norm =
            progsg__build_hold(p, progsg__classes_cross(p, PROGSG__DO_ADD, b, b, 0));
        re = progsg__classes_cross(p, PROGSG__DO_ADD, a, b, 0);
        re = progsg__build_binary(p, op, re, norm, &a->place);
        im = progsg__classes_cross(p, PROGSG__DO_SUB, b, a, 1);
        im = progsg__build_binary(p, op, im, norm, &a->place);
    } else if (op == PROGSG__DO_MUL && has_a && has_b) {
        re = progsg__classes_cross(p, PROGSG__DO_SUB, a, b, 0);
        im = progsg__classes_cross(p, PROGSG__DO_ADD, a, b, 1);
    } else {
        re = progsg__classes_pair(p, op, a, 0, b, 0);
        if (op >= PROGSG__DO_MUL || (has_a && has_b))
            im = progsg__classes_pair(p, op, a, 1, b, 1);
        else
            im = progsg__build_field(p, has_a ? a : b, 1);
        if (op == PROGSG__DO_SUB && !has_a)
            im = progsg__build_unary(p, PROGSG__DO_NEGATE, im, &a->place);
    }
    return progsg__classes_complex(p, type, re, im);
}

/* real, imag, norm or conj, as `which` counts from 1. */
static const progsg__expr *progsg__classes_query(progsg__parser *p, const progsg__expr *a,
                                                 int which) {
    if (which <= 2) return progsg__build_field(p, a, which - 1);
    a = progsg__build_hold(p, a);
    if (which == 3) return progsg__classes_cross(p, PROGSG__DO_ADD, a, a, 0);
    const progsg__expr *im =
        progsg__build_unary(p, PROGSG__DO_NEGATE, progsg__build_field(p, a, 1), &a->place);
    return progsg__classes_complex(p, a->type, progsg__build_field(p, a, 0), im);
}

/* ---- Any of them ---- */

/* a op b, on these classes or on anything else. */
static const progsg__expr *progsg__classes_binary(progsg__parser *p, progsg__operator op,
                                                  const progsg__expr *a, const progsg__expr *b,
                                                  const progsg__place *place) {
    const progsg__type *type = progsg__type_class(a->type) ? a->type : b->type;
    progsg__class kind = progsg__type_class(type);
    if (op > (kind == PROGSG__CLASS_VECTOR    ? PROGSG__DO_XOR
              : kind == PROGSG__CLASS_COMPLEX ? PROGSG__DO_DIV
                                              : PROGSG__DO_NONE))
        return progsg__build_binary(p, op, a, b, place);
    if (progsg__type_class(b->type) && !progsg__type_same(type, b->type))
        progsg__parse_fail(p, place, "these operands are of different classes; convert one");
    a = progsg__build_hold(p, a);
    b = progsg__build_hold(p, b);
    return kind == PROGSG__CLASS_VECTOR ? progsg__classes_map(p, type, op, a, b)
                                        : progsg__classes_arithmetic(p, type, op, a, b);
}

static const progsg__expr *progsg__classes_convert(progsg__parser *p, const progsg__expr *a,
                                                   const progsg__type *type) {
    progsg__class from = progsg__type_class(a->type), to = progsg__type_class(type);
    if (progsg__type_details(a->type)->scope || progsg__type_details(type)->scope)
        return progsg__objects_convert(p, a, type);
    if (!to) {
        const progsg__expr *text = progsg__type_is_ap(type) ? progsg__bits_string(a) : NULL;
        return text ? progsg__bits_number(p, text, 10, type) : NULL;
    }
    if (from == to && to == PROGSG__CLASS_COMPLEX && !progsg__type_same(a->type, type)) {
        a = progsg__build_hold(p, a);
        const progsg__expr *re = progsg__build_field(p, a, 0);
        return progsg__classes_complex(p, type, re, progsg__build_field(p, a, 1));
    }
    if (from || to == PROGSG__CLASS_ARRAY || !progsg__type_is_number(a->type)) return NULL;
    if (to == PROGSG__CLASS_COMPLEX)
        return progsg__classes_complex(p, type, a, progsg__build_int(p, 0, &a->place));
    if (progsg__fold_is_literal(a) && !a->integer && a->real == 0)
        return progsg__build_integer(p, type, 0, &a->place);
    return progsg__classes_map(p, type, PROGSG__DO_NONE, progsg__build_hold(p, a), NULL);
}

/* type(first, second) */
static const progsg__expr *progsg__classes_construct(progsg__parser *p, const progsg__type *type,
                                                     const progsg__expr *first,
                                                     const progsg__expr *second) {
    const progsg__expr *text = progsg__bits_string(first);
    if (progsg__type_class(type) == PROGSG__CLASS_COMPLEX)
        return progsg__classes_complex(p, type, first, second);
    if (!text || !progsg__type_is_ap(type))
        progsg__parse_refuse(p, &first->place, "a constructor", "initialise the value with braces");
    return progsg__bits_number(p, text, progsg__build_constant(p, second), type);
}

static const progsg__expr *progsg__classes_array_method(progsg__parser *p, const progsg__expr *a,
                                                        const progsg__lexeme *name,
                                                        const progsg__expr *argument) {
    const progsg__place *place = &name->place;
    const progsg__expr *first = progsg__build_decay(p, a),
                       *length = progsg__build_integer(p, progsg__type_integer(p, 64, 1),
                                                       a->type->length, place);
    if (argument && progsg__lex_is(name, "fill"))
        return progsg__build_fill(p, first, length, argument);
    if (argument) return progsg__lex_is(name, "at") ? progsg__build_element(p, a, argument) : NULL;
    if (progsg__lex_among(name, "data begin cbegin")) return first;
    if (progsg__lex_among(name, "end cend"))
        return progsg__build_binary(p, PROGSG__DO_ADD, first, length, place);
    if (progsg__lex_is(name, "size")) return length;
    int end = progsg__lex_among(name, "front back");
    return end ? progsg__build_element(
                     p, a, progsg__build_int(p, (end - 1) * (a->type->length - 1), place))
               : NULL;
}

/* a.name(arguments), or NULL if none of these classes has it. */
static const progsg__expr *progsg__classes_method(progsg__parser *p, const progsg__expr *a,
                                                  const progsg__lexeme *name,
                                                  const progsg__expr *arguments) {
    static const progsg__operator ops[] = {PROGSG__DO_ADD, PROGSG__DO_MUL, PROGSG__DO_AND,
                                           PROGSG__DO_OR, PROGSG__DO_XOR};
    const progsg__expr *argument = arguments->item_count ? arguments->items[0] : NULL;
    progsg__class kind = progsg__type_class(a->type);
    if (!kind || arguments->item_count > 1) return NULL;
    if (kind == PROGSG__CLASS_ARRAY)
        return progsg__classes_array_method(p, progsg__classes_items(p, a), name, argument);
    if (kind == PROGSG__CLASS_COMPLEX) {
        int part = progsg__lex_among(name, "real imag");
        if (!part) return NULL;
        a = progsg__classes_query(p, a, part);
        return argument ? progsg__build_store(p, a, argument) : a;
    }
    int which = progsg__lex_among(name, "reduce_add reduce_mult reduce_and reduce_or reduce_xor");
    if (which) return progsg__classes_reduce(p, ops[which - 1], a);
    return progsg__lex_is(name, "size")
               ? progsg__build_int(p, progsg__classes_lanes(a->type), &name->place)
               : NULL;
}

#endif
