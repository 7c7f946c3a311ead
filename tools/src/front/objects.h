/* Objects of the program's own classes: constructors, operators and conversions, as plain calls.
 *
 * A method is a function whose first parameter is `this`. Construction is a list of statements
 * before the one that needs the object. A static object is built before the kernel runs, so only
 * its constructors' pragmas count. Copies are plain, and destructors never run. */
#ifndef PROGSG__OBJECTS_H
#define PROGSG__OBJECTS_H

#include "call.h"

static void progsg__objects_emit(progsg__parser *p, const progsg__expr *expr) {
    progsg__build_emit(p, progsg__build_statement(p, PROGSG__STMT_EXPR, &expr->place))->expr = expr;
}

/* All members of the type, or of its nearest base, that has one of this name; otherwise NULL. */
static progsg__entity *progsg__objects_member(const progsg__type *type,
                                              const progsg__lex_entry *name) {
    const progsg__namespace *scope = progsg__type_details(type)->scope;
    while (scope && !progsg__lookup_member(scope, name)) scope = scope->base;
    return scope ? scope->members : NULL;
}

/* ---- Operators and conversions ---- */

static progsg__lex_entry *progsg__objects_operator_name(progsg__parser *p, const char *sign) {
    char text[16];
    progsg__writer out = progsg__writer_make(text, sizeof text);
    progsg__write(&out, "operator %s", sign);
    return progsg__lex_word(&p->cpp->words, text);
}

/* The call of the program's own operator, or NULL if none fits. list holds the operands. */
static const progsg__expr *progsg__objects_apply(progsg__parser *p, const progsg__lexeme *at,
                                                 const char *sign, const progsg__expr *list) {
    progsg__lexeme name = *at;
    name.word = progsg__objects_operator_name(p, sign);
    progsg__overloads search = progsg__overloads_begin(&name, list);
    const progsg__type *first = list->items[0]->type,
                       *last = list->items[list->item_count - 1]->type;
    for (int side = 0; side < 2 - progsg__type_same(first, last); side++)
        for (progsg__entity *entity = progsg__objects_member(side ? last : first, name.word);
             entity; entity = entity->next)
            if (!side || entity->is_static)
                progsg__overloads_weigh(p, &search, entity,
                                        progsg__lex_is(at, "(") && entity->is_static);
    for (progsg__entity *entity = name.word->entities; entity; entity = entity->next)
        if (!entity->owner) progsg__overloads_weigh(p, &search, entity, 0);
    int must_fit = search.count && progsg__lex_among(at, "( ]");
    return search.best || must_fit ? progsg__overloads_call(p, &search) : NULL;
}

/* `a sign b`, or `sign a` if b is NULL. NULL unless the program defines that. */
static const progsg__expr *progsg__objects_operator(progsg__parser *p, const progsg__lexeme *sign,
                                                    const progsg__expr *a, const progsg__expr *b) {
    if (a->type->kind != PROGSG__TYPE_STRUCT && (!b || b->type->kind != PROGSG__TYPE_STRUCT))
        return NULL;
    progsg__expr *list = progsg__call_list(p, a, NULL);
    if (b) progsg__build_add_item(p, list, b);
    return progsg__objects_apply(p, sign, sign->word->text, list);
}

/* What a conversion operator makes of an object: of the wanted type if there is such a one. */
static const progsg__expr *progsg__objects_number(progsg__parser *p, const progsg__expr *a,
                                                  const progsg__type *wanted) {
    if (!progsg__type_details(a->type)->scope) return a;
    const progsg__lex_entry *name = progsg__objects_operator_name(p, "type");
    progsg__routine *best = NULL;
    for (progsg__entity *at = progsg__objects_member(a->type, name); at; at = at->next) {
        if (at->name->word != name || !at->body || at->header) continue;
        progsg__routine *routine = progsg__parse_routine(p, at);
        if (!best || (wanted && progsg__type_same(routine->function.result, wanted)))
            best = routine;
    }
    return best ? progsg__call_routine(p, best, &a, 1, &a->place) : a;
}

static const progsg__expr *progsg__objects_convert(progsg__parser *p, const progsg__expr *a,
                                                   const progsg__type *type) {
    if (type->kind == PROGSG__TYPE_VOID || progsg__type_same(a->type, type)) return NULL;
    const progsg__expr *part = progsg__build_base(p, a, type);
    if (part) return part;
    if (progsg__type_has_constructor(type))
        return progsg__objects_make(p, type, progsg__call_list(p, a, NULL));
    part = progsg__objects_number(p, a, type);
    return progsg__type_is_number(part->type) && part != a    ? progsg__build_convert(p, part, type)
           : part != a && progsg__type_same(part->type, type) ? part
                                                              : NULL;
}

/* ---- Construction ---- */

/* Assigns a value that may be a LIST for an array. */
static void progsg__objects_store(progsg__parser *p, const progsg__expr *target,
                                  const progsg__expr *value) {
    const progsg__place *place = &value->place;
    if (target->type->kind == PROGSG__TYPE_STREAM) return;
    if (target->type->kind != PROGSG__TYPE_ARRAY) {
        progsg__objects_emit(p, progsg__build_store(p, target, value));
        return;
    }
    int is_short = target->type->length <= 16 && target->type->size <= 256; /* needs no loop */
    if (!is_short && value->item_count < target->type->length)
        progsg__objects_emit(
            p, progsg__build_transfer(p, PROGSG__BUILTIN_MEMSET, progsg__build_decay(p, target),
                                      progsg__build_int(p, 0, place),
                                      progsg__build_integer(p, progsg__type_integer(p, 64, 0),
                                                            target->type->length, place)));
    for (int32_t i = 0; i < (is_short ? target->type->length : value->item_count); i++)
        progsg__objects_store(p, progsg__build_element(p, target, progsg__build_int(p, i, place)),
                              i < value->item_count
                                  ? value->items[i]
                                  : progsg__build_zero(p, target->type->element, place));
}

/* Initialises an object from what stands at the cursor: parentheses, braces, or "=" and a value. */
static void progsg__objects_initialise(progsg__parser *p, const progsg__expr *target) {
    const progsg__type *type = target->type;
    int is_assigned = progsg__parse_accept(p, "=");
    if (progsg__type_has_constructor(type) && (!is_assigned || progsg__parse_at(p, "{"))) {
        progsg__objects_construct(p, target, progsg__parse_arguments(p));
    } else if (type->kind == PROGSG__TYPE_STREAM) {
        return;
    } else if (is_assigned || progsg__parse_at(p, "{")) {
        progsg__objects_store(p, target, progsg__parse_value(p, type));
    } else {
        const progsg__expr *list = progsg__parse_arguments(p), *value;
        if (list->item_count > 2 || (list->item_count && type->kind == PROGSG__TYPE_ARRAY))
            progsg__parse_fail(p, &list->place, "these are too many values; put them in braces");
        value = list->item_count == 2
                    ? progsg__classes_construct(p, type, list->items[0], list->items[1])
                : list->item_count ? list->items[0]
                                   : progsg__build_zero(p, type, &list->place);
        progsg__objects_store(p, target, value);
        if (!list->item_count) progsg__objects_construct(p, target, NULL);
    }
}

/* Enters the class of a field whose default value is to be read. self may be NULL. */
static const progsg__parse_context *progsg__objects_open(progsg__parser *p,
                                                         const progsg__type *type, int32_t index,
                                                         const progsg__expr *self) {
    const progsg__namespace *scope = progsg__type_details(type)->scope;
    const progsg__parse_context *outer = progsg__context_open(p, scope->defaults[index], scope);
    p->now.tail = outer->tail;
    p->now.self = self;
    return outer;
}

static void progsg__objects_close(progsg__parser *p, const progsg__parse_context *outer) {
    const progsg__stmt **tail = p->now.tail;
    progsg__context_close(p, outer);
    p->now.tail = tail;
}

static const progsg__expr *progsg__objects_default(progsg__parser *p, const progsg__type *type,
                                                   int32_t index, const progsg__place *place) {
    const progsg__type *field = type->fields[index].type;
    if (!progsg__type_details(type)->scope->defaults[index])
        return field->kind == PROGSG__TYPE_STRUCT && progsg__type_is_built(field)
                   ? progsg__objects_make(p, field, NULL)
                   : progsg__build_zero(p, field, place);
    const progsg__parse_context *outer = progsg__objects_open(p, type, index, NULL);
    progsg__parse_accept(p, "=");
    const progsg__expr *value = progsg__parse_value(p, field);
    progsg__objects_close(p, outer);
    return value;
}

/* given has, for each field, its bracket in a constructor's list or NULL. It may be NULL itself. */
static void progsg__objects_fields(progsg__parser *p, const progsg__expr *self,
                                   progsg__lexeme *const *given) {
    const progsg__type *type = self->type;
    for (int32_t i = 0; i < type->field_count; i++) {
        const progsg__expr *field = progsg__build_field(p, self, i);
        if (given && given[i] && type->fields[i].is_reference) {
            p->now.at = given[i] + 1;
            progsg__objects_store(
                p, field,
                progsg__build_reference(p, progsg__parse_assignment(p), field->type->element, 1));
        } else if (given && given[i]) {
            p->now.at = given[i];
            progsg__objects_initialise(p, field);
        } else if (progsg__type_details(type)->scope->defaults[i]) {
            const progsg__parse_context *outer = progsg__objects_open(p, type, i, self);
            progsg__objects_initialise(p, field);
            progsg__objects_close(p, outer);
        } else {
            progsg__objects_construct(p, field, NULL);
        }
    }
}

/* [":" name ("(" ... ")" | "{" ... "}") {"," ...}], which comes before a constructor's body. */
static void progsg__objects_prologue(progsg__parser *p, const progsg__entity *constructor) {
    const progsg__type *type = p->now.self->type;
    const progsg__namespace *scope = progsg__type_details(type)->scope;
    progsg__lexeme **given = PROGSG__TEMP(p->job, progsg__lexeme *, type->field_count);
    progsg__lexeme *at = progsg__parse_until(p, constructor->parameters, ": {");
    for (; at < constructor->body; at = progsg__parse_after(p, at)) {
        const progsg__lexeme *name = at + 1;
        p->now.at = at = progsg__parse_until(p, at + 1, "( {");
        if (at >= constructor->body || !progsg__lex_among(at, "( {"))
            progsg__parse_expected(p, "a value in brackets");
        if (name->word == scope->name && progsg__lex_is(name + 1, at->word->text)) {
            progsg__objects_initialise(p, p->now.self);
            return;
        }
        int32_t index = progsg__type_find_field(type, name->word->text);
        if (index < 0 && !scope->base)
            progsg__fail(p->job, PROGSG_BAD_SOURCE, &name->place, "this class has no field '%s'",
                         name->word->text);
        given[PROGSG__MAX(index, 0)] = at;
    }
    progsg__objects_fields(p, p->now.self, given);
}

static void progsg__objects_construct_each(progsg__parser *p, const progsg__expr *array) {
    progsg__stmt *loop = progsg__build_statement(p, PROGSG__STMT_FOR, &array->place);
    progsg__stmt *body = progsg__build_statement(p, PROGSG__STMT_BLOCK, &array->place);
    const progsg__expr *index =
        progsg__build_counter(p, loop, "(constructor)", array->type->length, &array->place);
    loop->body = body;
    loop->loop_id = -1;
    progsg__build_emit(p, loop);
    p->now.tail = &body->body;
    progsg__objects_construct(p, progsg__build_element(p, array, index), NULL);
    p->now.tail = &loop->next;
}

/* arguments is a LIST, or NULL for none. */
static void progsg__objects_construct(progsg__parser *p, const progsg__expr *target,
                                      const progsg__expr *arguments) {
    const progsg__type *type = target->type;
    int32_t count = arguments ? arguments->item_count : 0;
    if (!progsg__type_is_built(type) || !p->now.tail) return;
    progsg__parse_enter(p);
    if (type->kind == PROGSG__TYPE_ARRAY) {
        progsg__objects_construct_each(p, target);
    } else if (count == 1 && progsg__type_same(arguments->items[0]->type, type)) {
        progsg__objects_store(p, target, arguments->items[0]);
    } else {
        const progsg__namespace *scope = progsg__type_details(type)->scope;
        progsg__lexeme name;
        memset(&name, 0, sizeof name);
        name.word = (progsg__lex_entry *)scope->name;
        name.place = arguments ? arguments->place : target->place;
        progsg__overloads search =
            progsg__overloads_begin(&name, progsg__call_list(p, target, arguments));
        for (progsg__entity *at = scope->members; at; at = at->next)
            progsg__overloads_weigh(p, &search, at, 0);
        if (search.best || count)
            progsg__objects_emit(p, progsg__overloads_call(p, &search));
        else
            progsg__objects_fields(p, target, NULL);
    }
    p->depth--;
}

static const progsg__expr *progsg__objects_make(progsg__parser *p, const progsg__type *type,
                                                const progsg__expr *arguments) {
    const progsg__expr *object =
        progsg__build_temporary(p, type, NULL, arguments ? &arguments->place : &p->now.at->place);
    progsg__objects_construct(p, object, arguments);
    return object;
}

/* Gives a static object the pragmas of its constructors, by calls of them with no body. */
static void progsg__objects_adorn(progsg__parser *p, const progsg__expr *object) {
    if (!progsg__type_is_built(object->type)) return;
    while (object->type->kind == PROGSG__TYPE_ARRAY)
        object = progsg__build_element(p, object, progsg__build_int(p, 0, &object->place));
    const progsg__namespace *scope = progsg__type_details(object->type)->scope;
    for (int32_t i = 0; i < object->type->field_count; i++)
        progsg__objects_adorn(p, progsg__build_field(p, object, i));
    for (const progsg__entity *at = scope->members; at; at = at->next) {
        if (at->name->word != scope->name || !at->body || at->header ||
            progsg__parse_pragma_after(p, at->body - 1) == progsg__parse_pragma_after(p, at->end))
            continue;
        progsg__entity *shell = PROGSG__TEMP(p->job, progsg__entity, 1);
        *shell = *at;
        shell->routine = NULL;
        shell->is_shell = 1;
        progsg__objects_emit(p, progsg__call_routine(p, progsg__parse_routine(p, shell), &object, 1,
                                                     &object->place));
        return;
    }
}

/* ---- Lambdas ---- */

/* "[" captures "]" "(" parameters ")" ["->" type] body. It works on the variables themselves. */
static const progsg__expr *progsg__objects_lambda(progsg__parser *p) {
    progsg__lexeme *first = p->now.at, *open = progsg__parse_after(p, first);
    progsg__lexeme *body = progsg__parse_until(p, open, "{ ; mutable");
    if (p->now.in_pragma || !progsg__lex_is(open, "(") || !progsg__lex_is(body, "{"))
        progsg__parse_refuse(p, &first->place, "a lambda of this form", "make it a function");
    progsg__struct_layout layout = {progsg__type_make(p, PROGSG__TYPE_STRUCT, 0), NULL, 0, 0};
    progsg__namespace *scope = progsg__members_open(p, layout.type, NULL);
    progsg__members_remember(p, scope, NULL);
    progsg__type_end_layout(&layout);
    progsg__entity *call = scope->members = PROGSG__TEMP(p->job, progsg__entity, 1);
    call->kind = PROGSG__ENTITY_FUNCTION;
    call->name = PROGSG__TEMP(p->job, progsg__lexeme, 1);
    *call->name = *first;
    call->name->word = progsg__objects_operator_name(p, "()");
    call->begin = first;
    call->parameters = open;
    call->body = body;
    p->now.at = progsg__parse_after(p, body);
    call->end = p->now.at - 1;
    call->space = call->member_of = scope;
    call->is_static = 1;
    call->self = p->now.self;
    call->first_pragma = progsg__parse_pragma_after(p, first);
    progsg__parse_skip_pragmas(p);
    return progsg__build_temporary(p, layout.type, NULL, &first->place);
}

#endif
