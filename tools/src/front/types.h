/* Types: making them, comparing them, and the type in which an operator works.
 *
 * C's types follow LP64, with long double as double. Arithmetic on ap_int and ap_fixed grows, as
 * in Vitis, so that no bit is lost. Qualifiers are no part of a type. */
#ifndef PROGSG__TYPES_H
#define PROGSG__TYPES_H

#include "names.h"

enum { PROGSG__MAX_AP_BITS = 32768 };
#define PROGSG__MAX_OBJECT_BYTES ((int64_t)1 << 48)

/* What classes.h makes. */
typedef enum progsg__class {
    PROGSG__CLASS_NONE,
    PROGSG__CLASS_ARRAY,
    PROGSG__CLASS_COMPLEX,
    PROGSG__CLASS_VECTOR
} progsg__class;

/* Every type is the first member of one of these. */
typedef struct progsg__type_detail {
    progsg__type type;
    int32_t is_ap, fraction; /* ap_int or ap_fixed, and its bits after the point */
    int32_t is_union, align, depth;
    int32_t packing;             /* the most that a field is aligned to, or 0 */
    int32_t is_vendor;           /* a struct that is made anew at each mention */
    const progsg__type *pointer; /* to it, once made */
    progsg__class library_class;
    const progsg__type *item; /* of such a class */
    progsg__namespace *scope; /* of the program's own struct, while it is parsed */
} progsg__type_detail;

static progsg__type_detail *progsg__type_details(const progsg__type *type) {
    return (progsg__type_detail *)type;
}

static progsg__type *progsg__type_make(progsg__parser *p, progsg__type_kind kind, int64_t size) {
    progsg__type_detail *detail = PROGSG__KEEP(p->job, progsg__type_detail, 1);
    detail->type.kind = kind;
    detail->type.size = size;
    detail->align = (int32_t)PROGSG__MAX(size, 1);
    return &detail->type;
}

static progsg__type *progsg__type_number(progsg__parser *p, progsg__type_kind kind, int32_t bits,
                                         int is_unsigned) {
    int64_t size = 1;
    while (8 * size < bits) size *= 2;
    progsg__type *type = progsg__type_make(p, kind, size);
    type->bits = bits;
    type->is_unsigned = is_unsigned;
    return type;
}

static void progsg__type_start(progsg__parser *p) {
    p->void_type = progsg__type_make(p, PROGSG__TYPE_VOID, 0);
    p->bool_type = progsg__type_number(p, PROGSG__TYPE_INT, 1, 1);
    for (int i = 0; i < 10; i++)
        p->integers[i / 2][i % 2] = progsg__type_number(p, PROGSG__TYPE_INT, 8 << i / 2, i % 2);
    for (int i = 0; i < 3; i++)
        p->reals[i] = progsg__type_number(p, PROGSG__TYPE_FLOAT, 16 << i, 0);
}

/* The narrowest of C's integers with that many bits. */
static const progsg__type *progsg__type_integer(const progsg__parser *p, int32_t bits,
                                                int is_unsigned) {
    return p->integers[(bits > 8) + (bits > 16) + (bits > 32) + (bits > 64)][is_unsigned != 0];
}

static const progsg__type *progsg__type_int(const progsg__parser *p) {
    return progsg__type_integer(p, 32, 0);
}

static const progsg__type *progsg__type_real(const progsg__parser *p, int32_t bits) {
    return p->reals[bits / 32];
}

static const progsg__type *progsg__type_ap(progsg__parser *p, progsg__type_kind kind, int32_t bits,
                                           int32_t fraction, int is_unsigned) {
    bits = PROGSG__MAX(PROGSG__MIN(bits, PROGSG__MAX_AP_BITS), 1);
    progsg__type *type = progsg__type_number(p, kind, bits, is_unsigned);
    progsg__type_details(type)->is_ap = 1;
    progsg__type_details(type)->fraction =
        PROGSG__MAX(PROGSG__MIN(fraction, PROGSG__MAX_AP_BITS), -PROGSG__MAX_AP_BITS);
    return type;
}

static const progsg__type *progsg__type_bits(progsg__parser *p, int32_t bits) {
    return progsg__type_ap(p, PROGSG__TYPE_INT, bits, 0, 1);
}

static int progsg__type_is_ap(const progsg__type *type) {
    return progsg__type_details(type)->is_ap;
}

static progsg__class progsg__type_class(const progsg__type *type) {
    return progsg__type_details(type)->library_class;
}

static int progsg__type_is_number(const progsg__type *type) {
    return type->kind >= PROGSG__TYPE_INT && type->kind <= PROGSG__TYPE_FLOAT;
}

static int progsg__type_is_aggregate(const progsg__type *type) {
    return type->kind == PROGSG__TYPE_ARRAY || type->kind == PROGSG__TYPE_STRUCT;
}

static int progsg__type_has_constructor(const progsg__type *type) {
    const progsg__namespace *scope = progsg__type_details(type)->scope;
    return scope && scope->has_constructor;
}

/* Whether declaring an object of this type runs any code. */
static int progsg__type_is_built(const progsg__type *type) {
    while (type->length) type = type->element;
    const progsg__namespace *scope = progsg__type_details(type)->scope;
    return scope && scope->is_built;
}

/* Notes that outer holds or points to inner. */
static void progsg__type_nest(progsg__parser *p, progsg__type *outer, const progsg__type *inner) {
    progsg__type_detail *detail = progsg__type_details(outer);
    detail->depth = PROGSG__MAX(detail->depth, progsg__type_details(inner)->depth + 1);
    if (detail->depth > PROGSG__MAX_TYPE_DEPTH)
        progsg__lex_over_limit(p->job, &p->now.at->place, "this type nests too deeply",
                               PROGSG__MAX_TYPE_DEPTH);
}

static progsg__type *progsg__type_around(progsg__parser *p, progsg__type_kind kind,
                                         const progsg__type *element) {
    progsg__type *type = progsg__type_make(p, kind, 8);
    type->element = element;
    progsg__type_nest(p, type, element);
    return type;
}

static const progsg__type *progsg__type_pointer(progsg__parser *p, const progsg__type *element) {
    progsg__type_detail *detail = progsg__type_details(element);
    if (!detail->pointer) detail->pointer = progsg__type_around(p, PROGSG__TYPE_POINTER, element);
    return detail->pointer;
}

/* Whether an object of this type has a size, if only at run time. */
static int progsg__type_is_complete(const progsg__type *type) {
    return type->size || type->length || type->length_expr;
}

PROGSG__NORETURN static void progsg__type_too_large(progsg__parser *p) {
    progsg__fail(p->job, PROGSG_OVER_LIMIT, &p->now.at->place,
                 "this type is larger than the limit of 2^48 bytes");
}

static const progsg__type *progsg__type_array(progsg__parser *p, const progsg__type *element,
                                              int64_t length, const progsg__expr *length_expr) {
    if (!progsg__type_is_complete(element))
        progsg__parse_fail(p, &p->now.at->place, "the elements of this array have no known size");
    if (length > PROGSG__MAX_OBJECT_BYTES / PROGSG__MAX(element->size, 1))
        progsg__type_too_large(p);
    progsg__type *type = progsg__type_around(p, PROGSG__TYPE_ARRAY, element);
    type->length = length;
    type->length_expr = length_expr;
    type->size = length * element->size;
    progsg__type_details(type)->align = progsg__type_details(element)->align;
    return type;
}

/* A struct or union whose fields are being added. */
typedef struct progsg__struct_layout {
    progsg__type *type;
    progsg__field *fields;
    int32_t count;
    int64_t bits; /* used so far */
} progsg__struct_layout;

/* width is that of a bit-field, or -1. A bit-field with no name only takes room. */
static void progsg__type_add_field(progsg__parser *p, progsg__struct_layout *layout,
                                   const char *name, const progsg__type *type, int32_t width) {
    progsg__type_detail *detail = progsg__type_details(layout->type);
    int64_t unit = 8 * (int64_t)progsg__type_details(type)->align;
    int64_t at = detail->is_union ? 0 : layout->bits;
    if (detail->packing && width) unit = PROGSG__MIN(unit, 8 * (int64_t)detail->packing);
    if (width <= 0 || (!detail->packing && at % unit + width > unit))
        at = (at + unit - 1) / unit * unit;
    layout->bits = PROGSG__MAX(layout->bits, at + (width < 0 ? 8 * type->size : width));
    if (layout->bits / 8 > PROGSG__MAX_OBJECT_BYTES) progsg__type_too_large(p);
    if (width >= 0 && !*name) return;
    progsg__parse_count(p, layout->count, "this struct has too many fields");
    progsg__type_nest(p, layout->type, type);
    detail->align = PROGSG__MAX(detail->align, (int32_t)(unit / 8));
    if (width > 0 && width < type->bits)
        type = progsg__type_number(p, PROGSG__TYPE_INT, width, type->is_unsigned);
    progsg__field field = {name, type, at / 8, 0};
    *PROGSG__APPEND(p->job, &p->job->keep, progsg__field, layout->fields, layout->count) = field;
}

static void progsg__type_end_layout(const progsg__struct_layout *layout) {
    int64_t align = progsg__type_details(layout->type)->align;
    layout->type->fields = layout->fields;
    layout->type->field_count = layout->count;
    layout->type->size = PROGSG__MAX((layout->bits + 8 * align - 1) / (8 * align), 1) * align;
}

/* The field that has this name, or the nameless struct or union that holds it; else -1. */
static int32_t progsg__type_find_field(const progsg__type *type, const char *name) {
    for (int32_t i = 0; i < type->field_count; i++) {
        const progsg__field *field = &type->fields[i];
        if (*field->name ? strcmp(field->name, name) == 0
                         : progsg__type_find_field(field->type, name) >= 0)
            return i;
    }
    return -1;
}

static int progsg__type_same(const progsg__type *a, const progsg__type *b) {
    if (a == b) return 1;
    const progsg__type_detail *x = progsg__type_details(a), *y = progsg__type_details(b);
    if (a->kind != b->kind || a->length != b->length || a->field_count != b->field_count) return 0;
    if (x->library_class != y->library_class) return 0;
    if (x->item) return a->size == b->size && progsg__type_same(x->item, y->item);
    if (a->element) return progsg__type_same(a->element, b->element);
    if (a->kind == PROGSG__TYPE_STRUCT && !(x->is_vendor && y->is_vendor)) return 0;
    for (int32_t i = 0; i < a->field_count; i++)
        if (!progsg__type_same(a->fields[i].type, b->fields[i].type)) return 0;
    return a->bits == b->bits && a->is_unsigned == b->is_unsigned && x->is_ap == y->is_ap &&
           x->fraction == y->fraction;
}

static const progsg__type *progsg__type_promote(const progsg__parser *p, const progsg__type *type) {
    if (type->kind != PROGSG__TYPE_INT || progsg__type_is_ap(type)) return type;
    return type->bits < 32 ? progsg__type_int(p)
                           : progsg__type_integer(p, type->bits, type->is_unsigned);
}

static const progsg__type *progsg__type_grown(progsg__parser *p, progsg__operator op,
                                              const progsg__type *a, const progsg__type *b) {
    int32_t fraction_a = progsg__type_details(a)->fraction, whole_a = a->bits - fraction_a;
    int32_t fraction_b = progsg__type_details(b)->fraction, whole_b = b->bits - fraction_b;
    int is_unsigned = a->is_unsigned && b->is_unsigned;
    int32_t fraction = PROGSG__MAX(fraction_a, fraction_b);
    int32_t whole = PROGSG__MAX(whole_a + (a->is_unsigned && !is_unsigned),
                                whole_b + (b->is_unsigned && !is_unsigned));
    if (op == PROGSG__DO_ADD || op == PROGSG__DO_SUB) whole++;
    if (op == PROGSG__DO_MUL) whole = whole_a + whole_b, fraction = fraction_a + fraction_b;
    return progsg__type_ap(p, PROGSG__MAX(a->kind, b->kind), whole + fraction, fraction,
                           is_unsigned && op != PROGSG__DO_SUB);
}

/* The type to which both numbers of `a op b` are converted. */
static const progsg__type *progsg__type_common(progsg__parser *p, progsg__operator op,
                                               const progsg__type *a, const progsg__type *b) {
    if (progsg__literal_shifts(op)) return progsg__type_promote(p, a);
    if (a->kind == PROGSG__TYPE_FLOAT || b->kind == PROGSG__TYPE_FLOAT)
        return b->kind != PROGSG__TYPE_FLOAT || (a->kind == b->kind && a->bits > b->bits) ? a : b;
    if (progsg__type_is_ap(a) || progsg__type_is_ap(b)) return progsg__type_grown(p, op, a, b);
    a = progsg__type_promote(p, a);
    b = progsg__type_promote(p, b);
    return a->bits > b->bits || (a->bits == b->bits && a->is_unsigned) ? a : b;
}

static const char *progsg__type_describe(const progsg__type *type) {
    static const char *const names[] = {"void",
                                        "an integer",
                                        "a fixed-point number",
                                        "a floating-point number",
                                        "a pointer",
                                        "an array",
                                        "a struct",
                                        "a stream"};
    return names[type->kind];
}

#endif
