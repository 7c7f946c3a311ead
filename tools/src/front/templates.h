/* Templates: from a template's entity and arguments to an instance, an ordinary entity whose scope
 * binds the parameters. Its lexemes are the template's, and are parsed again for each instance.
 *
 * Arguments are types and integer constants. Deduction matches a type against the words of a
 * parameter; whether the result fits is left to the conversions of the call. */
#ifndef PROGSG__TEMPLATES_H
#define PROGSG__TEMPLATES_H

#include "specifiers.h"

typedef struct progsg__template_parameter {
    progsg__lexeme *begin, *name, *fallback; /* the last two may be NULL */
    int32_t is_type;
    progsg__meaning value; /* with no type until it is known */
} progsg__template_parameter;

typedef struct progsg__template {
    progsg__parser *p;
    progsg__entity *entity;
    progsg__template_parameter *parameters;
    int32_t count;
    int32_t bare; /* deductions from a lone name, which any type matches */
} progsg__template;

/* The comma after a parameter or an argument, or else the end of their list. */
static progsg__lexeme *progsg__template_comma(progsg__parser *p, progsg__lexeme *at,
                                              progsg__lexeme *end, const char *list) {
    while (at < end && !progsg__lex_among(at, list))
        at = progsg__lex_is(at, "<") && progsg__lex_is_name(at - 1) ? progsg__parse_angles(p, at)
                                                                    : progsg__parse_over(p, at);
    return PROGSG__MIN(at, end);
}

/* "<" [(("class" | "typename") [name] | specifiers [name]) ["=" default] {"," ...}] ">" */
static progsg__template progsg__template_open(progsg__parser *p, progsg__entity *entity) {
    progsg__template t = {p, entity, NULL, 0, 0};
    progsg__lexeme *end = progsg__parse_angles(p, entity->header) - 1;
    progsg__parse_spend(p, entity->header, end);
    for (progsg__lexeme *at = entity->header + 1; at < end;
         at = progsg__template_comma(p, at, end, ",") + 1) {
        progsg__lexeme *stop = progsg__template_comma(p, at, end, ", = ...");
        if (progsg__lex_is(stop, "...") || progsg__lex_is(at, "template"))
            progsg__parse_refuse(p, &at->place, "a template of templates, or of any number of them",
                                 "give it a fixed list of types and numbers");
        progsg__parse_count(p, t.count, "this template has too many parameters");
        progsg__template_parameter *parameter = PROGSG__APPEND(
            p->job, &p->job->scratch, progsg__template_parameter, t.parameters, t.count);
        parameter->begin = at;
        parameter->is_type = progsg__lex_among(at, "class typename") && stop <= at + 2;
        if (stop > at + 1 && progsg__lex_is_name(stop - 1) && !progsg__lex_is(stop - 2, "::"))
            parameter->name = stop - 1;
        if (progsg__lex_is(stop, "=")) parameter->fallback = stop + 1;
    }
    return t;
}

/* ---- Arguments ---- */

static progsg__meaning progsg__template_type(const progsg__type *type) {
    progsg__meaning meaning;
    memset(&meaning, 0, sizeof meaning);
    meaning.type = type;
    return meaning;
}

static progsg__meaning progsg__template_number(const progsg__expr *number) {
    progsg__meaning meaning = progsg__template_type(number->type);
    meaning.constant = number;
    return meaning;
}

/* Whether a type begins at the cursor, and not a value such as `T(1)` or `ap_int<8>::width`. */
static int progsg__template_at_type(progsg__parser *p) {
    if (!progsg__parse_at_type(p)) return 0;
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    progsg__lexeme *after = (use.name ? use.name : p->now.at) + 1;
    if (progsg__lex_is(after, "<")) return !progsg__lookup_qualifies(p, after);
    return !progsg__lex_among(after, "( {") || progsg__parse_at(p, "decltype");
}

static progsg__meaning progsg__template_argument(progsg__parser *p) {
    if (!progsg__template_at_type(p)) {
        const progsg__expr *number = progsg__build_value(p, progsg__vendor_operand(p));
        progsg__build_constant(p, number);
        return progsg__template_number(number);
    }
    progsg__declared declared = progsg__parse_abstract(p);
    progsg__meaning meaning = progsg__template_type(declared.type);
    meaning.is_const = declared.is_const;
    meaning.is_reference = declared.is_reference;
    return meaning;
}

static void progsg__template_append(progsg__parser *p, progsg__meanings *list,
                                    progsg__meaning meaning) {
    progsg__parse_count(p, list->count, "this template has too many arguments");
    *PROGSG__APPEND(p->job, &p->job->scratch, progsg__meaning, list->items, list->count) = meaning;
}

/* "<" [argument {"," argument}] ">" */
static progsg__meanings progsg__template_arguments(progsg__parser *p) {
    progsg__meanings list = {NULL, 0};
    progsg__parse_enter(p);
    progsg__parse_expect(p, "<");
    if (!progsg__lex_among(p->now.at, "> >>")) {
        do progsg__template_append(p, &list, progsg__template_argument(p));
        while (progsg__parse_accept(p, ","));
    }
    progsg__vendor_close_angle(p);
    p->depth--;
    return list;
}

/* Whether a list starts with the arguments of another. */
static int progsg__template_starts(progsg__meanings list, progsg__meanings start) {
    for (int32_t i = 0; i < start.count; i++) {
        if (i == list.count) return 0;
        const progsg__meaning *a = &list.items[i], *b = &start.items[i];
        if (!a->constant != !b->constant || a->is_reference != b->is_reference ||
            (a->constant ? a->constant->integer != b->constant->integer
                         : !progsg__type_same(a->type, b->type)))
            return 0;
    }
    return 1;
}

/* The arguments that a type was made from. Those that the library passes over count as zeros. */
static progsg__meanings progsg__template_origin(progsg__parser *p, const progsg__type *type,
                                                const progsg__place *place) {
    const progsg__type_detail *detail = progsg__type_details(type);
    progsg__meanings list = {NULL, 0};
    int64_t numbers[5] = {type->bits, type->bits - detail->fraction, 0, 0, 0};
    if (detail->scope) return detail->scope->parent ? detail->scope->parent->arguments : list;
    if (detail->item || type->kind == PROGSG__TYPE_STREAM) {
        const progsg__type *item = detail->item ? detail->item : type->element;
        progsg__template_append(p, &list, progsg__template_type(item));
        numbers[0] = !detail->item ? 0
                     : type->bits  ? progsg__classes_lanes(type)
                                   : type->fields[0].type->length;
    } else if (!detail->is_ap) {
        return list;
    }
    for (int i = 0; i < PROGSG__COUNT(numbers); i++)
        progsg__template_append(p, &list,
                                progsg__template_number(progsg__build_int(p, numbers[i], place)));
    return list;
}

/* ---- Deduction ---- */

/* Gives a value to the parameter of that name, if there is one and it has none. */
static void progsg__template_learn(progsg__template *t, const progsg__lexeme *name,
                                   progsg__meaning value) {
    for (int32_t i = 0; i < t->count; i++) {
        progsg__template_parameter *at = &t->parameters[i];
        if (!at->name || at->name->word != name->word || at->is_type != !value.constant) continue;
        if (!at->value.type) at->value = value;
    }
}

static void progsg__template_match(progsg__template *t, progsg__lexeme *at, progsg__lexeme *end,
                                   const progsg__type *type);

/* Matches the arguments that are written from `open` on with a list of known ones. */
static void progsg__template_match_list(progsg__template *t, progsg__lexeme *open,
                                        progsg__meanings known) {
    progsg__lexeme *end = progsg__parse_angles(t->p, open) - 1, *at = open + 1;
    progsg__parse_enter(t->p);
    for (int32_t i = 0; i < known.count && at < end; i++) {
        progsg__lexeme *comma = progsg__template_comma(t->p, at, end, ",");
        if (comma == at + 1)
            progsg__template_learn(t, at, known.items[i]);
        else if (known.items[i].type && !known.items[i].constant)
            progsg__template_match(t, at, comma, known.items[i].type);
        at = comma + 1;
    }
    t->p->depth--;
}

/* Takes off a type what a declarator adds, and learns its extents. NULL if they do not match. */
static const progsg__type *progsg__template_peel(progsg__template *t, progsg__lexeme *at,
                                                 const progsg__lexeme *end,
                                                 const progsg__type *type) {
    for (int decays = 1; at < end && type; at++) {
        decays &= !progsg__lex_among(at, "& &&");
        if (!progsg__lex_among(at, "* [")) continue;
        if (type->length && !decays && progsg__lex_is(at, "[") && progsg__lex_is(at + 2, "]"))
            progsg__template_learn(
                t, at + 1,
                progsg__template_number(progsg__build_int(t->p, type->length, &at->place)));
        type = type->kind == PROGSG__TYPE_STREAM ? NULL : type->element;
        decays = 0;
        at = progsg__parse_over(t->p, at) - 1;
    }
    return type;
}

/* The arguments with which a template's name gives a type. An alias has those of its own that its
 * definition reveals; the others have no type. */
static progsg__meanings progsg__template_reveal(progsg__parser *p, progsg__lexeme *name,
                                                const progsg__type *type) {
    progsg__entity *alias = name->word->entities;
    if (!alias || alias->kind != PROGSG__ENTITY_ALIAS || !alias->header)
        return progsg__template_origin(p, type, &name->place);
    progsg__template inner = progsg__template_open(p, alias);
    progsg__meanings list = {NULL, 0};
    progsg__parse_enter(p);
    progsg__template_match(&inner, alias->begin, progsg__parse_until(p, alias->begin, ";"), type);
    p->depth--;
    for (int32_t i = 0; i < inner.count; i++)
        progsg__template_append(p, &list, inner.parameters[i].value);
    return list;
}

/* Matches the words of a type, with any declarator, against a type. */
static void progsg__template_match(progsg__template *t, progsg__lexeme *at, progsg__lexeme *end,
                                   const progsg__type *type) {
    progsg__parse_spend(t->p, at, end);
    while (at < end && (at->word->role > PROGSG__WORD_BASIC || progsg__lex_is(at + 1, "::") ||
                        progsg__lex_among(at, "typename class ::")))
        at++;
    if (at == end) return;
    int has_arguments = progsg__lex_is(at + 1, "<");
    progsg__lexeme *rest = has_arguments ? progsg__parse_angles(t->p, at + 1) : at + 1;
    const progsg__type *inner = progsg__template_peel(t, rest, end, type);
    if (!inner || (rest < end && progsg__lex_is(rest, "::"))) return;
    if (has_arguments) {
        progsg__template_match_list(t, at + 1, progsg__template_reveal(t->p, at, inner));
    } else if (!progsg__lex_is(at - 1, "::")) {
        if (inner == type && type->kind == PROGSG__TYPE_ARRAY && !progsg__lex_is(rest, "&"))
            inner = progsg__type_pointer(t->p, type->element);
        t->bare += inner == type;
        progsg__template_learn(t, at, progsg__template_type(inner));
    }
}

/* Learns what it can from the arguments of a call. */
static void progsg__template_deduce(progsg__template *t, const progsg__expr *const *items,
                                    int32_t count) {
    progsg__lexeme *at = t->entity->parameters + 1, *end = progsg__parse_after(t->p, at - 1) - 1;
    for (int32_t i = 0; i < count && at < end; i++) {
        progsg__template_match(t, at, progsg__template_comma(t->p, at, end, ", ="), items[i]->type);
        at = progsg__template_comma(t->p, at, end, ",") + 1;
    }
}

/* ---- Instances ---- */

static void progsg__template_give(progsg__template *t, progsg__meanings given,
                                  const progsg__lexeme *name) {
    if (given.count > t->count)
        progsg__fail(t->p->job, PROGSG_BAD_SOURCE, &name->place,
                     "the template '%s' takes %d arguments, not %d", name->word->text, t->count,
                     given.count);
    for (int32_t i = 0; i < given.count; i++) t->parameters[i].value = given.items[i];
}

/* A parameter's default if it has no value, and a number in the parameter's type. */
static progsg__meaning progsg__template_settle(progsg__parser *p,
                                               const progsg__template_parameter *parameter,
                                               const progsg__lexeme *name) {
    progsg__meaning value = parameter->value;
    if (!value.type && parameter->fallback) {
        p->now.at = parameter->fallback;
        value = progsg__template_argument(p);
    }
    if (!value.type || parameter->is_type != !value.constant)
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &name->place,
                     "the template '%s' needs %s for '%s'; give it between < and >",
                     name->word->text, parameter->is_type ? "a type" : "a constant",
                     (parameter->name ? parameter->name : parameter->begin)->word->text);
    p->now.at = parameter->begin;
    p->now.is_half_closed = 0;
    const progsg__type *type = value.constant ? progsg__parse_specifiers(p).type : NULL;
    if (type) {
        value = progsg__template_number(progsg__build_cast(p, value.constant, type));
        progsg__build_constant(p, value.constant);
    }
    value.name = parameter->name ? parameter->name->word : NULL;
    return value;
}

/* The scope in which each parameter has its value. name is the use, for messages. */
static progsg__namespace *progsg__template_scope(const progsg__template *t,
                                                 const progsg__lexeme *name) {
    progsg__parser *p = t->p;
    progsg__namespace *scope = progsg__names_scope(p, NULL, t->entity->space);
    scope->instance = scope;
    const progsg__parse_context *outer = progsg__context_open(p, t->entity->header, scope);
    for (int32_t i = 0; i < t->count; i++)
        progsg__template_append(p, &scope->names,
                                progsg__template_settle(p, &t->parameters[i], name));
    progsg__context_close(p, outer);
    scope->arguments = scope->names;
    return scope;
}

typedef struct progsg__specialisation {
    progsg__entity *entity;
    progsg__meanings arguments;
    progsg__namespace *scope; /* NULL unless it matches them */
} progsg__specialisation;

static void progsg__template_try(progsg__parser *p, void *data) {
    progsg__specialisation *special = (progsg__specialisation *)data;
    progsg__lexeme *name = special->entity->name;
    progsg__template t = progsg__template_open(p, special->entity);
    progsg__template_match_list(&t, name + 1, special->arguments);
    progsg__namespace *scope = progsg__template_scope(&t, name);
    const progsg__parse_context *outer = progsg__context_open(p, name + 1, scope);
    if (progsg__template_starts(special->arguments, progsg__template_arguments(p)))
        special->scope = scope;
    progsg__context_close(p, outer);
}

/* Of the specialisations that match, the one with the fewest parameters; else the template. */
static progsg__specialisation progsg__template_specialise(progsg__parser *p,
                                                          progsg__specialisation best) {
    const progsg__entity *primary = best.entity;
    int32_t fewest = INT32_MAX;
    for (progsg__entity *at = progsg__lookup_namesakes(primary); at; at = at->next) {
        progsg__specialisation special = {at, best.arguments, NULL};
        if (at->name->word != primary->name->word || at->kind != primary->kind ||
            !progsg__lookup_is_special(at) ||
            (at->space ? at->space->name : NULL) != (primary->space ? primary->space->name : NULL))
            continue;
        progsg__parse_attempt(p, progsg__template_try, &special);
        if (!special.scope || special.scope->names.count >= fewest) continue;
        fewest = special.scope->names.count;
        best = special;
    }
    return best;
}

/* The one instance for the arguments in a scope. */
static progsg__entity *progsg__template_instance(progsg__parser *p, progsg__entity *entity,
                                                 progsg__specialisation primary,
                                                 const progsg__lexeme *name) {
    int32_t count = 0;
    for (progsg__entity *at = entity->instances; at; at = at->instances, count++)
        if (progsg__template_starts(at->space->arguments, primary.arguments)) return at;
    if (count == PROGSG__MAX_LISTED)
        progsg__lex_over_limit(p->job, &name->place, "this template has too many instances", count);
    progsg__specialisation chosen = progsg__template_specialise(p, primary);
    if (!chosen.scope)
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &name->place,
                     "'%s' is not defined for these arguments", name->word->text);
    progsg__entity *instance = PROGSG__TEMP(p->job, progsg__entity, 1);
    *instance = *chosen.entity;
    chosen.scope->arguments = primary.arguments;
    instance->space = chosen.scope;
    instance->header = NULL;
    instance->instances = entity->instances;
    return entity->instances = instance;
}

static progsg__entity *progsg__template_complete(const progsg__template *t,
                                                 const progsg__lexeme *name) {
    progsg__namespace *scope = progsg__template_scope(t, name);
    progsg__specialisation primary = {t->entity, scope->arguments, scope};
    return progsg__template_instance(t->p, t->entity, primary, name);
}

/* The instance of a class, alias or variable, from the `<` after its name. */
static progsg__entity *progsg__template_named(progsg__parser *p, const progsg__name_use *use) {
    if (!progsg__parse_at(p, "<"))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &use->name->place,
                     "'%s' is a template; give its arguments between < and >",
                     use->name->word->text);
    progsg__specialisation given = {use->entity, progsg__template_arguments(p), NULL};
    if (progsg__lookup_is_special(use->entity)) /* the template itself has no body */
        return progsg__template_instance(p, use->entity, given, use->name);
    progsg__template t = progsg__template_open(p, use->entity);
    progsg__template_give(&t, given.arguments, use->name);
    return progsg__template_complete(&t, use->name);
}

/* The scope of a member that is defined outside its class, where the class's parameters may have
 * other names. Takes the class's header off the entity. */
static const progsg__namespace *progsg__template_rename(progsg__parser *p, progsg__entity *member,
                                                        const progsg__namespace *scope) {
    if (!member->header || !scope->parent || !scope->parent->arguments.count) return scope;
    progsg__template t = progsg__template_open(p, member);
    progsg__namespace *renamed = progsg__names_scope(p, NULL, scope);
    for (int32_t i = 0; i < t.count && i < scope->parent->names.count; i++) {
        progsg__meaning value = scope->parent->names.items[i];
        value.name = t.parameters[i].name ? t.parameters[i].name->word : NULL;
        progsg__template_append(p, &renamed->names, value);
    }
    progsg__lexeme *next = progsg__parse_angles(p, member->header);
    member->header = next < member->begin ? next + 1 : NULL;
    return renamed;
}

#endif
