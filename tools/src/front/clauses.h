/* The form of a pragma: the lexemes of its line to a directive and clauses.
 *
 * Macros are expanded in values, and in a bare word that they turn into other words, but never in
 * keys. What a value means depends on the scope, so its lexemes are kept for the parser. */
#ifndef PROGSG__CLAUSES_H
#define PROGSG__CLAUSES_H

#include "macro.h"
#include "syntax.h"

/* A pragma as the preprocessor found it. Of those with no flow, `scop` is kept, and those that
 * look like directives, each under its first two words. */
typedef struct progsg__pragma_line {
    progsg__pragma *pragma;
    progsg__clause *clauses;
    progsg__lexeme **values; /* one a clause, ending with END; NULL when it has none */
    int32_t position;        /* the index of the lexeme that follows it */
    int32_t is_loose;        /* at file level and about no one function: the top one takes it */
    int32_t is_taken;
    struct progsg__pragma_line *again; /* its copies, for further instances of a template */
} progsg__pragma_line;

static const char *progsg__clauses_lower(progsg__job *job, const progsg__lexeme *lexeme) {
    char *text = progsg__keep_text(job, lexeme->word->text, (size_t)lexeme->word->size);
    for (char *at = text; *at; at++) *at = progsg__lex_lower(*at);
    return text;
}

/* Compares with a list of short words in lower case, ignoring case. */
static int progsg__clauses_among(const progsg__lexeme *lexeme, const char *list) {
    char lower[8] = "";
    size_t size = (size_t)lexeme->word->size;
    if (size > sizeof lower) return 0;
    for (size_t i = 0; i < size; i++) lower[i] = progsg__lex_lower(lexeme->word->text[i]);
    return progsg__lex_find(lower, size, list);
}

static int progsg__clauses_at_placeholder(const progsg__lexeme *at) {
    return progsg__clauses_among(at, "auto") && progsg__lex_is(at + 1, "{");
}

static int progsg__clauses_at_key(const progsg__lexeme *at) {
    return at->word->kind == PROGSG__LEX_NAME && progsg__lex_is(at + 1, "=");
}

/* A value runs to the next space that is neither in brackets nor beside an operator. */
static const progsg__lexeme *progsg__clauses_value_end(const progsg__lexeme *first) {
    const progsg__lexeme *at = first;
    for (int32_t depth = 0; at->word->kind != PROGSG__LEX_END; at++) {
        int joins = at == first || !at->spaced || at->word->kind == PROGSG__LEX_PUNCT ||
                    (at[-1].word->kind == PROGSG__LEX_PUNCT && !progsg__lex_among(at - 1, ") ]"));
        int separates = progsg__lex_is(at, ";") ||
                        (progsg__lex_is(at, ",") &&
                         (progsg__clauses_at_key(at + 1) || at[1].word->kind == PROGSG__LEX_END));
        if (depth <= 0 && (!joins || separates || progsg__clauses_at_key(at))) break;
        depth += !!progsg__lex_among(at, "( [") - !!progsg__lex_among(at, ") ]");
    }
    return at;
}

/* auto{ID}. Returns the lexeme after it. */
static const progsg__lexeme *progsg__clauses_placeholder(progsg__expander *x,
                                                         progsg__clause *clause,
                                                         const progsg__lexeme *first) {
    const progsg__lexeme *close = first + 2;
    while (close->word->kind != PROGSG__LEX_END && !progsg__lex_is(close, "}")) close++;
    int32_t count = (int32_t)(close - first) - 2;
    if (!count || close->word->kind == PROGSG__LEX_END)
        progsg__macro_fail(x, first, "a placeholder needs a name and a closing brace: auto{NAME}");
    clause->placeholder = progsg__lex_join(x->job, &x->job->keep, first + 2, count);
    clause->text = progsg__lex_join(x->job, &x->job->keep, first, count + 3);
    return close + 1;
}

/* Returns the lexeme after the value. */
static const progsg__lexeme *progsg__clauses_value(progsg__expander *x, progsg__clause *clause,
                                                   const progsg__lexeme *first,
                                                   progsg__lexeme **out) {
    clause->place = first->place;
    if (progsg__clauses_at_placeholder(first)) return progsg__clauses_placeholder(x, clause, first);
    const progsg__lexeme *end = progsg__clauses_value_end(first);
    progsg__lexemes value = {NULL, 0, 0}, inner = value;
    if (end == first)
        progsg__fail(x->job, PROGSG_BAD_SOURCE, &first->place, "expected a value after '%s='",
                     clause->key);
    if (end == first + 1 && first->word->kind == PROGSG__LEX_STRING && *first->word->text == '"') {
        clause->text =
            progsg__keep_text(x->job, first->word->text + 1, (size_t)first->word->size - 2);
        progsg__lex_text(x->words, clause->text, first, &inner);
        progsg__macro_expand(x, inner.items, inner.count, &value);
    } else {
        progsg__macro_expand(x, first, (int32_t)(end - first), &value);
        clause->text = progsg__lex_join(x->job, &x->job->keep, value.items, value.count);
    }
    for (int i = 0; i < 3; i++)
        progsg__lex_append(x->job, &value, progsg__lex_end(x->words, *first));
    if (progsg__clauses_at_placeholder(value.items))
        progsg__clauses_placeholder(x, clause, value.items);
    else
        *out = value.items;
    return end;
}

static void progsg__clauses_read(progsg__expander *x, progsg__pragma_line *line,
                                 const progsg__lexeme *at, int expands);

/* Reads the clauses that a bare word stands for, if it is a macro for words. */
static int progsg__clauses_from_macro(progsg__expander *x, progsg__pragma_line *line,
                                      const progsg__lexeme *word) {
    progsg__lexemes words = {NULL, 0, 0};
    if (!word->word->macro) return 0;
    progsg__macro_expand(x, word, 1, &words);
    if (words.count && words.items->word->kind != PROGSG__LEX_NAME) return 0;
    progsg__lex_append(x->job, &words, progsg__lex_end(x->words, *word));
    progsg__clauses_read(x, line, words.items, 0);
    return 1;
}

/* clause: word | word "=" value | placeholder */
static void progsg__clauses_read(progsg__expander *x, progsg__pragma_line *line,
                                 const progsg__lexeme *at, int expands) {
    progsg__job *job = x->job;
    while (at->word->kind != PROGSG__LEX_END) {
        int has_value = progsg__clauses_at_key(at);
        if (progsg__lex_among(at, ", ;") ||
            (expands && !has_value && progsg__clauses_from_macro(x, line, at))) {
            at++;
            continue;
        }
        int32_t count = line->pragma->clause_count;
        if (count == PROGSG__MAX_LISTED)
            progsg__lex_over_limit(job, &at->place, "too many clauses", PROGSG__MAX_LISTED);
        progsg__lexeme **value =
            PROGSG__APPEND(job, &job->scratch, progsg__lexeme *, line->values, count);
        progsg__clause *clause = PROGSG__APPEND(job, &job->keep, progsg__clause, line->clauses,
                                                line->pragma->clause_count);
        clause->key = clause->text = "";
        clause->place = at->place;
        if (progsg__clauses_at_placeholder(at)) {
            at = progsg__clauses_placeholder(x, clause, at);
        } else {
            clause->key = progsg__clauses_lower(job, at++);
            if (has_value) at = progsg__clauses_value(x, clause, at + 1, value);
        }
        clause->end = at[-1].end;
    }
}

/* Another compiler's loop pragma, or a directive whose prefix is missing or misspelt. */
static int progsg__clauses_is_stray(const progsg__lexeme *at) {
    static const char names[] = "pipeline unroll nounroll dataflow loop ii ivdep";
    return at->word->kind == PROGSG__LEX_NAME && !progsg__clauses_among(at, "omp acc") &&
           (progsg__clauses_among(at, names) || progsg__clauses_among(at + 1, names) ||
            strncmp(at->word->text, "hls_", 4) == 0);
}

/* Reads the lexemes after `#pragma`, which end with END. Returns 0 for a pragma of no concern. */
static int progsg__clauses_pragma(progsg__expander *x, const progsg__lexeme *at,
                                  progsg__pragma_line *line) {
    int prefix = progsg__clauses_among(at, "scop hls ap accel cmost tldm");
    if (!prefix && !progsg__clauses_is_stray(at)) return 0;
    progsg__pragma *pragma = line->pragma = PROGSG__KEEP(x->job, progsg__pragma, 1);
    if (prefix <= 1) {
        int32_t count = 1 + (!prefix && at[1].word->kind == PROGSG__LEX_NAME);
        pragma->name = prefix ? "scop" : progsg__lex_join(x->job, &x->job->keep, at, count);
        return 1;
    }
    pragma->flow = prefix <= 3 ? PROGSG__FLOW_VITIS : PROGSG__FLOW_MERLIN;
    if (at[1].word->kind != PROGSG__LEX_NAME)
        progsg__fail(x->job, PROGSG_BAD_SOURCE, &at->place,
                     "expected a directive, such as 'pipeline', after '#pragma %s'",
                     at->word->text);
    pragma->name = progsg__clauses_lower(x->job, at + 1);
    progsg__clauses_read(x, line, at + 2, 1);
    pragma->clauses = line->clauses;
    return 1;
}

/* The text of a pragma's clause, or NULL. */
static const char *progsg__clauses_text(const progsg__pragma *pragma, const char *key) {
    for (int32_t i = 0; i < pragma->clause_count; i++)
        if (strcmp(pragma->clauses[i].key, key) == 0) return pragma->clauses[i].text;
    return NULL;
}

static int progsg__clauses_named(const progsg__pragma *pragma, const char *list) {
    return progsg__lex_find(pragma->name, strlen(pragma->name), list);
}

static int progsg__clauses_marks_top(const progsg__pragma *pragma) {
    return progsg__clauses_named(pragma,
                                 pragma->flow == PROGSG__FLOW_VITIS ? "top" : "kernel task");
}

#endif
