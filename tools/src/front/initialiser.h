/* Initialisers: braces, designators, elided braces and strings, to nested LISTs.
 *
 * A LIST's items stand in order from the first element or field. Those that a designator skipped
 * are explicit zeros, and those after the last are left out. */
#ifndef PROGSG__INITIALISER_H
#define PROGSG__INITIALISER_H

#include "address.h"

static const progsg__expr *progsg__parse_initialiser(progsg__parser *p, const progsg__type *type);

static const progsg__type *progsg__init_item_type(const progsg__type *type, int64_t index) {
    return type->kind == PROGSG__TYPE_ARRAY ? type->element : type->fields[index].type;
}

static int64_t progsg__init_capacity(const progsg__type *type) {
    if (type->kind == PROGSG__TYPE_STRUCT) return type->field_count;
    return type->length ? type->length : INT32_MAX;
}

static progsg__expr *progsg__init_open(progsg__parser *p, const progsg__type *type) {
    return progsg__build_node(p, PROGSG__EXPR_LIST, type, &p->now.at->place, NULL, NULL);
}

static void progsg__init_place(progsg__parser *p, progsg__expr *list, int64_t index,
                               const progsg__expr *item) {
    while (list->item_count < index)
        progsg__build_add_item(
            p, list,
            progsg__build_zero(p, progsg__init_item_type(list->type, list->item_count),
                               &item->place));
    if (index == list->item_count) {
        progsg__build_add_item(p, list, item);
        return;
    }
    /* The item may be the old one with more in it: count it as new, not twice. */
    progsg__build_details(list)->size -= progsg__build_details(list->items[index])->size;
    list->items[index] = progsg__build_adopt(p, list, item);
}

/* Gives an array declared with `[]` its length, and the rest of a class's fields their defaults. */
static const progsg__expr *progsg__init_close(progsg__parser *p, progsg__expr *list) {
    while (list->item_count < list->type->field_count && progsg__type_is_built(list->type))
        progsg__build_add_item(
            p, list, progsg__objects_default(p, list->type, list->item_count, &list->place));
    if (list->type->kind == PROGSG__TYPE_ARRAY && !progsg__type_is_complete(list->type))
        list->type = progsg__type_array(p, list->type->element, list->item_count, NULL);
    return list;
}

/* Adjacent string literals, as the items of an array of characters. */
static const progsg__expr *progsg__init_string(progsg__parser *p, const progsg__type *type) {
    progsg__expr *list = progsg__init_open(p, type);
    for (; p->now.at->word->kind == PROGSG__LEX_STRING; p->now.at++) {
        const progsg__lex_entry *word = p->now.at->word;
        for (const char *at = strchr(word->text, '"') + 1; at < word->text + word->size - 1;) {
            int64_t value = progsg__literal_wrap(progsg__literal_character(&at),
                                                 type->element->bits, type->element->is_unsigned);
            if (list->item_count == progsg__init_capacity(type))
                progsg__parse_fail(p, &list->place, "this string is longer than its array");
            progsg__build_add_item(p, list,
                                   progsg__build_integer(p, type->element, value, &list->place));
        }
    }
    if (!type->length)
        progsg__build_add_item(p, list, progsg__build_zero(p, type->element, &list->place));
    return progsg__init_close(p, list);
}

static int progsg__init_takes_string(const progsg__parser *p, const progsg__type *type,
                                     const progsg__lexeme *at) {
    return !p->now.held && at->word->kind == PROGSG__LEX_STRING &&
           type->kind == PROGSG__TYPE_ARRAY && type->element->kind == PROGSG__TYPE_INT;
}

static int progsg__init_at_designator(const progsg__lexeme *at) {
    return progsg__lex_among(at, ". [");
}

/* "." name | "[" constant "]". A field of a nameless member is left to be read again inside it. */
static int64_t progsg__init_designator(progsg__parser *p, const progsg__type *type) {
    progsg__lexeme *first = p->now.at++;
    int64_t index = -1;
    if (progsg__lex_is(first, ".")) {
        index = progsg__type_find_field(type, progsg__parse_identifier(p)->word->text);
        if (index >= 0 && !*type->fields[index].name) p->now.at = first;
    } else if (type->kind == PROGSG__TYPE_ARRAY) {
        index = progsg__build_constant(p, progsg__parse_conditional(p));
        if (progsg__parse_at(p, "..."))
            progsg__parse_refuse(p, &first->place, "a range of elements", "list each value");
        progsg__parse_expect(p, "]");
    }
    if (index < 0 || !progsg__type_is_aggregate(type) || index >= progsg__init_capacity(type))
        progsg__parse_fail(p, &first->place, "this designator names no element or field");
    return index;
}

static void progsg__init_items(progsg__parser *p, progsg__expr *list, int is_braced);

/* What follows a designator: more of them, or "=" and a value. */
static const progsg__expr *progsg__init_designated(progsg__parser *p, progsg__expr *list,
                                                   int64_t index) {
    const progsg__type *type = progsg__init_item_type(list->type, index);
    if (!progsg__init_at_designator(p->now.at)) {
        progsg__parse_expect(p, "=");
        return progsg__parse_initialiser(p, type);
    }
    int is_begun = index < list->item_count && list->items[index]->kind == PROGSG__EXPR_LIST;
    progsg__expr *inner =
        is_begun ? (progsg__expr *)list->items[index] : progsg__init_open(p, type);
    int32_t size = progsg__build_details(inner)->size;
    progsg__init_items(p, inner, 0);
    if (is_begun) progsg__build_details(list)->size += progsg__build_details(inner)->size - size;
    return inner;
}

/* Fills a list. One with no braces of its own stops when it is full, or at a designator. */
static void progsg__init_items(progsg__parser *p, progsg__expr *list, int is_braced) {
    const progsg__type *type = list->type;
    int64_t capacity = progsg__init_capacity(type);
    progsg__parse_enter(p);
    for (int64_t index = 0; !is_braced || !progsg__parse_at(p, "}"); p->now.at++) {
        if (!p->now.held && progsg__init_at_designator(p->now.at)) {
            index = progsg__init_designator(p, type);
            progsg__init_place(p, list, index, progsg__init_designated(p, list, index));
        } else if (index < type->field_count && type->fields[index].is_reference && !p->now.held) {
            progsg__init_place(p, list, index,
                               progsg__build_reference(p, progsg__parse_assignment(p),
                                                       type->fields[index].type->element, 1));
        } else if (index < capacity) {
            progsg__init_place(p, list, index,
                               progsg__parse_initialiser(p, progsg__init_item_type(type, index)));
        } else {
            progsg__parse_fail(p, &p->now.at->place,
                               "there are more values than the initialised object holds");
        }
        index = progsg__type_details(type)->is_union ? capacity : index + 1;
        if (!progsg__parse_at(p, ",")) break;
        if (!is_braced && (index == capacity || progsg__lex_among(p->now.at + 1, "} . ["))) break;
    }
    p->depth--;
}

static const progsg__expr *progsg__init_braced(progsg__parser *p, const progsg__type *type) {
    const progsg__expr *value;
    if (progsg__type_has_constructor(type))
        return progsg__objects_make(p, type, progsg__parse_arguments(p));
    const progsg__lexeme *open = p->now.at++;
    if (progsg__type_class(type) == PROGSG__CLASS_VECTOR &&
        progsg__lex_is(progsg__parse_until(p, p->now.at, ","), ","))
        progsg__parse_refuse(p, &open->place, "a list of a vector's lanes", "assign each lane");
    if (progsg__type_is_aggregate(type) && !progsg__init_takes_string(p, type, p->now.at)) {
        progsg__expr *list = progsg__init_open(p, type);
        progsg__init_items(p, list, 1);
        value = progsg__init_close(p, list);
    } else {
        progsg__parse_enter(p);
        value = progsg__parse_at(p, "}") ? progsg__build_zero(p, type, &open->place)
                                         : progsg__parse_initialiser(p, type);
        progsg__parse_accept(p, ",");
        p->depth--;
    }
    progsg__parse_expect(p, "}");
    return value;
}

/* initialiser: assignment | string | "{" [designation] initialiser {"," ...} [","] "}" */
static const progsg__expr *progsg__parse_initialiser(progsg__parser *p, const progsg__type *type) {
    if (!p->now.held && progsg__parse_at(p, "{")) return progsg__init_braced(p, type);
    if (progsg__init_takes_string(p, type, p->now.at)) return progsg__init_string(p, type);
    int is_aggregate = progsg__type_is_aggregate(type);
    if (!p->now.held && !(is_aggregate && p->now.at->word->kind == PROGSG__LEX_STRING))
        p->now.held = progsg__parse_assignment(p);
    const progsg__expr *value = p->now.held;
    if (value && (!is_aggregate || progsg__type_has_constructor(type) ||
                  progsg__type_class(type) == PROGSG__CLASS_COMPLEX ||
                  (type->kind == PROGSG__TYPE_STRUCT && progsg__type_same(value->type, type)))) {
        p->now.held = NULL;
        return progsg__build_convert(p, value, type);
    }
    progsg__expr *list = progsg__init_open(p, type);
    progsg__init_items(p, list, 0);
    return list;
}

/* A whole initialiser, argument or returned value, whose outermost braces cannot be left out. */
static const progsg__expr *progsg__parse_value(progsg__parser *p, const progsg__type *type) {
    if (progsg__parse_at(p, "{") || progsg__init_takes_string(p, type, p->now.at))
        return progsg__parse_initialiser(p, type);
    return progsg__build_convert(p, progsg__parse_assignment(p), type);
}

/* The same inside an expression, where a LIST needs a variable to hold it. */
static const progsg__expr *progsg__parse_object(progsg__parser *p, const progsg__type *type) {
    const progsg__expr *value = progsg__parse_value(p, type);
    if (value->kind != PROGSG__EXPR_LIST) return value;
    return progsg__build_temporary(p, value->type, value, &value->place);
}

#endif
