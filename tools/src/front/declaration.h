/* Declarations: of variables and typedefs, in a block or at file level, and functions' signatures.
 *
 * A const number with a constant initialiser is bound to its value and declares nothing, so it
 * gives the same tree as a macro. A const reference to a number is that number. */
#ifndef PROGSG__DECLARATION_H
#define PROGSG__DECLARATION_H

#include "initialiser.h"
#include "templates.h"

/* Whether the `(` at the cursor opens parameters, and not an initialiser. */
static int progsg__declare_at_parameters(progsg__parser *p) {
    if (!progsg__parse_at(p, "(")) return 0;
    progsg__lexeme *first = p->now.at + 1;
    if (progsg__lex_among(first, ") ...")) return 1;
    if (progsg__lex_is_name(first) && progsg__lex_is_name(first + 1)) return 1;
    return progsg__parse_type_follows(p) && !progsg__lex_among(first + 1, "( {");
}

static void progsg__declare_simplify(progsg__declared *declared) {
    if (declared->is_const && declared->type && progsg__type_is_number(declared->type))
        declared->is_reference = 0;
}

static progsg__meaning *progsg__declare_meaning(progsg__parser *p,
                                                const progsg__declared *declared) {
    progsg__meaning *meaning = progsg__names_meaning(p, declared->type);
    meaning->is_const = declared->is_const;
    meaning->is_reference = declared->is_reference;
    return meaning;
}

static progsg__meaning *progsg__declare_variable(progsg__parser *p,
                                                 const progsg__declared *declared,
                                                 progsg__storage storage) {
    progsg__meaning *meaning = progsg__declare_meaning(p, declared);
    const progsg__type *type = declared->type;
    meaning->variable = progsg__build_variable(
        p, progsg__parse_keep(p, declared->name),
        declared->is_reference ? progsg__type_pointer(p, type) : type, storage,
        declared->name ? &declared->name->place : &p->now.at->place);
    meaning->variable->is_const = declared->is_const && !declared->is_reference;
    if (declared->name && progsg__names_instance(p) && !p->now.in_pragma)
        meaning->variable->origin = progsg__parse_index(p, declared->name);
    return meaning;
}

/* "=" initialiser | "{" ... "}" | "(" assignment ")". Returns NULL if there is none. */
static const progsg__expr *progsg__declare_initialiser(progsg__parser *p,
                                                       progsg__declared *declared) {
    const progsg__type *type = declared->type;
    const progsg__type *element = type;
    while (element && element->kind == PROGSG__TYPE_ARRAY) element = element->element;
    if (element && element->kind == PROGSG__TYPE_STREAM && !declared->is_reference) {
        if (progsg__lex_among(p->now.at, "= ( {"))
            p->now.at = progsg__parse_until(p, p->now.at, ", ;");
        return NULL; /* that was its name in simulation */
    }
    const char *close = progsg__parse_accept(p, "(") ? ")" : NULL;
    if (!close && !progsg__parse_accept(p, "=") && !progsg__parse_at(p, "{")) return NULL;
    const progsg__expr *init;
    if (type && close && !declared->is_reference && !progsg__parse_at(p, "{") &&
        type->kind != PROGSG__TYPE_ARRAY) {
        init = progsg__parse_assignment(p);
        init = progsg__parse_accept(p, ",")
                   ? progsg__classes_construct(p, type, init, progsg__parse_assignment(p))
                   : progsg__build_convert(p, init, type);
    } else if (type && !declared->is_reference) {
        init = progsg__parse_value(p, type);
    } else {
        if (!close && progsg__parse_accept(p, "{")) close = "}";
        init = progsg__parse_assignment(p);
        if (!declared->is_reference) init = progsg__build_value(p, init);
        if (!type) declared->type = init->type;
        progsg__declare_simplify(declared);
        init = declared->is_reference
                   ? progsg__build_reference(p, init, declared->type, declared->is_const)
                   : progsg__build_convert(p, init, declared->type);
    }
    if (close) progsg__parse_expect(p, close);
    if (init->kind == PROGSG__EXPR_LIST) declared->type = init->type;
    return init;
}

/* The arguments of an object's constructor, if they follow; otherwise NULL. */
static const progsg__expr *progsg__declare_construction(progsg__parser *p,
                                                        const progsg__declared *declared) {
    if (!declared->type || declared->is_reference || !progsg__type_has_constructor(declared->type))
        return NULL;
    p->now.at += progsg__parse_at(p, "=") && progsg__lex_is(p->now.at + 1, "{");
    return progsg__lex_among(p->now.at, "( {") ? progsg__parse_arguments(p) : NULL;
}

/* Reads the initialiser of a variable, which a block's can already name, as in `sizeof *x`. */
static progsg__meaning *progsg__declare_object(progsg__parser *p, progsg__declared *declared,
                                               progsg__storage storage) {
    progsg__declare_simplify(declared);
    progsg__meaning *meaning = NULL;
    if (declared->type) {
        meaning = progsg__declare_variable(p, declared, storage);
        meaning = progsg__names_bind(p, declared->name->word, meaning);
    }
    const progsg__expr *init = progsg__declare_initialiser(p, declared);
    if (!init && (!declared->type || declared->is_reference))
        progsg__parse_expected(p, "an initialiser");
    if (!meaning)
        meaning = progsg__names_bind(p, declared->name->word,
                                     progsg__declare_variable(p, declared, storage));
    progsg__variable *variable = meaning->variable;
    if (!declared->is_reference)
        variable->type = variable->declared = meaning->type = declared->type;
    if (!progsg__type_is_complete(variable->type) &&
        !(declared->is_extern && variable->type->kind == PROGSG__TYPE_ARRAY))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &variable->place, "the size of '%s' is not known",
                     variable->name);
    variable->init = init;
    if (init && progsg__fold_is_literal(init) && variable->is_const) {
        meaning->constant = init;
        meaning->variable = NULL;
    }
    return meaning;
}

static void progsg__declare_named(progsg__parser *p, progsg__declared *declared) {
    progsg__parse_declarator(p, declared);
    if (!declared->name) progsg__parse_expected(p, "a name");
    if (declared->is_typedef && progsg__parse_at(p, "("))
        progsg__parse_refuse_function_pointer(p, &declared->name->place);
    if (declared->is_typedef && !declared->type)
        progsg__parse_expected(p, "a type in place of 'auto'");
}

/* ---- In a block ---- */

/* Whether the object being declared holds a table, which the compiler fills and not the hardware.
 * A short array is left to the analysis, since it may hold sizes. */
static int progsg__declare_is_table(progsg__parser *p, const progsg__declared *declared) {
    const progsg__type *type = declared->type;
    if (!declared->is_constexpr) return 0;
    if (!type && progsg__parse_at(p, "=")) {
        progsg__lexeme *equals = p->now.at++;
        type = progsg__parse_unevaluated(p, progsg__parse_assignment);
        p->now.at = equals;
    }
    for (int32_t i = 0; type && i < type->field_count; i++)
        if (type->fields[i].type->length > 8) return 1;
    return 0;
}

/* Returns the variable, if this declares one. */
static progsg__variable *progsg__declare_local(progsg__parser *p, progsg__declared declared) {
    progsg__declare_named(p, &declared);
    progsg__lex_entry *name = declared.name->word;
    if (declared.is_typedef) {
        progsg__names_bind(p, name, progsg__declare_meaning(p, &declared));
        return NULL;
    }
    if (progsg__declare_at_parameters(p)) {
        p->now.at = progsg__parse_past_attributes(p, progsg__parse_after(p, p->now.at));
        return NULL;
    }
    progsg__name_use outer = progsg__lookup_begin(declared.name);
    if (declared.is_extern) progsg__lookup_at_file(p, &outer, 0);
    if (outer.entity) {
        const progsg__meaning *meaning = progsg__lookup_meaning(p, &outer);
        if (meaning) progsg__names_bind(p, name, meaning);
        return NULL;
    }
    if (progsg__names_is_innermost(p, name->binding) && name->binding->variable)
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &declared.name->place,
                     "'%s' is declared twice in this block", name->text);
    int is_static =
        declared.is_static || declared.is_extern || progsg__declare_is_table(p, &declared);
    const progsg__expr *arguments = progsg__declare_construction(p, &declared);
    progsg__variable *variable =
        progsg__declare_object(p, &declared,
                               is_static ? PROGSG__STORAGE_STATIC : PROGSG__STORAGE_LOCAL)
            ->variable;
    if (variable) progsg__build_declare(p, variable);
    if (variable && !variable->init && !is_static && progsg__type_is_built(variable->type))
        progsg__objects_construct(p, progsg__build_use(p, variable, &variable->place), arguments);
    return variable;
}

/* declaration: specifiers [declarator [initialiser] {"," ...}] ";"
 * has_room says whether a pragma could follow it. */
static void progsg__parse_declaration(progsg__parser *p, int has_room) {
    progsg__declared specifiers = progsg__parse_specifiers(p);
    if (progsg__parse_accept(p, ";")) return;
    const progsg__lexeme *end = progsg__parse_until(p, p->now.at, ";");
    do {
        progsg__variable *variable = progsg__declare_local(p, specifiers);
        if (variable && has_room) variable->after = progsg__parse_place_after(end);
    } while (progsg__parse_accept(p, ","));
    progsg__parse_expect(p, ";");
}

/* ---- At file level ---- */

static const progsg__parse_context *
progsg__declare_open(progsg__parser *p, const progsg__entity *entity, progsg__lexeme *at) {
    if (!entity->owner || entity->kind == PROGSG__ENTITY_ENUMERATOR)
        return progsg__context_open(p, at, entity->space);
    return progsg__context_open(p, at, progsg__names_scope(p, entity->owner, entity->space));
}

/* Whether a pragma at the start of the top function can name a global. */
static int progsg__declare_is_seen_by_top(const progsg__parser *p, const progsg__entity *entity) {
    if (entity->name > p->top->body || (entity->space && entity->space != p->top->space)) return 0;
    for (const progsg__lexeme *at = p->top->name; at < p->top->body; at++)
        if (at->word == entity->name->word) return 0;
    return 1;
}

/* Returns NULL for a prototype. */
static progsg__meaning *progsg__declare_global(progsg__parser *p, const progsg__entity *entity) {
    progsg__declared declared = progsg__parse_specifiers(p);
    if (entity->declarator) p->now.at = entity->declarator;
    progsg__declare_named(p, &declared);
    if (declared.name != entity->name) progsg__parse_expected(p, "';'");
    if (progsg__parse_at(p, "<")) p->now.at = progsg__parse_angles(p, p->now.at);
    if (declared.is_typedef) return progsg__declare_meaning(p, &declared);
    if (progsg__declare_at_parameters(p)) return NULL;
    progsg__declare_construction(p, &declared);
    progsg__meaning *meaning = progsg__declare_object(p, &declared, PROGSG__STORAGE_STATIC);
    if (!progsg__lex_among(p->now.at, ", ;")) progsg__parse_expected(p, "';'");
    if (meaning->variable && progsg__declare_is_seen_by_top(p, entity))
        meaning->variable->after = progsg__parse_place_after(p->top->body);
    return meaning;
}

static progsg__meaning *progsg__parse_entity(progsg__parser *p, progsg__entity *entity) {
    const progsg__parse_context *outer = progsg__declare_open(p, entity, entity->begin);
    progsg__meaning *meaning;
    if (entity->kind == PROGSG__ENTITY_ALIAS) {
        progsg__declared declared = progsg__parse_abstract(p);
        meaning = progsg__declare_meaning(p, &declared);
    } else if (entity->kind >= PROGSG__ENTITY_TAG) {
        meaning = progsg__names_meaning(p, progsg__parse_tagged(p));
        if (entity->kind == PROGSG__ENTITY_ENUMERATOR) meaning = entity->binding;
    } else {
        meaning = progsg__declare_global(p, entity);
    }
    progsg__context_close(p, outer);
    return meaning;
}

/* ---- Signatures ---- */

static progsg__meaning *progsg__declare_parameter(progsg__parser *p, progsg__declared declared) {
    const progsg__place *place = declared.name ? &declared.name->place : &p->now.at->place;
    if (progsg__parse_at(p, "(")) {
        if (p->cpp->missing_count) progsg__parse_expected(p, "',' or ')'");
        progsg__parse_refuse_function_pointer(p, place);
    }
    if (!declared.type) progsg__parse_refuse(p, place, "an 'auto' parameter", "write its type");
    progsg__declare_simplify(&declared);
    progsg__meaning *meaning = progsg__declare_variable(p, &declared, PROGSG__STORAGE_PARAMETER);
    progsg__variable *variable = meaning->variable;
    if (variable->type->kind == PROGSG__TYPE_ARRAY) {
        variable->type = meaning->type = progsg__type_pointer(p, variable->type->element);
        variable->is_const = 0;
    }
    if (!variable->type->size)
        progsg__parse_fail(p, place, "the size of this parameter is not known");
    return declared.name ? progsg__names_bind(p, declared.name->word, meaning) : meaning;
}

static progsg__formal *progsg__declare_add_formal(progsg__parser *p, progsg__routine *routine,
                                                  const progsg__meaning *meaning) {
    progsg__parse_count(p, routine->function.parameter_count,
                        "this function has too many parameters");
    progsg__formal *formal = PROGSG__APPEND(p->job, &p->job->scratch, progsg__formal,
                                            routine->formals, routine->function.parameter_count);
    formal->binding = *meaning;
    return formal;
}

/* parameter {"," parameter} */
static void progsg__declare_parameters(progsg__parser *p, progsg__routine *routine) {
    do {
        if (progsg__parse_at(p, "..."))
            progsg__parse_refuse(p, &p->now.at->place, "a variable number of arguments",
                                 "name each parameter");
        progsg__declared declared = progsg__parse_specifiers(p);
        progsg__parse_declarator(p, &declared);
        if (declared.type == p->void_type && !declared.name && progsg__parse_at(p, ")")) return;
        progsg__formal *formal =
            progsg__declare_add_formal(p, routine, progsg__declare_parameter(p, declared));
        if (!progsg__parse_accept(p, "=")) continue;
        formal->fallback = p->now.at;
        p->now.at = progsg__parse_until(p, p->now.at, ",");
    } while (progsg__parse_accept(p, ","));
}

/* name {"," name} ")" {declaration}, where a name with no declaration is an int. */
static void progsg__declare_old_parameters(progsg__parser *p, progsg__routine *routine) {
    progsg__lexeme *names = p->now.at;
    for (p->now.at = progsg__parse_after(p, names - 1); p->now.at < routine->entity->body;) {
        progsg__declared specifiers = progsg__parse_specifiers(p);
        do {
            progsg__declared declared = specifiers;
            progsg__declare_named(p, &declared);
            progsg__declare_parameter(p, declared);
        } while (progsg__parse_accept(p, ","));
        progsg__parse_expect(p, ";");
    }
    p->now.at = names;
    do {
        progsg__declared plain = {
            progsg__type_int(p), progsg__parse_identifier(p), 0, 0, 0, 0, 0, 0};
        const progsg__meaning *binding = plain.name->word->binding;
        if (!progsg__names_is_innermost(p, binding) || !binding->variable)
            binding = progsg__declare_parameter(p, plain);
        progsg__declare_add_formal(p, routine, binding);
    } while (progsg__parse_accept(p, ","));
}

static int progsg__declare_has_this(const progsg__entity *function) {
    return function->member_of && !function->is_static;
}

static int progsg__declare_is_constructor(const progsg__entity *function) {
    return function->member_of && function->name->word == function->member_of->name;
}

/* `this` is a reference that takes a temporary too. */
static void progsg__declare_this(progsg__parser *p, progsg__routine *routine) {
    progsg__declared self = {routine->entity->member_of->type, NULL, 1, 1, 0, 0, 0, 0};
    progsg__meaning *meaning = progsg__declare_variable(p, &self, PROGSG__STORAGE_PARAMETER);
    meaning->variable->name = "this";
    progsg__declare_add_formal(p, routine, meaning);
}

/* Reads up to a function's parameters. The type of a lambda's result is NULL, as auto's is. */
static progsg__declared progsg__declare_result(progsg__parser *p, const progsg__entity *function) {
    progsg__declared result = {progsg__type_int(p), NULL, 0, 0, 0, 0, 0, 0};
    if (progsg__declare_is_constructor(function)) {
        result.type = p->void_type;
    } else if (progsg__lex_is(function->begin, "[") && function->member_of) {
        result.type = NULL;
    } else if (progsg__lex_is(function->name, "operator type")) {
        p->now.at = function->name + 1;
        result = progsg__parse_abstract(p);
    } else {
        p->now.at += function->member_of && progsg__parse_at(p, "friend");
        if (p->now.at != function->name) result = progsg__parse_specifiers(p);
        progsg__parse_pointers(p, &result);
        if (!function->member_of && function->parameters == function->name + 1) {
            progsg__parse_declarator(p, &result);
            return result;
        }
    }
    if (function->parameters) p->now.at = function->parameters;
    return result;
}

/* Takes default arguments from a prototype with as many parameters. */
static void progsg__declare_defaults(progsg__parser *p, progsg__routine *routine,
                                     progsg__lexeme *open) {
    int32_t count = routine->function.parameter_count;
    for (int takes = 0; takes < 2; takes++) {
        int32_t index = progsg__declare_has_this(routine->entity);
        for (progsg__lexeme *at = open + 1;
             progsg__lex_among(at = progsg__parse_until(p, at, ", = <"), ", = <");) {
            if (progsg__lex_is(at, "=") && takes) routine->formals[index].fallback = at + 1;
            index += progsg__lex_is(at, ",");
            at = progsg__lex_is(at, "<") ? progsg__parse_angles(p, at) : at + 1;
        }
        if (index + 1 != count) return;
    }
}

static void progsg__declare_signature(progsg__parser *p, progsg__routine *routine) {
    const progsg__entity *entity = routine->entity;
    progsg__declared result = progsg__declare_result(p, entity);
    if (p->now.at != entity->parameters) progsg__parse_expected(p, "';'");
    p->now.at++;
    if (progsg__declare_has_this(entity)) progsg__declare_this(p, routine);
    if (entity->is_shell)
        p->now.at = progsg__parse_after(p, entity->parameters) - 1;
    else if (progsg__lex_is(entity->body - 1, ";") ||
             (progsg__lex_is_name(p->now.at) && progsg__lex_among(p->now.at + 1, ", )") &&
              !progsg__parse_at_type(p)))
        progsg__declare_old_parameters(p, routine);
    else if (!progsg__parse_at(p, ")"))
        progsg__declare_parameters(p, routine);
    progsg__parse_expect(p, ")");
    routine->is_const = progsg__parse_accept(p, "const");
    progsg__parse_accept(p, "noexcept");
    routine->is_constexpr = result.is_constexpr;
    if (progsg__parse_accept(p, "->")) result = progsg__parse_abstract(p);
    progsg__declare_simplify(&result);
    routine->returns_reference = result.is_reference && result.type;
    routine->function.result =
        routine->returns_reference ? progsg__type_pointer(p, result.type) : result.type;
}

/* The function that an entity defines, with its signature read but not its body. */
static progsg__routine *progsg__parse_routine(progsg__parser *p, progsg__entity *entity) {
    if (entity->routine) return entity->routine;
    if (entity->header)
        progsg__parse_refuse(p, &entity->name->place, "a top function that is a template",
                             "call it from a plain one");
    const progsg__parse_context *outer = progsg__declare_open(p, entity, entity->begin);
    progsg__routine *routine = PROGSG__KEEP(p->job, progsg__routine, 1);
    progsg__function *function = &routine->function;
    routine->entity = entity;
    progsg__declare_signature(p, routine);
    for (const progsg__entity *other = progsg__lookup_namesakes(entity); other; other = other->next)
        if (other->kind == PROGSG__ENTITY_OBJECT && other->parameters &&
            other->name->word == entity->name->word)
            progsg__declare_defaults(p, routine, other->parameters);
    function->name = progsg__parse_keep(p, entity->name);
    function->is_generic = entity->member_of || progsg__names_instance(p);
    function->place = entity->name->place;
    function->begin = progsg__parse_is_gap(entity->begin) ? entity->begin->place.offset : -1;
    const progsg__place *open = &entity->body->place;
    function->body_begin = open->file->text[open->offset] == '{' ? open->offset : -1;
    function->parameters =
        PROGSG__KEEP(p->job, const progsg__variable *, function->parameter_count);
    for (int32_t i = 0; i < function->parameter_count; i++) {
        function->parameters[i] = routine->formals[i].binding.variable;
        routine->formals[i].binding.variable->after = progsg__parse_place_after(entity->body);
    }
    progsg__context_close(p, outer);
    return entity->routine = routine;
}

#endif
