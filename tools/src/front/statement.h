/* The grammar of statements, and functions' bodies.
 *
 * Statements are appended to the current block, so braces leave no trace. Neither do statements
 * that only print or have no effect, nor a macro's `do { ... } while (0)`. */
#ifndef PROGSG__STATEMENT_H
#define PROGSG__STATEMENT_H

#include "pragmas.h"

/* A label that a goto names. */
typedef struct progsg__label {
    int32_t context, is_defined;
    struct progsg__label *earlier; /* of the same name, in another function */
} progsg__label;

static void progsg__parse_statement(progsg__parser *p);

static progsg__label *progsg__parse_find_label(const progsg__parser *p,
                                               const progsg__lexeme *name) {
    progsg__label *label = name->word->label;
    while (label && label->context > p->now.id) label = label->earlier;
    return label && label->context == p->now.id ? label : NULL;
}

/* The lexeme after the statement that begins at `at`, which is not parsed. */
static progsg__lexeme *progsg__parse_past_statement(progsg__parser *p, progsg__lexeme *at) {
    while (progsg__lex_is_name(at) && progsg__lex_is(at + 1, ":")) at += 2;
    int kind = progsg__lex_among(at, "if do for while switch");
    if (progsg__lex_is(at, "{")) return progsg__parse_after(p, at);
    if (kind) {
        progsg__parse_enter(p);
        at += 1 + progsg__lex_is(at + 1, "constexpr");
        at = progsg__parse_past_statement(p, progsg__lex_is(at, "(") ? progsg__parse_after(p, at)
                                                                     : at);
        if (kind == 1 && progsg__lex_is(at, "else")) at = progsg__parse_past_statement(p, at + 1);
        p->depth--;
        if (kind != 2) return at;
    }
    at = progsg__parse_until(p, at, ";");
    return at + progsg__lex_is(at, ";");
}

/* An instance leaves out the code that its arguments rule out, where a recursive template ends. */
static int progsg__parse_prunes(const progsg__parser *p) {
    return progsg__names_instance(p) && !p->now.switch_type && !p->now.routine->has_goto;
}

/* "{" {statement} "}" */
static void progsg__parse_compound(progsg__parser *p) {
    int32_t position = progsg__parse_index(p, p->now.at++);
    progsg__names_open(p);
    while (!progsg__parse_at(p, "}")) {
        progsg__parse_statement(p);
        if (p->now.tail != p->now.after_return || !progsg__parse_prunes(p)) continue;
        p->now.at = progsg__parse_until(p, p->now.at, "}");
        progsg__parse_skip_pragmas(p);
        if (!progsg__parse_at(p, "}")) progsg__parse_expected(p, "'}'");
    }
    progsg__pragmas_take(p);
    progsg__pragmas_release(p, &p->now.function_pragmas, position);
    progsg__names_close(p);
    p->now.at++;
}

/* One statement, as a block of its own. switch_type is that of the switch whose body it is. */
static const progsg__stmt *progsg__parse_block(progsg__parser *p, const progsg__type *switch_type) {
    progsg__stmt *block = progsg__build_statement(p, PROGSG__STMT_BLOCK, &p->now.at->place);
    const progsg__stmt **tail = p->now.tail;
    const progsg__type *outer_type = p->now.switch_type;
    int32_t first_waiting = p->now.first_waiting;
    p->now.tail = &block->body;
    p->now.switch_type = switch_type;
    p->now.first_waiting = p->waiting_count;
    progsg__names_open(p);
    progsg__parse_statement(p);
    progsg__names_close(p);
    progsg__pragmas_release(p, &p->now.function_pragmas, -1);
    p->now.tail = tail;
    p->now.switch_type = outer_type;
    p->now.first_waiting = first_waiting;
    return block;
}

/* Whether a declaration begins at the cursor, and not `float(x)` or `T{x}`. */
static int progsg__parse_at_declaration(progsg__parser *p) {
    if (!progsg__parse_at_type(p)) return 0;
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    return !use.name || !progsg__lex_is(use.name + 1, "{");
}

/* A declaration, or [expression] ";" */
static void progsg__parse_simple(progsg__parser *p, int has_room) {
    progsg__name_use use = progsg__lookup(p, p->now.at, 0);
    if (progsg__parse_at_declaration(p)) {
        progsg__parse_declaration(p, has_room);
        return;
    }
    if (progsg__lookup_is_free(&use) && progsg__system_prints(use.name) &&
        !progsg__lex_is(use.name + 1, "(")) {
        p->now.at = progsg__parse_until(p, p->now.at, ";");
    } else if (!progsg__parse_at(p, ";")) {
        const progsg__expr *expr = progsg__parse_expression(p);
        while (expr->kind == PROGSG__EXPR_CAST) expr = expr->a;
        if (progsg__build_has_effect(expr))
            progsg__build_emit(p, progsg__build_statement(p, PROGSG__STMT_EXPR, &expr->place))
                ->expr = expr;
    }
    progsg__parse_expect(p, ";");
}

/* GCC's "({" {statement} [expression ";"] "})", from its brace. The statements go before the
 * one that it stands in. */
static const progsg__expr *progsg__parse_statements(progsg__parser *p) {
    const progsg__place *place = &p->now.at->place;
    if (!p->now.tail || p->now.in_pragma || !p->now.routine)
        progsg__parse_refuse(p, place, "a statement expression here", "make it a function");
    const progsg__lexeme *close = progsg__parse_after(p, p->now.at++) - 1;
    const progsg__expr *value = progsg__build_int(p, 0, place), *held = p->now.held;
    p->now.held = NULL;
    progsg__names_open(p);
    while (p->now.at < close) {
        if (progsg__parse_until(p, p->now.at, "; {") + 1 == close &&
            p->now.at->word->role != PROGSG__WORD_KEYWORD && !progsg__parse_at(p, ";") &&
            !progsg__parse_at_declaration(p)) {
            value = progsg__parse_expression(p);
            progsg__parse_expect(p, ";");
        } else {
            progsg__parse_statement(p);
        }
    }
    progsg__names_close(p);
    p->now.held = held;
    progsg__parse_expect(p, "}");
    return value;
}

/* "using" name "=" type-name ";" | "using" ["namespace"] name ";" */
static void progsg__parse_using(progsg__parser *p) {
    progsg__lexeme *first = ++p->now.at;
    if (progsg__lex_is(first + 1, "=")) {
        p->now.at += 2;
        progsg__declared declared = progsg__parse_abstract(p);
        progsg__names_bind(p, first->word, progsg__declare_meaning(p, &declared));
    } else {
        p->now.at = progsg__scan_open_namespace(p, first);
    }
    progsg__parse_expect(p, ";");
}

/* ---- Loops ---- */

/* A part of a loop's header that runs at each trip, and so can declare no temporary. */
static const progsg__expr *progsg__parse_repeated(progsg__parser *p, const char *end) {
    const progsg__stmt **tail = p->now.tail;
    p->now.tail = NULL;
    const progsg__expr *expr = progsg__parse_at(p, end) ? NULL : progsg__parse_expression(p);
    p->now.tail = tail;
    progsg__parse_expect(p, end);
    return expr;
}

/* Declares the variable of a condition such as `int n = next()`, and leaves the cursor at its
 * name, so that what remains is an assignment. */
static void progsg__parse_condition_variable(progsg__parser *p) {
    progsg__lexeme *equals = progsg__parse_until(p, p->now.at, "=");
    if (!progsg__lex_is(equals, "=") || !progsg__parse_at_declaration(p)) return;
    progsg__declared declared = progsg__parse_specifiers(p);
    progsg__declare_named(p, &declared);
    progsg__parse_expect(p, "=");
    if (declared.is_reference)
        progsg__parse_refuse(p, &declared.name->place, "a reference declared in a condition",
                             "declare it before");
    if (!declared.type) declared.type = progsg__parse_unevaluated(p, progsg__parse_assignment);
    declared.is_const = 0;
    const progsg__meaning *meaning = progsg__declare_variable(p, &declared, PROGSG__STORAGE_LOCAL);
    progsg__build_declare(p, progsg__names_bind(p, declared.name->word, meaning)->variable);
    p->now.at = declared.name;
}

static void progsg__parse_while_header(progsg__parser *p, progsg__stmt *loop) {
    progsg__parse_expect(p, "(");
    if (progsg__parse_at(p, ")")) progsg__parse_expected(p, "a condition");
    progsg__parse_condition_variable(p);
    loop->expr = progsg__build_truth(p, progsg__parse_repeated(p, ")"));
}

/* specifiers declarator ":" expression ")", as a loop with a counter. Returns the declaration of
 * the element, with which the body must begin. */
static progsg__stmt *progsg__parse_range_header(progsg__parser *p, progsg__stmt *loop) {
    progsg__declared declared = progsg__parse_specifiers(p);
    progsg__declare_named(p, &declared);
    const progsg__place *place = &progsg__parse_expect(p, ":")->place;
    const progsg__expr *range =
        progsg__parse_at(p, "{") ? NULL : progsg__classes_items(p, progsg__parse_expression(p));
    if (!range || !range->type->length || progsg__build_has_effect(range))
        progsg__parse_refuse(p, place, "a loop over anything but an array of constant size",
                             "write it with a counter");
    progsg__parse_expect(p, ")");

    const progsg__expr *index = progsg__build_counter(p, loop, progsg__parse_keep(p, declared.name),
                                                      range->type->length, place);
    const progsg__expr *element = progsg__build_element(p, range, index);
    if (!declared.type)
        declared.type = (declared.is_reference ? element : progsg__build_decay(p, element))->type;
    progsg__declare_simplify(&declared);
    const progsg__meaning *meaning = progsg__declare_variable(p, &declared, PROGSG__STORAGE_LOCAL);
    meaning->variable->init = declared.is_reference
                                  ? progsg__build_reference(p, element, declared.type, 0)
                                  : progsg__build_convert(p, element, declared.type);
    progsg__stmt *first = progsg__build_statement(p, PROGSG__STMT_DECLARE, place);
    first->variable = progsg__names_bind(p, declared.name->word, meaning)->variable;
    return first;
}

/* simple [expression] ";" [expression] ")" */
static void progsg__parse_for_header(progsg__parser *p, progsg__stmt *loop) {
    progsg__stmt *init = progsg__build_statement(p, PROGSG__STMT_BLOCK, &p->now.at->place);
    const progsg__stmt **tail = p->now.tail;
    p->now.tail = &init->body;
    progsg__parse_simple(p, 0);
    p->now.tail = tail;
    loop->init = init->body ? init : NULL;
    loop->expr = progsg__parse_repeated(p, ";");
    if (loop->expr) loop->expr = progsg__build_truth(p, loop->expr);
    loop->step = progsg__parse_repeated(p, ")");
}

/* Each argument is the first lexeme of a part of the loop, or of what follows it. */
static progsg__span progsg__parse_span(const progsg__lexeme *first, const progsg__lexeme *body,
                                       const progsg__lexeme *after_body,
                                       const progsg__lexeme *after) {
    const progsg__file *file = first->place.file;
    progsg__span span = {0,
                         first->place.offset,
                         body[-1].end,
                         body->place.offset,
                         after_body[-1].end,
                         progsg__lex_is(body, "{"),
                         after[-1].end};
    span.editable = progsg__parse_is_gap(first) && progsg__parse_is_gap(body) &&
                    progsg__parse_is_gap(after_body) && progsg__parse_is_gap(after) &&
                    body[-1].place.file == file && body->place.file == file &&
                    after_body[-1].place.file == file && after[-1].place.file == file &&
                    (!span.braced || file->text[span.body_begin] == '{');
    return span;
}

/* first is its first label, or else its keyword. */
static void progsg__parse_loop(progsg__parser *p, progsg__stmt_kind kind,
                               const progsg__lexeme *first) {
    const progsg__lexeme *keyword = p->now.at++;
    progsg__stmt *loop = progsg__build_statement(p, kind, &keyword->place);
    const progsg__pragma **outer = p->now.loop_pragmas;
    loop->loop_id = progsg__parse_index(p, keyword);
    if (first != keyword) loop->label = progsg__parse_keep(p, keyword - 2);
    p->now.loop_pragmas = &loop->pragmas;
    progsg__pragmas_release(p, &p->now.loop_pragmas, -1);
    progsg__names_open(p);
    progsg__stmt *element = NULL;
    if (kind == PROGSG__STMT_FOR) {
        progsg__parse_expect(p, "(");
        if (progsg__lex_is(progsg__parse_until(p, p->now.at, "; ? :"), ":"))
            element = progsg__parse_range_header(p, loop);
        else
            progsg__parse_for_header(p, loop);
    }
    if (kind == PROGSG__STMT_WHILE) progsg__parse_while_header(p, loop);
    const progsg__lexeme *body = p->now.at;
    p->now.can_break++;
    loop->body = progsg__parse_block(p, NULL);
    if (element) {
        element->next = loop->body->body;
        ((progsg__stmt *)loop->body)->body = element;
    }
    p->now.can_break--;
    const progsg__lexeme *after_body = p->now.at;
    if (kind == PROGSG__STMT_DO) {
        progsg__parse_expect(p, "while");
        progsg__parse_while_header(p, loop);
        progsg__parse_expect(p, ";");
    }
    progsg__names_close(p);
    p->now.loop_pragmas = outer;
    loop->span = progsg__parse_span(first, body, after_body, p->now.at);
    progsg__build_emit(p, loop);
}

/* Reads `do { ... } while (0);` as its statements, unless they jump. */
static int progsg__parse_once(progsg__parser *p) {
    if (!progsg__lex_is(p->now.at + 1, "{")) return 0;
    progsg__lexeme *end = progsg__parse_after(p, p->now.at + 1);
    if (!progsg__lex_is(end, "while") || !progsg__lex_is(end + 1, "(") ||
        !progsg__lex_among(end + 2, "0 false") || !progsg__lex_is(end + 3, ")"))
        return 0;
    for (const progsg__lexeme *at = p->now.at; at < end; at++)
        if (progsg__lex_among(at, "break continue")) return 0;
    p->now.at++;
    progsg__parse_compound(p);
    p->now.at = end + 4;
    progsg__parse_expect(p, ";");
    return 1;
}

/* ---- Branches and jumps ---- */

/* "(" [simple] condition ")". Opens a scope, for the caller to close. */
static const progsg__expr *progsg__parse_selector(progsg__parser *p) {
    progsg__parse_expect(p, "(");
    progsg__names_open(p);
    if (p->cpp->is_cplusplus && progsg__lex_is(progsg__parse_until(p, p->now.at, ";"), ";") &&
        progsg__parse_at_declaration(p))
        progsg__parse_simple(p, 0);
    progsg__parse_condition_variable(p);
    const progsg__expr *expr = progsg__parse_expression(p);
    progsg__parse_expect(p, ")");
    return expr;
}

/* An arm of an `if` whose condition is known: its statements, or nothing. */
static void progsg__parse_known_arm(progsg__parser *p, int is_taken) {
    if (is_taken) {
        progsg__parse_statement(p);
        return;
    }
    p->now.at = progsg__parse_past_statement(p, p->now.at);
    progsg__parse_skip_pragmas(p);
}

/* "if" selector statement ["else" statement] */
static void progsg__parse_if(progsg__parser *p) {
    progsg__stmt *stmt = progsg__build_statement(p, PROGSG__STMT_IF, &p->now.at++->place);
    progsg__parse_accept(p, "constexpr");
    stmt->expr = progsg__build_truth(p, progsg__parse_selector(p));
    if (stmt->expr->kind == PROGSG__EXPR_INT && progsg__parse_prunes(p)) {
        progsg__parse_known_arm(p, stmt->expr->integer != 0);
        if (progsg__parse_accept(p, "else")) progsg__parse_known_arm(p, !stmt->expr->integer);
    } else {
        stmt->body = progsg__parse_block(p, NULL);
        if (progsg__parse_accept(p, "else")) stmt->otherwise = progsg__parse_block(p, NULL);
        progsg__build_emit(p, stmt);
    }
    progsg__names_close(p);
}

static void progsg__parse_switch(progsg__parser *p) {
    progsg__stmt *stmt = progsg__build_statement(p, PROGSG__STMT_SWITCH, &p->now.at++->place);
    stmt->expr = progsg__build_index(p, progsg__parse_selector(p));
    p->now.can_break++;
    stmt->body = progsg__parse_block(p, stmt->expr->type);
    p->now.can_break--;
    progsg__names_close(p);
    progsg__build_emit(p, stmt);
}

/* ("case" constant | "default") ":" */
static void progsg__parse_case(progsg__parser *p) {
    const progsg__lexeme *keyword = p->now.at++;
    progsg__stmt *stmt = progsg__build_statement(p, PROGSG__STMT_CASE, &keyword->place);
    if (!p->now.switch_type)
        progsg__parse_refuse(p, &keyword->place, "a case that is not directly in a switch",
                             "move it there");
    if (progsg__lex_is(keyword, "case")) {
        stmt->expr = progsg__build_convert(p, progsg__parse_conditional(p), p->now.switch_type);
        progsg__build_constant(p, stmt->expr);
    }
    progsg__parse_expect(p, ":");
    progsg__build_emit(p, stmt);
}

static const progsg__expr *progsg__parse_result(progsg__parser *p) {
    progsg__function *function = &p->now.routine->function;
    if (progsg__parse_at(p, ";")) return NULL;
    if (function->result && progsg__parse_at(p, "{"))
        return progsg__parse_object(p, function->result);
    const progsg__expr *value = progsg__parse_expression(p);
    if (p->now.routine->returns_reference)
        return progsg__build_reference(p, value, function->result->element, 0);
    if (!function->result) function->result = progsg__build_decay(p, value)->type;
    if (function->result != p->void_type) return progsg__build_convert(p, value, function->result);
    progsg__build_emit(p, progsg__build_statement(p, PROGSG__STMT_EXPR, &value->place))->expr =
        value;
    return NULL;
}

static void progsg__parse_jump(progsg__parser *p, progsg__stmt_kind kind) {
    progsg__stmt *stmt = progsg__build_statement(p, kind, &p->now.at++->place);
    if (kind == PROGSG__STMT_RETURN)
        stmt->expr = progsg__parse_result(p);
    else if (kind == PROGSG__STMT_GOTO)
        stmt->label = progsg__parse_keep(p, progsg__parse_identifier(p));
    else if (kind == PROGSG__STMT_BREAK ? !p->now.can_break : !p->now.loop_pragmas)
        progsg__parse_fail(p, &stmt->place, "this jump is not inside a loop");
    progsg__parse_expect(p, ";");
    progsg__build_emit(p, stmt);
    if (kind == PROGSG__STMT_RETURN) p->now.after_return = p->now.tail;
}

/* Reads labels and cases with the pragmas among them. Returns the first label after any case. */
static const progsg__lexeme *progsg__parse_labels(progsg__parser *p) {
    for (const progsg__lexeme *first = p->now.at;;) {
        const progsg__lexeme *name = p->now.at;
        progsg__pragmas_take(p);
        if (progsg__lex_among(name, "case default")) {
            progsg__parse_case(p);
            first = p->now.at;
            continue;
        }
        if (!progsg__lex_is_name(name) || !progsg__lex_is(name + 1, ":")) return first;
        progsg__label *label = progsg__parse_find_label(p, name);
        p->now.at += 2;
        if (!label) continue;
        if (label->is_defined++) progsg__parse_fail(p, &name->place, "this label is defined twice");
        progsg__build_emit(p, progsg__build_statement(p, PROGSG__STMT_LABEL, &name->place))->label =
            progsg__parse_keep(p, name);
    }
}

/* GCC's attributes before a declaration are left to its specifiers. */
static void progsg__parse_statement_attributes(progsg__parser *p) {
    const progsg__lexeme *after = progsg__parse_past_attributes(p, p->now.at);
    if (after == p->now.at) return;
    if (progsg__parse_at(p, "[") || progsg__lex_among(after, "for while do { ;") ||
        progsg__lex_is(after + 1, ":"))
        progsg__attributes_apply(p, NULL);
}

static void progsg__parse_statement(progsg__parser *p) {
    const progsg__lexeme *start = p->now.at;
    progsg__parse_statement_attributes(p);
    const progsg__lexeme *first = progsg__parse_labels(p);
    progsg__parse_statement_attributes(p);
    const progsg__lexeme *at = p->now.at;
    int loop = progsg__lex_among(at, "for while do"),
        jump = progsg__lex_among(at, "break continue return goto");
    progsg__parse_enter(p);
    if (progsg__lex_is(at, "{"))
        progsg__parse_compound(p);
    else if (progsg__lex_is(at, "if"))
        progsg__parse_if(p);
    else if (progsg__lex_is(at, "switch"))
        progsg__parse_switch(p);
    else if (jump)
        progsg__parse_jump(p, (progsg__stmt_kind)(PROGSG__STMT_BREAK + jump - 1));
    else if (progsg__lookup_at_keyword(p, "using") && progsg__lex_is_name(at + 1))
        progsg__parse_using(p);
    else if (loop) {
        if (loop < 3 || !progsg__parse_once(p))
            progsg__parse_loop(p, (progsg__stmt_kind)(PROGSG__STMT_FOR + loop - 1), first);
    } else if (at == start || !progsg__lex_is(at, "}"))
        progsg__parse_simple(p, 1);
    p->depth--;
}

/* Notes the labels that gotos name or, when is_done, checks that each was defined. */
static void progsg__parse_gotos(progsg__parser *p, const progsg__entity *function, int is_done) {
    for (const progsg__lexeme *at = function->body; at < function->end; at++) {
        if (!progsg__lex_is(at, "goto")) continue;
        const progsg__lexeme *name = at + 1;
        p->now.routine->has_goto = 1;
        progsg__label *label = progsg__parse_find_label(p, name);
        if (is_done && !label->is_defined)
            progsg__fail(p->job, PROGSG_BAD_SOURCE, &name->place,
                         "there is no label '%s' in this function", name->word->text);
        if (label) continue;
        label = PROGSG__TEMP(p->job, progsg__label, 1);
        label->context = p->now.id;
        label->earlier = name->word->label;
        name->word->label = label;
    }
}

/* The fields' values, and then the statements. A shell has the pragmas alone. */
static const progsg__stmt *progsg__parse_constructor(progsg__parser *p,
                                                     const progsg__entity *entity) {
    progsg__stmt *block = progsg__build_statement(p, PROGSG__STMT_BLOCK, &entity->body->place);
    p->now.tail = &block->body;
    if (entity->is_shell) {
        p->now.at = entity->end;
        progsg__pragmas_take(p);
        return block;
    }
    progsg__objects_prologue(p, entity);
    p->now.at = entity->body;
    progsg__parse_statement(p);
    return block;
}

static void progsg__parse_body(progsg__parser *p, progsg__routine *routine) {
    const progsg__entity *entity = routine->entity;
    progsg__function *function = &routine->function;
    if (function->body) return;
    const progsg__parse_context *outer = progsg__declare_open(p, entity, entity->body);
    routine->is_begun = 1;
    p->now.routine = routine;
    p->now.function_pragmas = &function->pragmas;
    for (int32_t i = 0; i < function->parameter_count; i++) {
        const progsg__meaning *formal = &routine->formals[i].binding;
        if (formal->name) progsg__names_bind(p, formal->name, formal);
    }
    p->now.self = entity->self;
    if (progsg__declare_has_this(entity))
        p->now.self = progsg__build_deref(
            p, progsg__build_use(p, function->parameters[0], &function->place), &function->place);
    if (function->is_generic) progsg__parse_spend(p, entity->body, entity->end);
    progsg__parse_gotos(p, entity, 0);
    progsg__pragmas_take_outer(p, entity);
    function->body = progsg__declare_is_constructor(entity) ? progsg__parse_constructor(p, entity)
                                                            : progsg__parse_block(p, NULL);
    if (!entity->is_shell) progsg__parse_gotos(p, entity, 1);
    if (!function->result) function->result = p->void_type;
    progsg__context_close(p, outer);
}

#endif
