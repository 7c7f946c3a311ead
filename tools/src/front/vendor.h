/* The classes of Vitis's headers: ap_int, ap_fixed and their kin, hls::stream and the AXI-Stream
 * packet. It reads their template arguments, and turns their methods into plain operations. */
#ifndef PROGSG__VENDOR_H
#define PROGSG__VENDOR_H

#include "address.h"
#include "lookup.h"

/* ---- Types ---- */

/* The width of ap_cint.h's int7 or uint33; 0 for any other name. */
static int32_t progsg__vendor_c_width(const progsg__parser *p, const char *text) {
    text += *text == 'u';
    if (!p->cpp->has_cint || strncmp(text, "int", 3) != 0) return 0;
    int32_t width = 0;
    for (text += 3; progsg__lex_is_digit(*text) && width < 1000; text++)
        width = width * 10 + *text - '0';
    return *text ? 0 : width;
}

static int progsg__vendor_is_type(const progsg__parser *p, const progsg__name_use *use) {
    if (!progsg__lookup_is_free(use)) return 0;
    if (progsg__vendor_c_width(p, use->name->word->text)) return 1;
    return progsg__lex_is(use->name + 1, "<") &&
           progsg__lex_among(use->name,
                             "ap_int ap_uint ap_fixed ap_ufixed ap_axis ap_axiu axis stream");
}

static void progsg__vendor_close_angle(progsg__parser *p) {
    if (!progsg__parse_at(p, ">>")) {
        progsg__parse_expect(p, ">");
        return;
    }
    p->now.at += p->now.is_half_closed;
    p->now.is_half_closed = !p->now.is_half_closed;
}

/* A template argument that is a value. */
static const progsg__expr *progsg__vendor_operand(progsg__parser *p) {
    int32_t outer = p->now.in_angles;
    p->now.in_angles = 1;
    const progsg__expr *expr = progsg__parse_conditional(p);
    p->now.in_angles = outer;
    return expr;
}

/* A width, and the comma after it if there is one. */
static int32_t progsg__vendor_argument(progsg__parser *p, int32_t least) {
    const progsg__expr *expr = progsg__vendor_operand(p);
    int64_t value = progsg__build_constant(p, expr);
    if (value < least || value > PROGSG__MAX_AP_BITS)
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &expr->place, "this width must be from %d to %d",
                     least, PROGSG__MAX_AP_BITS);
    progsg__parse_accept(p, ",");
    return (int32_t)value;
}

static const progsg__type *progsg__vendor_packet(progsg__parser *p, const progsg__type *data) {
    static const char *const names[] = {"data", "keep", "strb", "user", "last", "id", "dest"};
    int32_t bytes = data->bits ? (data->bits + 7) / 8
                               : (int32_t)PROGSG__MIN(data->size, (int64_t)PROGSG__MAX_AP_BITS);
    int32_t widths[7] = {1, bytes, bytes, 0, 1, 0, 0};
    progsg__struct_layout layout = {progsg__type_make(p, PROGSG__TYPE_STRUCT, 0), NULL, 0, 0};
    progsg__type_details(layout.type)->is_vendor = 1;
    for (int i = 0; i < 7; i++) {
        if (!widths[i] && !progsg__lex_among(p->now.at, "> >>"))
            widths[i] = progsg__vendor_argument(p, 0);
        progsg__type_add_field(p, &layout, names[i], i ? progsg__type_bits(p, widths[i]) : data,
                               -1);
    }
    progsg__type_end_layout(&layout);
    return layout.type;
}

/* Reads from after the name. Rounding and overflow modes, and a stream's depth, are passed over. */
static const progsg__type *progsg__vendor_type(progsg__parser *p, const progsg__lexeme *name) {
    const char *text = name->word->text;
    int is_unsigned = strchr(text, 'u') != NULL;
    const progsg__type *type;
    if (!progsg__parse_accept(p, "<"))
        return progsg__type_ap(p, PROGSG__TYPE_INT, progsg__vendor_c_width(p, text), 0,
                               is_unsigned);
    if (progsg__lex_is(name, "stream")) {
        type = progsg__type_around(p, PROGSG__TYPE_STREAM, progsg__parse_type_name(p));
        if (!type->element->size)
            progsg__parse_fail(p, &name->place, "this stream's elements have no size");
    } else if (progsg__lex_among(name, "ap_axis ap_axiu")) {
        type = progsg__vendor_packet(
            p, progsg__type_ap(p, PROGSG__TYPE_INT, progsg__vendor_argument(p, 1), 0, is_unsigned));
    } else if (progsg__lex_is(name, "axis")) {
        type = progsg__parse_type_name(p);
        progsg__parse_accept(p, ",");
        type = progsg__vendor_packet(p, type);
    } else {
        int is_fixed = progsg__lex_among(name, "ap_fixed ap_ufixed");
        int32_t bits = progsg__vendor_argument(p, 1);
        int32_t whole = is_fixed ? progsg__vendor_argument(p, -PROGSG__MAX_AP_BITS) : bits;
        type = progsg__type_ap(p, is_fixed ? PROGSG__TYPE_FIXED : PROGSG__TYPE_INT, bits,
                               bits - whole, is_unsigned);
    }
    p->now.at = progsg__parse_until(p, p->now.at, "> >> ;");
    progsg__vendor_close_angle(p);
    return type;
}

/* ---- Bits ---- */

/* The value of a polynomial when each variable is some number that depends on seed. */
static int progsg__vendor_sample(const progsg__expr *expr, uint64_t seed, uint64_t *value) {
    uint64_t a, b;
    *value = (uint64_t)expr->integer;
    if (expr->type->kind != PROGSG__TYPE_INT) return 0;
    if (expr->kind == PROGSG__EXPR_INT) return 1;
    if (expr->kind == PROGSG__EXPR_CAST) return progsg__vendor_sample(expr->a, seed, value);
    if (expr->kind == PROGSG__EXPR_VARIABLE) {
        a = (uint64_t)expr->variable->id * seed;
        *value = a ^ a >> 29;
        return 1;
    }
    if (expr->kind != PROGSG__EXPR_BINARY || !progsg__vendor_sample(expr->a, seed, &a) ||
        !progsg__vendor_sample(expr->b, seed, &b))
        return 0;
    if (expr->op == PROGSG__DO_SHL && b < 64)
        *value = a << b;
    else if (expr->op == PROGSG__DO_MUL)
        *value = a * b;
    else if (expr->op <= PROGSG__DO_SUB)
        *value = expr->op == PROGSG__DO_ADD ? a + b : a - b;
    else
        *value = (a ^ a >> 31 ^ b << 7) * seed + (uint64_t)expr->op;
    return 1;
}

/* The width of bits high to low: known when they differ by a constant, as 8 * i + 7 and 8 * i. */
static int32_t progsg__vendor_width(const progsg__expr *high, const progsg__expr *low,
                                    int32_t whole) {
    uint64_t a, b;
    if (high == low) return 1;
    if (!progsg__vendor_sample(high, 0x9E3779B97F4A7C15u, &a) ||
        !progsg__vendor_sample(low, 0x9E3779B97F4A7C15u, &b))
        return whole;
    uint64_t distance = PROGSG__MIN(a - b, b - a);
    return distance < (uint64_t)whole ? (int32_t)distance + 1 : whole;
}

static const progsg__expr *progsg__vendor_bits(progsg__parser *p, const progsg__expr *a,
                                               const progsg__expr *high, const progsg__expr *low) {
    int is_one = high == low;
    high = progsg__build_index(p, high);
    low = is_one ? high : progsg__build_index(p, low);
    if (is_one && progsg__build_has_effect(high))
        high = low = progsg__build_temporary(p, high->type, high, &high->place);
    const progsg__type *type = progsg__type_bits(p, progsg__vendor_width(high, low, a->type->bits));
    progsg__expr *bits = progsg__build_node(p, PROGSG__EXPR_BITS, type, &a->place, a, high);
    bits->c = progsg__build_adopt(p, bits, low);
    return bits;
}

/* (high, low) */
static const progsg__expr *progsg__vendor_concatenate(progsg__parser *p, const progsg__expr *high,
                                                      const progsg__expr *low) {
    const progsg__place *place = &high->place;
    const progsg__type *type = progsg__type_bits(p, high->type->bits + low->type->bits);
    const progsg__expr *upper = progsg__build_cast(p, high, type);
    upper = progsg__build_binary(p, PROGSG__DO_SHL, upper,
                                 progsg__build_int(p, low->type->bits, place), place);
    const progsg__expr *lower = progsg__build_cast(p, low, progsg__type_bits(p, low->type->bits));
    const progsg__expr *whole = progsg__build_binary(p, PROGSG__DO_OR, upper, lower, place);
    progsg__build_details(whole)->high = high;
    progsg__build_details(whole)->low = low;
    return whole;
}

/* (high, low) = value */
static const progsg__expr *progsg__vendor_split(progsg__parser *p, const progsg__expr *whole,
                                                const progsg__expr *value) {
    const progsg__expr_detail *parts = progsg__build_details(whole);
    const progsg__place *place = &whole->place;
    if (!parts->low) return progsg__build_store(p, whole, value);
    value = progsg__build_temporary(p, whole->type, progsg__build_convert(p, value, whole->type),
                                    place);
    const progsg__expr *upper = progsg__build_binary(
        p, PROGSG__DO_SHR, value, progsg__build_int(p, parts->low->type->bits, place), place);
    upper = progsg__vendor_split(p, parts->high, upper);
    return progsg__build_sequence(p, upper, progsg__vendor_split(p, parts->low, value));
}

static const progsg__type *progsg__vendor_conversion(const progsg__parser *p,
                                                     const progsg__lexeme *name) {
    int real = progsg__lex_among(name, "to_half to_float to_double");
    int integer =
        progsg__lex_among(name, "to_char to_uchar to_short to_ushort to_int to_uint to_long "
                                "to_ulong to_int64 to_uint64");
    if (real) return p->reals[real - 1];
    if (integer) return p->integers[PROGSG__MIN((integer - 1) / 2, 3)][(integer - 1) % 2];
    return progsg__lex_among(name, "to_bool or_reduce") ? p->bool_type : NULL;
}

/* The static member `width` or `iwidth` of a type; NULL for any other. */
static const progsg__expr *progsg__vendor_constant(progsg__parser *p, const progsg__type *type,
                                                   const progsg__lexeme *name) {
    int which = progsg__type_is_ap(type) ? progsg__lex_among(name, "width iwidth") : 0;
    if (!which) return NULL;
    return progsg__build_int(p, type->bits - (which - 1) * progsg__type_details(type)->fraction,
                             &name->place);
}

/* Methods of a number that take no argument. NULL if there is none of that name. */
static const progsg__expr *progsg__vendor_query(progsg__parser *p, const progsg__expr *a,
                                                const progsg__lexeme *name) {
    const progsg__place *place = &name->place;
    const progsg__type *type = progsg__vendor_conversion(p, name);
    if (type) return progsg__build_cast(p, a, type);
    int32_t fraction = progsg__type_details(a->type)->fraction;
    if (progsg__lex_is(name, "to_ap_int_base"))
        return progsg__build_cast(p, a,
                                  progsg__type_ap(p, PROGSG__TYPE_INT, a->type->bits - fraction, 0,
                                                  a->type->is_unsigned));
    if (progsg__lex_is(name, "length")) return progsg__build_int(p, a->type->bits, place);
    if (progsg__lex_among(name, "iszero nor_reduce"))
        return progsg__build_unary(p, PROGSG__DO_NOT, a, place);
    if (progsg__lex_among(name, "and_reduce nand_reduce")) {
        a = progsg__build_truth(p, progsg__build_unary(p, PROGSG__DO_COMPLEMENT, a, place));
        return progsg__lex_is(name, "and_reduce") ? progsg__build_unary(p, PROGSG__DO_NOT, a, place)
                                                  : a;
    }
    if (!progsg__lex_among(name, "range V sign")) return NULL;
    const progsg__expr *high = progsg__build_int(p, a->type->bits - 1, place);
    return progsg__vendor_bits(
        p, a, high, progsg__lex_is(name, "sign") ? high : progsg__build_int(p, 0, place));
}

static const progsg__expr *progsg__vendor_number_method(progsg__parser *p, const progsg__expr *a,
                                                        const progsg__lexeme *name,
                                                        const progsg__expr *arguments) {
    const progsg__expr **items = arguments->items;
    int32_t count = arguments->item_count;
    if (count == 0) return progsg__vendor_query(p, a, name);
    if (count == 2 && progsg__lex_is(name, "range"))
        return progsg__vendor_bits(p, a, items[0], items[1]);
    if (count == 1 && progsg__lex_is(name, "concat") && progsg__type_is_ap(items[0]->type))
        return progsg__vendor_concatenate(p, a, items[0]);
    int which = progsg__lex_among(name, count == 1 ? "clear set bit get_bit test" : "set set_bit");
    if (!which || count > 2) return NULL;
    const progsg__expr *bit = progsg__vendor_bits(p, a, items[0], items[0]);
    if (which > 2) return bit;
    return progsg__build_store(p, bit,
                               count == 2 ? progsg__build_truth(p, items[1])
                                          : progsg__build_int(p, which - 1, &name->place));
}

/* ---- Streams ---- */

static progsg__expr *progsg__vendor_stream_call(progsg__parser *p, progsg__builtin builtin,
                                                const progsg__type *type,
                                                const progsg__expr *stream) {
    progsg__expr *call =
        progsg__build_node(p, PROGSG__EXPR_BUILTIN, type, &stream->place, NULL, NULL);
    call->builtin = builtin;
    progsg__build_details(call)->has_effect = 1;
    progsg__build_add_item(p, call, stream);
    return call;
}

/* Reads into target if that is not NULL. */
static const progsg__expr *progsg__vendor_read(progsg__parser *p, const progsg__expr *stream,
                                               const progsg__expr *target) {
    const progsg__expr *value =
        progsg__vendor_stream_call(p, PROGSG__BUILTIN_STREAM_READ, stream->type->element, stream);
    return target ? progsg__build_store(p, target, value) : value;
}

static const progsg__expr *progsg__vendor_write(progsg__parser *p, const progsg__expr *stream,
                                                const progsg__expr *value) {
    progsg__expr *call =
        progsg__vendor_stream_call(p, PROGSG__BUILTIN_STREAM_WRITE, p->void_type, stream);
    progsg__build_add_item(p, call, progsg__build_convert(p, value, stream->type->element));
    return call;
}

static const progsg__expr *progsg__vendor_stream_method(progsg__parser *p,
                                                        const progsg__expr *stream,
                                                        const progsg__lexeme *name,
                                                        const progsg__expr *arguments) {
    const progsg__type *type =
        progsg__lex_among(name, "size capacity") ? progsg__type_int(p) : p->bool_type;
    const progsg__expr *test =
        progsg__vendor_stream_call(p, PROGSG__BUILTIN_STREAM_TEST, type, stream);
    if (arguments->item_count == 0) {
        if (progsg__lex_is(name, "read")) return progsg__vendor_read(p, stream, NULL);
        return progsg__lex_among(name, "empty full size capacity") ? test : NULL;
    }
    int which = progsg__lex_among(name, "read write read_nb write_nb");
    if (!which || arguments->item_count > 1) return NULL;
    const progsg__expr *access = which % 2 ? progsg__vendor_read(p, stream, arguments->items[0])
                                           : progsg__vendor_write(p, stream, arguments->items[0]);
    return which > 2 ? progsg__build_sequence(p, access, test) : access;
}

/* a.name(arguments) */
static const progsg__expr *progsg__vendor_method(progsg__parser *p, const progsg__expr *a,
                                                 const progsg__lexeme *name,
                                                 const progsg__expr *arguments) {
    const progsg__expr *result = NULL;
    if (a->type->kind == PROGSG__TYPE_STREAM)
        result = progsg__vendor_stream_method(p, a, name, arguments);
    else if (progsg__type_is_number(a->type))
        result = progsg__vendor_number_method(p, a, name, arguments);
    if (!result)
        progsg__fail(p->job, PROGSG_UNSUPPORTED, &name->place,
                     "the method '%s' with %d arguments cannot be modelled; use plain operators or "
                     "functions",
                     name->word->text, arguments->item_count);
    return result;
}

#endif
