/* The index of the top level: which names each file-level declaration introduces, and where.
 *
 * It knows no types and only balances brackets, so it passes over test benches, classes and
 * templates whatever they hold. It also decides whose the file-level pragmas are. */
#ifndef PROGSG__SCAN_H
#define PROGSG__SCAN_H

#include "names.h"

typedef struct progsg__scanner {
    progsg__parser *p;
    progsg__lexeme *at;
    const progsg__namespace *space;
    progsg__namespace *members_of; /* the class whose body it is in, or NULL */
    progsg__lexeme *after_name;    /* and after its template arguments or operator */
    int32_t next_pragma;           /* the first that follows the last declaration */
    const progsg__pragma *marker;  /* waits for the next function */
    progsg__entity entity;         /* the declarator being read */
    int32_t is_typedef, is_extern;
    int32_t is_named; /* no later word can be the declarator's name */
    int32_t has_parameters;
} progsg__scanner;

static void progsg__scan_link(progsg__parser *p, progsg__entity *entity, progsg__entity **list) {
    entity->next = *list;
    entity->namesakes = entity->next ? entity->next->namesakes + 1 : 0;
    if (entity->namesakes >= PROGSG__MAX_LISTED)
        progsg__lex_over_limit(p->job, &entity->name->place,
                               "one name or class has too many declarations", PROGSG__MAX_LISTED);
    *list = entity;
}

static progsg__entity *progsg__scan_add(progsg__scanner *s, const progsg__entity *model) {
    progsg__entity *entity = PROGSG__TEMP(s->p->job, progsg__entity, 1);
    *entity = *model;
    entity->space = s->space;
    entity->member_of = s->members_of;
    entity->index = -1;
    progsg__scan_link(s->p, entity,
                      s->members_of ? &s->members_of->members : &entity->name->word->entities);
    return entity;
}

static progsg__entity *progsg__scan_add_name(progsg__scanner *s, progsg__entity_kind kind,
                                             progsg__lexeme *name, progsg__lexeme *begin) {
    progsg__entity entity;
    memset(&entity, 0, sizeof entity);
    entity.kind = kind;
    entity.name = name;
    entity.begin = begin;
    entity.header = s->entity.header;
    return progsg__scan_add(s, &entity);
}

static int progsg__scan_at_tag(const progsg__lexeme *at) {
    return at->word->role == PROGSG__WORD_TAG ||
           (progsg__lex_is(at, "class") && progsg__lex_is_name(at + 1));
}

static void progsg__scan_enumerators(progsg__scanner *s, progsg__lexeme *keyword,
                                     const progsg__lexeme *name, progsg__lexeme *at) {
    while (progsg__lex_among(at, "{ ,") && progsg__lex_is_name(at + 1)) {
        progsg__entity *entity =
            progsg__scan_add_name(s, PROGSG__ENTITY_ENUMERATOR, at + 1, keyword);
        entity->owner = name ? name->word : NULL;
        entity->is_scoped = progsg__scan_at_tag(keyword + 1);
        at = progsg__parse_until(s->p, at + 1, ",");
    }
}

/* Indexes a struct, union, class or enum if it has a body. Returns its `{`, or what follows. */
static progsg__lexeme *progsg__scan_tag(progsg__scanner *s, progsg__lexeme *keyword) {
    int is_enum = progsg__lex_is(keyword, "enum");
    progsg__lexeme *at = keyword + 1 + (is_enum && progsg__scan_at_tag(keyword + 1));
    at = progsg__parse_past_attributes(s->p, at);
    progsg__lexeme *name = progsg__lex_is_name(at) ? at++ : NULL;
    if (progsg__lex_is(at, "<")) at = progsg__parse_angles(s->p, at);
    if (progsg__lex_is(at, "final") && progsg__lex_among(at + 1, ": {")) at++;
    if (progsg__lex_is(at, ":")) at = progsg__parse_until(s->p, at, "{ ;");
    if (!progsg__lex_is(at, "{")) return at;
    if (name) progsg__scan_add_name(s, PROGSG__ENTITY_TAG, name, keyword);
    if (is_enum) progsg__scan_enumerators(s, keyword, name, at);
    return at;
}

/* As in C, the tags and enumerators inside a struct belong to the file. */
static void progsg__scan_tagged(progsg__scanner *s) {
    progsg__lexeme *keyword = s->at;
    s->at = progsg__scan_tag(s, keyword);
    if (!progsg__lex_is(s->at, "{")) return;
    progsg__lexeme *end = progsg__parse_after(s->p, s->at);
    if (s->p->cpp->is_cplusplus && !s->members_of) {
        progsg__entity *body = PROGSG__TEMP(s->p->job, progsg__entity, 1);
        body->name = keyword + 1;
        body->body = s->at;
        body->end = end - 1;
        *PROGSG__APPEND(s->p->job, &s->p->job->scratch, progsg__entity *, s->p->classes,
                        s->p->class_count) = body;
    }
    for (progsg__lexeme *at = s->at; at < end && !s->entity.header && !s->members_of;) {
        if (progsg__lex_is(at, "{") && progsg__lex_among(at - 1, ") const"))
            at = progsg__parse_after(s->p, at);
        else
            at = at->word->role == PROGSG__WORD_TAG ? progsg__scan_tag(s, at) : at + 1;
    }
    s->at = end;
}

/* Passes the pragmas before the lexeme at `limit`. They stand at file level if is_outside. */
static void progsg__scan_pragmas(progsg__scanner *s, const progsg__lexeme *limit, int is_outside,
                                 int precedes_function) {
    const progsg__cpp *cpp = s->p->cpp;
    if (s->members_of) s->next_pragma = progsg__parse_pragma_after(s->p, limit);
    for (; s->next_pragma < cpp->pragma_count; s->next_pragma++) {
        progsg__pragma_line *line = &cpp->pragmas[s->next_pragma];
        if (line->position > progsg__parse_index(s->p, limit)) break;
        if (!is_outside) continue;
        if (progsg__clauses_marks_top(line->pragma)) s->marker = line->pragma;
        line->is_loose = !precedes_function || (line->pragma->flow == PROGSG__FLOW_VITIS &&
                                                progsg__clauses_text(line->pragma, "variable"));
    }
}

/* Ends the current declarator, and indexes its name. */
static void progsg__scan_declarator(progsg__scanner *s) {
    progsg__entity *entity = &s->entity;
    entity->first_pragma =
        s->members_of ? progsg__parse_pragma_after(s->p, entity->begin) : s->next_pragma;
    progsg__scan_pragmas(s, entity->name ? entity->name : entity->begin, 1, entity->body != NULL);
    if (entity->name) {
        entity->kind = entity->body    ? PROGSG__ENTITY_FUNCTION
                       : s->is_typedef ? PROGSG__ENTITY_TYPEDEF
                                       : PROGSG__ENTITY_OBJECT;
        entity->strength = PROGSG__MAX(entity->strength, !s->is_extern);
        progsg__entity *added = progsg__scan_add(s, entity);
        if (entity->body && !s->members_of &&
            progsg__parse_index(s->p, entity->name) >= s->p->cpp->first_own) {
            added->index = s->p->function_count;
            *PROGSG__APPEND(s->p->job, &s->p->job->scratch, progsg__entity *, s->p->functions,
                            s->p->function_count) = added;
        }
        if (s->marker && entity->parameters && !s->is_typedef) {
            entity->name->word->marks |= 1 << s->marker->flow;
            s->marker = NULL;
        }
    }
    entity->name = entity->parameters = NULL;
    entity->strength = s->is_named = s->has_parameters = 0;
}

/* The `{` of a definition such as `f(a, b) int a, b; {`, given the lexeme after its `)`. */
static progsg__lexeme *progsg__scan_old_style(const progsg__lexeme *open, progsg__lexeme *after) {
    for (const progsg__lexeme *at = open + 1; at < after - 1; at++)
        if ((at - open) % 2 ? !progsg__lex_is_name(at) : !progsg__lex_is(at, ",")) return NULL;
    for (int i = 0; i < PROGSG__MAX_LISTED && after[i].word->kind != PROGSG__LEX_END; i++)
        if (progsg__lex_is(after + i, "{"))
            return progsg__lex_is(after + i - 1, ";") ? after + i : NULL;
    return NULL;
}

/* Returns 0 if the parentheses end the declaration, as after an unknown macro. */
static int progsg__scan_parentheses(progsg__scanner *s) {
    progsg__lexeme *open = s->at, *after = s->at = progsg__parse_after(s->p, open);
    if (s->is_named) return 1;
    s->is_named = 1;
    if (progsg__lex_among(open + 1, "* &")) {
        while (open < after && !progsg__lex_is_name(open)) open++;
        s->entity.name = open < after ? open : NULL;
        s->has_parameters = open < after && progsg__lex_is(open + 1, "(");
        return 1;
    }
    s->has_parameters = 1;
    if (s->entity.name && s->after_name == open) s->entity.parameters = open;
    if (after->word->kind != PROGSG__LEX_NAME || after->word->role == PROGSG__WORD_ATTRIBUTE)
        return 1;
    progsg__lexeme *body = progsg__scan_old_style(open, after);
    if (body) s->at = body;
    return body || progsg__lex_among(after, "const noexcept throw try asm __asm __asm__") ||
           (progsg__lex_among(after + 1, "{ ;") && !progsg__lex_is(after, "namespace"));
}

static void progsg__scan_initialiser(progsg__scanner *s) {
    s->entity.strength = 2;
    s->is_named = 1;
    for (s->at++;; s->at++) {
        s->at = progsg__parse_until(s->p, s->at, ", ; < void");
        s->p->now.at = s->at;
        if (progsg__lex_is(s->at, "void") && progsg__lex_is_name(s->at + 1))
            progsg__parse_expected(s->p, "';'");
        if (!progsg__lex_among(s->at, "< void")) return;
        const progsg__entity *before = s->at[-1].word->entities;
        if (strncmp(s->at[-1].word->text, "ap_", 3) == 0 || (before && before->header))
            s->at = progsg__parse_angles(s->p, s->at) - 1;
    }
}

/* Names an `operator` after its sign, or "operator type", and moves to its parameters. */
static void progsg__scan_operator(progsg__scanner *s, progsg__lexeme *keyword) {
    const progsg__lexeme *sign = s->at;
    int bracket = progsg__lex_among(sign, "( [");
    char text[16];
    progsg__writer out = progsg__writer_make(text, sizeof text);
    progsg__write(&out, "operator %s",
                  bracket == 1                            ? "()"
                  : bracket                               ? "[]"
                  : sign->word->kind == PROGSG__LEX_PUNCT ? sign->word->text
                                                          : "type");
    keyword->word = progsg__lex_word(&s->p->cpp->words, text);
    keyword->word->kind = PROGSG__LEX_NAME;
    s->at = progsg__parse_until(s->p, bracket ? progsg__parse_after(s->p, s->at) : s->at, "( ;");
}

static void progsg__scan_word(progsg__scanner *s) {
    progsg__lexeme *word = s->at++;
    s->is_typedef |= progsg__lex_is(word, "typedef");
    s->entity.is_static |=
        progsg__lex_is(word, "static") || (s->members_of && progsg__lex_is(word, "friend"));
    s->is_extern |= progsg__lex_is(word, "extern");
    if (s->is_named || !progsg__lex_is_name(word)) return;
    if (progsg__lex_among(word, "decltype typeof __typeof__") && progsg__lex_is(s->at, "(")) {
        s->at = progsg__parse_after(s->p, s->at);
        return;
    }
    const progsg__lexeme *before = s->entity.name;
    s->entity.owner = before && progsg__lex_is(word - 1, "::") ? before->word : NULL;
    s->entity.name = progsg__lex_is(word - 1, "~") ? NULL : word;
    if (s->p->cpp->is_cplusplus && progsg__lex_is_operator(word))
        progsg__scan_operator(s, word);
    else if (progsg__lex_is(s->at, "<"))
        s->at = progsg__parse_angles(s->p, s->at);
    s->after_name = s->at;
}

/* Reads one piece of a declaration. Returns 0 at its end. */
static int progsg__scan_piece(progsg__scanner *s) {
    progsg__lexeme *at = s->at = progsg__parse_past_attributes(s->p, s->at);
    if (at->word->kind == PROGSG__LEX_END || progsg__lex_among(at, "} ) ]")) {
        s->p->now.at = at;
        progsg__parse_expected(s->p, at == s->entity.begin ? "a declaration" : "';'");
    }
    if (progsg__lex_is(at, "(")) return progsg__scan_parentheses(s);
    if (progsg__lex_is(at, "{") && s->has_parameters) {
        s->at = progsg__parse_after(s->p, at);
        s->entity.body = at;
        s->entity.end = s->at - 1;
        return 0;
    }
    if (progsg__scan_at_tag(at) && !s->is_named) {
        s->entity.name = NULL;
        progsg__scan_tagged(s);
    } else if (progsg__lex_is(at, "=")) {
        progsg__scan_initialiser(s);
    } else if (progsg__lex_is(at, ",")) {
        progsg__scan_declarator(s);
        s->entity.declarator = ++s->at;
    } else if (progsg__lex_among(at, ": ->") && s->has_parameters) {
        s->at = progsg__parse_until(s->p, at, "{ ;");
        while (progsg__lex_is(at, ":") && progsg__lex_is(s->at, "{") &&
               !progsg__lex_among(s->at - 1, ") }")) /* a field's value in braces */
            s->at = progsg__parse_until(s->p, progsg__parse_after(s->p, s->at), "{ ;");
    } else if (at->word->kind == PROGSG__LEX_NAME) {
        progsg__scan_word(s);
    } else {
        s->is_named |= !!progsg__lex_among(at, "[ {");
        s->at = progsg__parse_over(s->p, at);
    }
    return !progsg__lex_is(at, ";");
}

/* Opens the namespace of `using namespace space` or `using space::name`, for the whole file.
 * Returns the `;`. */
static progsg__lexeme *progsg__scan_open_namespace(progsg__parser *p, progsg__lexeme *first) {
    progsg__lexeme *end = progsg__parse_until(p, first, ";"), *space = end - 1;
    if (!progsg__lex_is(first, "namespace") && progsg__lex_is(end - 2, "::")) space = end - 3;
    space->word->is_opened = 1;
    return end;
}

static void progsg__scan_using(progsg__scanner *s) {
    progsg__lexeme *first = s->at + 1;
    if (progsg__lex_is(first + 1, "=")) {
        progsg__scan_add_name(s, PROGSG__ENTITY_ALIAS, first, first + 2);
        s->at = progsg__parse_until(s->p, first, ";");
    } else {
        s->at = progsg__scan_open_namespace(s->p, first);
    }
}

static void progsg__scan_declaration(progsg__scanner *s) {
    memset(&s->entity, 0, sizeof s->entity);
    s->is_typedef = s->is_extern = 0;
    while (progsg__lex_is(s->at, "template") && progsg__lex_is(s->at + 1, "<")) {
        if (!s->entity.header) s->entity.header = s->at + 1;
        s->at = progsg__parse_angles(s->p, s->at + 1);
    }
    s->entity.begin = s->at;
    if (progsg__lex_is(s->at, "using") && progsg__lex_is_name(s->at + 1)) progsg__scan_using(s);
    while (progsg__scan_piece(s)) continue;
    progsg__scan_declarator(s);
    progsg__scan_pragmas(s, s->at - 1, 0, 0);
}

/* The `{` of the namespace or extern "C" block that begins here, or NULL. */
static progsg__lexeme *progsg__scan_group(const progsg__scanner *s) {
    progsg__lexeme *at = s->at + progsg__lex_is(s->at, "inline");
    if (progsg__lex_is(at, "extern") && at[1].word->kind == PROGSG__LEX_STRING)
        at += 2;
    else if (progsg__lex_is(at, "namespace"))
        while (progsg__lex_is_name(at) || progsg__lex_is(at, "::")) at++;
    else
        return NULL;
    return progsg__lex_is(at, "{") ? at : NULL;
}

static void progsg__scan_declarations(progsg__scanner *s) {
    while (s->at->word->kind != PROGSG__LEX_END && !progsg__lex_is(s->at, "}")) {
        progsg__lexeme *open = progsg__scan_group(s);
        if (!open) {
            progsg__scan_declaration(s);
            continue;
        }
        const progsg__namespace *outer = s->space;
        s->p->now.at = open;
        progsg__parse_enter(s->p);
        if (progsg__lex_is_name(open - 1) && !progsg__lex_is(open - 1, "namespace")) {
            s->space = progsg__names_scope(s->p, open[-1].word, outer);
        }
        s->at = open + 1;
        progsg__scan_declarations(s);
        if (!progsg__lex_is(s->at++, "}"))
            progsg__parse_fail(s->p, &open->place, "this '{' is never closed; add '}'");
        s->space = outer;
        s->p->depth--;
    }
}

static void progsg__scan(progsg__parser *p) {
    progsg__scanner *s = PROGSG__TEMP(p->job, progsg__scanner, 1);
    s->p = p;
    s->at = p->cpp->out.items;
    progsg__scan_declarations(s);
    if (progsg__lex_is(s->at, "}"))
        progsg__parse_fail(p, &s->at->place, "this '}' closes nothing; check the braces before it");
    progsg__scan_pragmas(s, s->at, 1, 0);
    const char *name = s->marker ? progsg__clauses_text(s->marker, "name") : NULL;
    if (name) progsg__lex_word(&p->cpp->words, name)->marks |= 1 << s->marker->flow;
}

#endif
