/* Builds the expressions that name memory: elements, fields, addresses, references and sizes, and
 * the loops and transfers over them. */
#ifndef PROGSG__ADDRESS_H
#define PROGSG__ADDRESS_H

#include "build.h"

static const progsg__expr *progsg__build_deref(progsg__parser *p, const progsg__expr *a,
                                               const progsg__place *place) {
    a = progsg__build_decay(p, a);
    if (a->type->kind != PROGSG__TYPE_POINTER || a->type->element->kind == PROGSG__TYPE_VOID)
        progsg__fail(p->job, PROGSG_BAD_SOURCE, place,
                     "an array or a typed pointer is needed, not %s",
                     a->type->element == p->void_type ? "void *" : progsg__type_describe(a->type));
    if (a->kind == PROGSG__EXPR_ADDRESS) return a->a;
    return progsg__build_node(p, PROGSG__EXPR_DEREF, a->type->element, place, a, NULL);
}

/* a[index] */
static const progsg__expr *progsg__build_element(progsg__parser *p, const progsg__expr *a,
                                                 const progsg__expr *index) {
    return progsg__build_deref(p, progsg__build_binary(p, PROGSG__DO_ADD, a, index, &a->place),
                               &a->place);
}

/* A constant has no storage, so its address is that of a copy. */
static const progsg__expr *progsg__build_address(progsg__parser *p, const progsg__expr *a,
                                                 const progsg__place *place) {
    if (progsg__fold_is_literal(a)) a = progsg__build_temporary(p, a->type, a, place);
    if (!progsg__build_is_object(a))
        progsg__parse_fail(p, place, "a variable is needed here, not a computed value");
    if (a->kind == PROGSG__EXPR_DEREF) return a->a;
    return progsg__build_node(p, PROGSG__EXPR_ADDRESS, progsg__type_pointer(p, a->type), place, a,
                              NULL);
}

static const progsg__expr *progsg__build_field(progsg__parser *p, const progsg__expr *a,
                                               int32_t index) {
    progsg__expr *member =
        progsg__build_node(p, PROGSG__EXPR_MEMBER, a->type->fields[index].type, &a->place, a, NULL);
    member->integer = index;
    return member;
}

/* An object, or that of one of its bases, if it has this type; otherwise NULL. */
static const progsg__expr *progsg__build_base(progsg__parser *p, const progsg__expr *a,
                                              const progsg__type *type) {
    while (!progsg__type_same(a->type, type)) {
        const progsg__namespace *scope = progsg__type_details(a->type)->scope;
        if (!scope || !scope->base || !a->type->field_count) return NULL;
        a = progsg__build_field(p, a, 0);
    }
    return a;
}

/* The pointer that stands for a reference to type. */
static const progsg__expr *progsg__build_reference(progsg__parser *p, const progsg__expr *a,
                                                   const progsg__type *type, int is_const) {
    const progsg__expr *part = progsg__build_base(p, a, type);
    if (is_const && !(part && progsg__build_is_object(part)))
        part = progsg__build_temporary(p, type, progsg__build_convert(p, a, type), &a->place);
    if (!part)
        progsg__parse_fail(p, &a->place, "a reference must be bound to a variable of its own type");
    return progsg__build_address(p, part, &a->place);
}

static const progsg__expr *progsg__build_member(progsg__parser *p, const progsg__expr *a,
                                                const progsg__lexeme *name) {
    for (;;) {
        int32_t index = progsg__type_find_field(a->type, name->word->text);
        if (index < 0)
            progsg__fail(p->job, PROGSG_BAD_SOURCE, &name->place, "this is %s with no field '%s'",
                         progsg__type_describe(a->type), name->word->text);
        const progsg__field *found = &a->type->fields[index];
        a = progsg__build_field(p, a, index);
        if (*found->name) return found->is_reference ? progsg__build_deref(p, a, &a->place) : a;
    }
}

static const progsg__expr *progsg__build_size(progsg__parser *p, const progsg__type *type,
                                              const progsg__place *place) {
    const progsg__type *size_type = progsg__type_integer(p, 64, 1);
    if (!progsg__type_is_complete(type))
        progsg__parse_fail(p, place, "this type has no known size");
    if (type->size) return progsg__build_integer(p, size_type, type->size, place);
    const progsg__expr *length = type->length_expr;
    if (!length) length = progsg__build_integer(p, size_type, type->length, place);
    return progsg__build_binary(p, PROGSG__DO_MUL, length,
                                progsg__build_size(p, type->element, place), place);
}

/* Makes a loop count from 0 to length, and gives its counter. */
static const progsg__expr *progsg__build_counter(progsg__parser *p, progsg__stmt *loop,
                                                 const char *name, int64_t length,
                                                 const progsg__place *place) {
    const progsg__type *type = progsg__type_integer(p, length > INT32_MAX ? 64 : 32, 0);
    progsg__variable *counter = progsg__build_variable(p, name, type, PROGSG__STORAGE_LOCAL, place);
    progsg__stmt *init = progsg__build_statement(p, PROGSG__STMT_BLOCK, place),
                 *start = progsg__build_statement(p, PROGSG__STMT_DECLARE, place);
    const progsg__expr *index = progsg__build_use(p, counter, place);
    counter->init = progsg__build_integer(p, type, 0, place);
    start->variable = counter;
    init->body = start;
    loop->init = init;
    loop->expr = progsg__build_binary(p, PROGSG__DO_LT, index,
                                      progsg__build_integer(p, type, length, place), place);
    loop->step = progsg__build_assign(p, PROGSG__EXPR_POSTFIX, PROGSG__DO_ADD, index,
                                      progsg__build_int(p, 1, place), place);
    return index;
}

/* MEMCPY or MEMSET, of count elements. */
static const progsg__expr *progsg__build_transfer(progsg__parser *p, progsg__builtin builtin,
                                                  const progsg__expr *to, const progsg__expr *from,
                                                  const progsg__expr *count) {
    const progsg__place *place = &to->place;
    const progsg__expr *size = progsg__build_size(p, to->type->element, place);
    progsg__expr *call =
        progsg__build_node(p, PROGSG__EXPR_BUILTIN, p->void_type, place, NULL, NULL);
    call->builtin = builtin;
    progsg__build_details(call)->has_effect = 1;
    progsg__build_add_item(p, call, to);
    progsg__build_add_item(p, call, from);
    count = progsg__build_convert(p, count, size->type);
    progsg__build_add_item(p, call, progsg__build_binary(p, PROGSG__DO_MUL, count, size, place));
    return call;
}

/* Sets count numbers, from a pointer on, to one value. */
static const progsg__expr *progsg__build_fill(progsg__parser *p, const progsg__expr *to,
                                              const progsg__expr *count,
                                              const progsg__expr *value) {
    if (!progsg__type_is_number(to->type->element))
        progsg__parse_refuse(p, &to->place, "filling an array of such elements", "write a loop");
    return progsg__build_transfer(p, PROGSG__BUILTIN_MEMSET, to,
                                  progsg__build_convert(p, value, to->type->element), count);
}

#endif
