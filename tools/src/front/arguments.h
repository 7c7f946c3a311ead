/* The values of the top function's integer parameters: from the options, else from its calls.
 *
 * A caller is test code and is not parsed. Its words are searched for names that are written
 * exactly once, unconditionally and with a constant, and then each argument is read alone. A value
 * counts only if every call in the source gives it. */
#ifndef PROGSG__ARGUMENTS_H
#define PROGSG__ARGUMENTS_H

#include "expression.h"
#include "top.h"

/* How often a caller may change a name. */
typedef struct progsg__writes {
    const progsg__entity *caller;
    int32_t count;
} progsg__writes;

typedef struct progsg__argument_search {
    progsg__parser *p;
    const progsg__function *top;
    progsg__argument *arguments;
    int32_t call_count;
    progsg__lexeme *at, *end; /* of the expression being read */
    const progsg__expr *value;
} progsg__argument_search;

static void progsg__arguments_read(progsg__parser *p, void *data) {
    progsg__argument_search *search = (progsg__argument_search *)data;
    p->now.at = search->at;
    const progsg__expr *value = progsg__parse_assignment(p);
    if (p->now.at == search->end && value->kind == PROGSG__EXPR_INT) search->value = value;
}

/* The integer constant that runs from `at` to the next comma or end; NULL if it is none. */
static const progsg__expr *progsg__arguments_constant(progsg__argument_search *search,
                                                      progsg__lexeme *at) {
    search->at = at;
    search->end = progsg__parse_until(search->p, at, ", ;");
    search->value = NULL;
    progsg__parse_attempt(search->p, progsg__arguments_read, search);
    return search->value;
}

/* Hides any global of this name behind a variable of no known value. */
static void progsg__arguments_note_write(progsg__parser *p, const progsg__entity *caller,
                                         const progsg__lexeme *name, int32_t count) {
    progsg__lex_entry *word = name->word;
    if (!word->writes || word->writes->caller != caller) {
        word->writes = PROGSG__TEMP(p->job, progsg__writes, 1);
        word->writes->caller = caller;
        progsg__names_bind(p, word, progsg__names_meaning(p, progsg__type_int(p)));
    }
    word->writes->count += count;
}

/* Whether the function called at `at` has a parameter that is a reference. */
static int progsg__arguments_takes_reference(const progsg__lexeme *at) {
    for (const progsg__entity *entity = at->word->entities; entity; entity = entity->next)
        for (const progsg__lexeme *in = entity->parameters;
             in && in->word->size && !progsg__lex_among(in, "; {"); in++)
            if (progsg__lex_is(in, "&")) return 1;
    return progsg__lex_is(at, "swap");
}

static int progsg__arguments_is_written(const progsg__lexeme *name) {
    const progsg__lexeme *before = name - 1, *after = name + 1;
    while (progsg__lex_is(before, "(") && progsg__lex_is(after, ")")) before--, after++;
    return progsg__lex_among(before, "& ++ -- >>") || progsg__lex_among(after, "++ --") ||
           (after->word->op && !after->word->precedence) ||
           (progsg__lex_is(before, "=") && progsg__lex_is(before - 2, "&"));
}

static void progsg__arguments_count_writes(progsg__parser *p, const progsg__entity *caller) {
    const progsg__lexeme *lent = caller->body; /* names before it may be bound to references */
    for (progsg__lexeme *at = caller->name + 1; at < caller->end; at++) {
        if (!progsg__lex_is_name(at) || progsg__lex_among(at - 1, ". -> ::")) continue;
        progsg__name_use use = progsg__lookup_begin(at);
        progsg__lookup_find(p, &use, 0);
        if (at >= lent && progsg__lex_is(at + 1, "(") && at->word != p->top->name->word &&
            progsg__arguments_takes_reference(at))
            lent = progsg__parse_after(p, at + 1);
        int is_lent = at < lent &&
                      (at < caller->body
                           ? progsg__lex_among(at + 1, ", ) = [") && !progsg__lookup_is_type(&use)
                           : !use.entity && progsg__lex_among(at + 1, ", )"));
        int is_declared = at[-1].word->role == PROGSG__WORD_BASIC;
        if (is_lent || (progsg__arguments_is_written(at) &&
                        !(use.entity && progsg__lex_among(at - 1, "& >>"))))
            progsg__arguments_note_write(p, caller, at, 2);
        else if (progsg__lex_is(at + 1, "=") || is_declared)
            progsg__arguments_note_write(p, caller, at, progsg__lex_is(at + 1, "=") ? 1 : 0);
    }
}

static void progsg__arguments_note_call(progsg__argument_search *search, progsg__lexeme *at) {
    for (int32_t i = 0; i < search->top->parameter_count; i++) {
        const progsg__type *type = search->top->parameters[i]->type;
        progsg__argument *argument = &search->arguments[i];
        const progsg__expr *value = NULL;
        if (progsg__lex_among(at, "( ,")) {
            if (type->kind == PROGSG__TYPE_INT) value = progsg__arguments_constant(search, at + 1);
            at = progsg__parse_until(search->p, at + 1, ",");
        }
        if (value) value = progsg__build_cast(search->p, value, type);
        argument->known =
            value && value->kind == PROGSG__EXPR_INT &&
            (!search->call_count || (argument->known && argument->value == value->integer));
        argument->value = argument->known ? value->integer : 0;
    }
    search->call_count++;
}

/* Gives a name its value if `name = constant` at `at` is its only write and always runs. */
static void progsg__arguments_note_value(progsg__argument_search *search, progsg__lexeme *at,
                                         const progsg__lexeme *statement, int32_t depth) {
    progsg__parser *p = search->p;
    int is_declaration =
        statement != at && statement->word->role != PROGSG__WORD_KEYWORD &&
        statement->word->kind == PROGSG__LEX_NAME &&
        (statement[1].word->kind == PROGSG__LEX_NAME || progsg__lex_is(statement + 1, "::"));
    if (search->end && at < search->end) return; /* inside the last value */
    if (!progsg__lex_is(at + 1, "=") || !progsg__names_is_innermost(p, at->word->binding) ||
        at->word->writes->count != 1)
        return;
    if (is_declaration ? progsg__lex_among(at - 1, "* . ->") != 0 : statement != at || depth > 1)
        return;
    for (const progsg__lexeme *word = statement; word < at && word < statement + 4; word++)
        if (progsg__lex_among(word, "float double")) return;
    at->word->binding->constant = progsg__arguments_constant(search, at + 2);
}

static int progsg__arguments_at_call(const progsg__parser *p, const progsg__lexeme *at) {
    return at->word == p->top->name->word && progsg__lex_is(at + 1, "(") &&
           !progsg__lex_among(at - 1, ". -> void");
}

static void progsg__arguments_search(progsg__argument_search *search,
                                     const progsg__entity *caller) {
    progsg__parser *p = search->p;
    progsg__lexeme *last = caller->end;
    while (last > caller->body && !progsg__arguments_at_call(p, last)) last--;
    if (last == caller->body) return;
    const progsg__parse_context *outer = progsg__declare_open(p, caller, caller->body);
    progsg__arguments_count_writes(p, caller);
    const progsg__lexeme *statement = caller->body;
    int32_t depth = 0, parentheses = 0;
    for (progsg__lexeme *at = caller->body; at <= last; at++) {
        depth += progsg__lex_is(at, "{") - progsg__lex_is(at, "}");
        parentheses += progsg__lex_is(at, "(") - progsg__lex_is(at, ")");
        if (progsg__lex_among(at, "; { }") && !parentheses) statement = at + 1;
        if (progsg__arguments_at_call(p, at))
            progsg__arguments_note_call(search, at + 1);
        else if (!parentheses && progsg__lex_is_name(at))
            progsg__arguments_note_value(search, at, statement, depth);
    }
    progsg__context_close(p, outer);
}

/* A whole number in decimal or hexadecimal that the type can hold. */
static int progsg__arguments_number(const char *text, const progsg__type *type, int64_t *value) {
    progsg__literal literal = {0, 0, 0, 0, 0};
    char digits[32] = "";
    size_t size = 0;
    text += strspn(text, " ");
    int is_negative = *text == '-';
    text += is_negative || *text == '+';
    while (*text == '0' && progsg__lex_is_digit(text[1])) text++;
    for (; *text && *text != ' ' && size + 1 < sizeof digits; text++)
        digits[size++] = progsg__lex_lower(*text);
    if (text[strspn(text, " ")] || !progsg__literal_number(digits, &literal) || literal.is_real ||
        literal.integer < 0)
        return 0;
    *value = is_negative ? -literal.integer : literal.integer;
    return !(type->is_unsigned && *value < 0) &&
           *value == progsg__literal_wrap((uint64_t)*value, type->bits, type->is_unsigned);
}

/* NAME=VALUE */
static void progsg__arguments_option(progsg__argument_search *search, const char *option) {
    const char *equals = strchr(option, '='), *name = option + strspn(option, " ");
    char names[200];
    progsg__writer out = progsg__writer_make(names, sizeof names);
    if (!equals)
        progsg__fail(search->p->job, PROGSG_BAD_INPUT, NULL, "--param takes NAME=VALUE, not '%s'",
                     option);
    for (int32_t i = 0; i < search->top->parameter_count; i++) {
        const progsg__variable *parameter = search->top->parameters[i];
        progsg__argument *argument = &search->arguments[i];
        if (parameter->type->kind != PROGSG__TYPE_INT || !*parameter->name) continue;
        progsg__write(&out, "%s%s", out.size ? ", " : "", parameter->name);
        if (!progsg__lex_find(name, strcspn(name, "= "), parameter->name)) continue;
        if (!progsg__arguments_number(equals + 1, parameter->type, &argument->value))
            progsg__fail(
                search->p->job, PROGSG_BAD_INPUT, NULL,
                "--param %s: the value must be a whole number that fits the parameter's type",
                option);
        argument->known = argument->from_option = 1;
        return;
    }
    progsg__fail(search->p->job, PROGSG_BAD_INPUT, NULL,
                 "--param %s: '%s' has no such integer parameter; it has %s", option,
                 search->top->name, out.size ? names : "none");
}

static const progsg__argument *progsg__arguments_find(progsg__parser *p,
                                                      const progsg__function *top) {
    progsg__argument_search search = {
        p, top, PROGSG__KEEP(p->job, progsg__argument, top->parameter_count), 0, NULL, NULL, NULL};
    for (int32_t i = 0; i < p->function_count; i++)
        progsg__arguments_search(&search, p->functions[i]);
    for (const char *const *option = p->cpp->options->params; option && *option; option++)
        progsg__arguments_option(&search, *option);
    return search.arguments;
}

#endif
