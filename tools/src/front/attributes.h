/* Attributes, in GCC's form or C++'s.
 *
 * Those that make a vector or lay out a struct are applied. Directives in this form, and other
 * changes of a type, are refused. The rest do not alter the hardware. */
#ifndef PROGSG__ATTRIBUTES_H
#define PROGSG__ATTRIBUTES_H

#include "classes.h"

/* `__packed__` is `packed`. */
static int progsg__attributes_named(const progsg__lexeme *name, const char *list) {
    const char *text = name->word->text;
    size_t size = (size_t)name->word->size;
    if (size > 4 && strncmp(text, "__", 2) == 0) return progsg__lex_find(text + 2, size - 4, list);
    return progsg__lex_among(name, list);
}

/* The first listed name among the attributes that begin at `at`, or NULL. */
static progsg__lexeme *progsg__attributes_find(progsg__parser *p, progsg__lexeme *at,
                                               const char *list) {
    for (const progsg__lexeme *end = progsg__parse_past_attributes(p, at); at < end;) {
        if (progsg__attributes_named(at, list)) return at;
        int has_arguments = progsg__lex_is_name(at) && progsg__lex_is(at + 1, "(");
        at = has_arguments ? progsg__parse_after(p, at + 1) : at + 1;
    }
    return NULL;
}

/* name "(" constant ")", which is a size in bytes. */
static int32_t progsg__attributes_bytes(progsg__parser *p, progsg__lexeme *name) {
    progsg__lexeme *cursor = p->now.at;
    p->now.at = name + 1;
    progsg__parse_expect(p, "(");
    int64_t bytes = progsg__build_constant(p, progsg__parse_conditional(p));
    if (bytes < 1 || bytes > 1 << 28 || bytes & (bytes - 1))
        progsg__parse_fail(p, &name->place, "this attribute takes a power of two");
    progsg__parse_expect(p, ")");
    p->now.at = cursor;
    return (int32_t)bytes;
}

/* Moves past any attributes. Returns their `vector_size`, or NULL. */
static progsg__lexeme *progsg__attributes_read(progsg__parser *p) {
    progsg__lexeme *first = p->now.at;
    p->now.at = progsg__parse_past_attributes(p, first);
    if (p->now.at == first) return NULL;
    const progsg__lexeme *found = progsg__attributes_find(
        p, first,
        "hls intel opencl_unroll_hint xcl_pipeline_loop xcl_loop_tripcount xcl_dataflow "
        "xcl_array_partition xcl_array_reshape xcl_dependence");
    if (found)
        progsg__parse_refuse(p, &found->place, "a directive written as an attribute",
                             "write it as '#pragma HLS'");
    found = progsg__attributes_find(p, first, "mode bitwidth ext_vector_type");
    if (found)
        progsg__parse_refuse(p, &found->place, "this attribute's type",
                             "use ap_int, a type of stdint.h or hls::vector");
    return progsg__attributes_find(p, first, "vector_size");
}

/* The type that a `vector_size` makes of a number. With none, the type stays. */
static const progsg__type *progsg__attributes_vector(progsg__parser *p, const progsg__type *lane,
                                                     progsg__lexeme *name) {
    if (!name) return lane;
    int32_t bytes = progsg__attributes_bytes(p, name);
    if (!lane || !progsg__type_is_number(lane) || progsg__type_class(lane) || bytes < lane->size)
        progsg__parse_refuse(p, &name->place, "this vector", "give a typedef of a number its size");
    return progsg__classes_vector(p, lane, bytes / lane->size, &name->place);
}

/* Moves past the attributes of `type`, which is NULL where they belong to no type. */
static const progsg__type *progsg__attributes_apply(progsg__parser *p, const progsg__type *type) {
    return progsg__attributes_vector(p, type, progsg__attributes_read(p));
}

/* Applies `packed` and `aligned`, from the attributes at `at`, to a struct with no field yet. */
static void progsg__attributes_lay_out(progsg__parser *p, progsg__type *type, progsg__lexeme *at) {
    progsg__type_detail *detail = progsg__type_details(type);
    progsg__lexeme *aligned = progsg__attributes_find(p, at, "aligned alignas");
    if (progsg__attributes_find(p, at, "packed")) detail->packing = 1;
    if (!aligned) return;
    int32_t bytes = progsg__lex_is(aligned + 1, "(") ? progsg__attributes_bytes(p, aligned) : 16;
    detail->align = PROGSG__MAX(detail->align, bytes);
}

#endif
