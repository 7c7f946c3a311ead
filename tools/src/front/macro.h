/* Macros: their definitions, and their expansion as C99 6.10.3 gives it.
 *
 * A macro's replacement is pushed on a stack of pending lexemes, above a marker, and read again.
 * The macro is off until its marker is popped, and its name, if met meanwhile, is painted so that
 * it never expands. A list is expanded alone by pushing it above an END. Whatever comes out of an
 * expansion has the place and end of the outermost use. */
#ifndef PROGSG__MACRO_H
#define PROGSG__MACRO_H

#include "lex.h"

typedef struct progsg__macro {
    progsg__lexemes body;
    int32_t parameter_count; /* -1: it takes no parentheses */
    int32_t is_variadic, is_off;
    int32_t is_computed;         /* __LINE__, __FILE__ or __COUNTER__ */
    struct progsg__macro *outer; /* while it is off: the one whose marker lies below its own */
} progsg__macro;

/* Ranges of the expander's work stack. */
typedef struct progsg__macro_argument {
    int32_t begin, end;
    int32_t expanded_begin, expanded_end; /* -1 until it is needed */
} progsg__macro_argument;

typedef struct progsg__expander {
    progsg__job *job;
    progsg__lex_table *words;
    progsg__lexeme (*source)(void *user); /* read when nothing is pending */
    void *user;
    progsg__lexemes pending, work;
    progsg__macro_argument *arguments;
    int32_t argument_count, argument_capacity;
    int32_t depth, moved, counter;
    progsg__macro *innermost; /* that of the topmost marker */
} progsg__expander;

PROGSG__NORETURN static void progsg__macro_fail(progsg__expander *x, const progsg__lexeme *at,
                                                const char *message) {
    progsg__fail(x->job, PROGSG_BAD_SOURCE, &at->place, "%s", message);
}

/* Numbers the parameters on their spellings, and returns the lexeme after the `)`. */
static const progsg__lexeme *progsg__macro_parameters(progsg__expander *x, progsg__macro *macro,
                                                      const progsg__lexeme *at) {
    macro->parameter_count = 0;
    if (progsg__lex_is(at, ")")) return at + 1;
    for (;; at++) {
        progsg__lex_entry *name = progsg__lex_word(x->words, "__VA_ARGS__");
        if (at->word->kind == PROGSG__LEX_NAME)
            name = at++->word;
        else if (!progsg__lex_is(at, "..."))
            progsg__macro_fail(x, at, "expected the name of a macro parameter");
        if (name->parameter) progsg__macro_fail(x, at, "this macro names a parameter twice");
        name->parameter = ++macro->parameter_count;
        macro->is_variadic = progsg__lex_is(at, "...");
        at += macro->is_variadic;
        if (progsg__lex_is(at, ")")) return at + 1;
        if (macro->is_variadic || !progsg__lex_is(at, ","))
            progsg__macro_fail(x, at, "expected ')' after the macro's parameters");
    }
}

/* line is what follows `#define`, and ends with END. A later definition replaces an earlier. */
static void progsg__macro_define(progsg__expander *x, const progsg__lexeme *line) {
    if (line->word->kind != PROGSG__LEX_NAME)
        progsg__macro_fail(x, line, "expected a macro's name after #define");
    progsg__macro *macro = PROGSG__TEMP(x->job, progsg__macro, 1);
    const progsg__lexeme *body = line + 1;
    macro->parameter_count = -1;
    if (progsg__lex_is(body, "(") && !body->spaced)
        body = progsg__macro_parameters(x, macro, body + 1);
    while (body[macro->body.count].word->kind != PROGSG__LEX_END) macro->body.count++;
    macro->body.items = PROGSG__TEMP(x->job, progsg__lexeme, macro->body.count + 1);
    for (int32_t i = 0; i <= macro->body.count; i++) {
        macro->body.items[i] = body[i];
        macro->body.items[i].link = body[i].word->parameter;
        if (progsg__lex_is(body + i, "##") && (i == 0 || i + 1 == macro->body.count))
            progsg__macro_fail(x, body + i, "'##' cannot begin or end a macro");
        if (macro->parameter_count >= 0 && progsg__lex_is(body + i, "#") &&
            !body[i + 1].word->parameter)
            progsg__macro_fail(x, body + i, "'#' must stand before a macro parameter");
    }
    for (const progsg__lexeme *at = line; at < body; at++) at->word->parameter = 0;
    progsg__lex_word(x->words, "__VA_ARGS__")->parameter = 0;
    line->word->macro = macro;
}

/* Charges for lexemes moved, or for bytes of text made. */
static void progsg__macro_charge(progsg__expander *x, const progsg__lexeme *at, size_t cost) {
    if (cost > (size_t)(PROGSG__MAX_EXPANSION - x->moved))
        progsg__lex_over_limit(x->job, &at->place, "macros expand to too many tokens",
                               PROGSG__MAX_EXPANSION);
    x->moved += (int32_t)cost;
}

static void progsg__macro_push(progsg__expander *x, progsg__lexemes *stack, progsg__lexeme lexeme) {
    progsg__macro_charge(x, &lexeme, 1);
    if (stack->count >= PROGSG__MAX_LEXEMES / 4)
        progsg__lex_over_limit(x->job, &lexeme.place, "one macro expands to too many tokens",
                               PROGSG__MAX_LEXEMES / 4);
    progsg__lex_append(x->job, stack, lexeme);
}

/* The next lexeme, unexpanded. A marker is a lexeme with no spelling. */
static progsg__lexeme progsg__macro_raw(progsg__expander *x) {
    while (x->pending.count) {
        progsg__lexeme lexeme = x->pending.items[--x->pending.count];
        if (lexeme.word) {
            if (lexeme.word->macro && lexeme.word->macro->is_off) lexeme.painted = 1;
            return lexeme;
        }
        x->innermost->is_off = 0;
        x->innermost = x->innermost->outer;
    }
    return x->source(x->user);
}

static progsg__lexeme progsg__macro_next(progsg__expander *x);

/* Makes a list the whole input, until progsg__macro_next has returned its END. */
static void progsg__macro_feed(progsg__expander *x, const progsg__lexeme *items, int32_t count) {
    progsg__macro_push(x, &x->pending, progsg__lex_end(x->words, items[count ? count - 1 : 0]));
    while (count) progsg__macro_push(x, &x->pending, items[--count]);
}

/* Appends the expansion of a list to out, which may be the work stack that holds the list. */
static void progsg__macro_expand(progsg__expander *x, const progsg__lexeme *items, int32_t count,
                                 progsg__lexemes *out) {
    if (!count) return;
    if (++x->depth > PROGSG__MAX_NESTING)
        progsg__lex_over_limit(x->job, &items->place, "macro arguments nest too deeply",
                               PROGSG__MAX_NESTING);
    progsg__macro_feed(x, items, count);
    for (progsg__lexeme lexeme; (lexeme = progsg__macro_next(x)).word->kind != PROGSG__LEX_END;)
        progsg__macro_push(x, out, lexeme);
    x->depth--;
}

static void progsg__macro_add_argument(progsg__expander *x, int32_t begin) {
    progsg__macro_argument argument = {begin, x->work.count, -1, -1};
    x->arguments = (progsg__macro_argument *)progsg__lex_reserve(
        x->job, x->arguments, x->argument_count, &x->argument_capacity, sizeof argument);
    x->arguments[x->argument_count++] = argument;
}

/* Reads arguments from after the `(`, and extends use to the `)`. */
static void progsg__macro_collect(progsg__expander *x, const progsg__macro *macro,
                                  progsg__lexeme *use) {
    int32_t given = 0, begin = x->work.count, wanted = macro->parameter_count;
    for (int32_t depth = 0; depth >= 0;) {
        progsg__lexeme lexeme = progsg__macro_raw(x);
        if (lexeme.word->kind == PROGSG__LEX_END)
            progsg__fail(x->job, PROGSG_BAD_SOURCE, &use->place,
                         "the arguments of macro '%s' are never closed; add ')'", use->word->text);
        depth += progsg__lex_is(&lexeme, "(") - progsg__lex_is(&lexeme, ")");
        int in_rest = macro->is_variadic && given + 1 == wanted;
        if (depth > 0 || (depth == 0 && (in_rest || !progsg__lex_is(&lexeme, ",")))) {
            progsg__macro_push(x, &x->work, lexeme);
            continue;
        }
        if (given < wanted) progsg__macro_add_argument(x, begin);
        given += wanted || depth == 0 || given || begin < x->work.count;
        begin = x->work.count;
        if (lexeme.place.file == use->place.file) use->end = PROGSG__MAX(use->end, lexeme.end);
    }
    if (macro->is_variadic && given + 1 == wanted)
        progsg__macro_add_argument(x, begin);
    else if (given != wanted)
        progsg__fail(x->job, PROGSG_BAD_SOURCE, &use->place,
                     "macro '%s' takes %d arguments, not %d", use->word->text, wanted, given);
}

/* text as a string literal. Backslashes are doubled inside its own literals, or else all. */
static progsg__lex_entry *progsg__macro_quote(progsg__expander *x, const char *text, int all,
                                              const progsg__lexeme *use) {
    size_t size = strlen(text);
    progsg__macro_charge(x, use, size);
    char *quoted = PROGSG__TEMP(x->job, char, 2 * size + 3), *out = quoted, quote = 0;
    int escaped = 0;
    *out++ = '"';
    for (; *text; text++) {
        if (*text == '"' || (*text == '\\' && (quote || all))) *out++ = '\\';
        *out++ = *text;
        if (!escaped && (quote ? *text == quote : *text == '"' || *text == '\''))
            quote = (char)(quote ? 0 : *text);
        escaped = quote && !escaped && *text == '\\';
    }
    *out = '"';
    progsg__lex_entry *word = progsg__lex_word(x->words, quoted);
    word->kind = PROGSG__LEX_STRING;
    return word;
}

/* Joins a lexeme to the one before it. */
static void progsg__macro_paste(progsg__expander *x, progsg__lexeme *right,
                                const progsg__lexeme *use) {
    progsg__lexeme *left = right - 1;
    right->spaced = 0;
    const char *text = progsg__lex_join(x->job, &x->job->scratch, left, 2);
    progsg__lex_kind kind;
    progsg__macro_charge(x, use, strlen(text));
    if (text[progsg__lex_scan(text, 0, &kind)])
        progsg__fail(x->job, PROGSG_BAD_SOURCE, &use->place,
                     "in macro '%s', pasting '%s' and '%s' does not give one token",
                     use->word->text, left->word->text, right->word->text);
    left->word = progsg__lex_word(x->words, text);
    left->word->kind = kind;
    left->painted = 0;
}

/* Whether a parameter in a macro's body is an operand of # or ##. */
static int progsg__macro_is_operand(const progsg__macro *macro, int32_t at) {
    const progsg__lexeme *item = macro->body.items + at;
    return progsg__lex_is(item + 1, "##") || (at && progsg__lex_among(item - 1, "# ##"));
}

static void progsg__macro_expand_arguments(progsg__expander *x, const progsg__macro *macro,
                                           int32_t first) {
    for (int32_t i = 0; i < macro->body.count; i++) {
        int32_t index = first + macro->body.items[i].link - 1, begin = x->work.count;
        if (index < first || progsg__macro_is_operand(macro, i)) continue;
        progsg__macro_argument argument = x->arguments[index];
        if (argument.expanded_begin >= 0) continue;
        if (argument.end > argument.begin)
            progsg__macro_expand(x, x->work.items + argument.begin, argument.end - argument.begin,
                                 &x->work);
        x->arguments[index].expanded_begin = begin;
        x->arguments[index].expanded_end = x->work.count;
    }
}

/* Pushes what stands for the body's lexeme at *at, which takes two for `#x`. */
static void progsg__macro_operand(progsg__expander *x, const progsg__macro *macro, int32_t *at,
                                  int32_t first, const progsg__lexeme *use) {
    progsg__lexeme item = macro->body.items[*at];
    int quotes = macro->parameter_count >= 0 && progsg__lex_is(&item, "#");
    int32_t link = macro->body.items[ *at += quotes].link;
    item.place = use->place;
    if (link) {
        progsg__macro_argument range = x->arguments[first + link - 1];
        if (!progsg__macro_is_operand(macro, *at))
            range.begin = range.expanded_begin, range.end = range.expanded_end;
        if (!quotes) {
            for (int32_t i = range.begin; i < range.end; i++)
                progsg__macro_push(x, &x->work, x->work.items[i]);
            return;
        }
        const char *text = "";
        if (range.end > range.begin)
            text = progsg__lex_join(x->job, &x->job->scratch, x->work.items + range.begin,
                                    range.end - range.begin);
        item.word = progsg__macro_quote(x, text, 0, use);
    }
    progsg__macro_push(x, &x->work, item);
}

/* Pushes the macro's body on the work stack, with its arguments put in and pasted. */
static void progsg__macro_substitute(progsg__expander *x, const progsg__macro *macro, int32_t first,
                                     const progsg__lexeme *use) {
    int32_t left = x->work.count; /* where the left operand of a ## would begin */
    int spaced = 0;
    progsg__macro_charge(x, use, (size_t)macro->body.count);
    for (int32_t i = 0; i < macro->body.count; i++) {
        int pastes = progsg__lex_is(macro->body.items + i, "##");
        const progsg__lexeme *item = macro->body.items + (i += pastes);
        int32_t begin = x->work.count;
        if (!pastes) left = begin, spaced |= i && item->spaced;
        progsg__macro_operand(x, macro, &i, first, use);
        int32_t added = x->work.count - begin;
        if (pastes && macro->is_variadic && item->link == macro->parameter_count &&
            progsg__lex_is(item - 2, ",") && begin > left) {
            x->work.count -= !added; /* `, ## __VA_ARGS__` drops its comma if there are none */
        } else if (added && begin > left) {
            progsg__lexeme *right = x->work.items + begin;
            progsg__macro_paste(x, right, use);
            memmove(right, right + 1, (size_t)(added - 1) * sizeof *right);
            x->work.count--;
        } else if (added) {
            x->work.items[begin].spaced = (uint8_t)spaced;
            spaced = 0;
        }
    }
}

/* Replaces a use of a macro, whose `(` has been read if it takes one. */
static void progsg__macro_replace(progsg__expander *x, progsg__macro *macro, progsg__lexeme use) {
    int32_t base = x->work.count, first = x->argument_count;
    if (macro->parameter_count >= 0) progsg__macro_collect(x, macro, &use);
    progsg__macro_expand_arguments(x, macro, first);
    int32_t result = x->work.count;
    progsg__macro_substitute(x, macro, first, &use);
    macro->outer = x->innermost;
    macro->is_off = 1;
    x->innermost = macro;
    use.word = NULL;
    progsg__macro_push(x, &x->pending, use);
    while (x->work.count > result) {
        progsg__lexeme lexeme = x->work.items[--x->work.count];
        lexeme.place = use.place;
        lexeme.end = use.end;
        progsg__macro_push(x, &x->pending, lexeme);
    }
    x->work.count = base;
    x->argument_count = first;
}

static progsg__lex_entry *progsg__macro_compute(progsg__expander *x, const progsg__lexeme *use) {
    if (progsg__lex_is(use, "__FILE__"))
        return progsg__macro_quote(x, use->place.file->name, 1, use);
    char digits[16];
    progsg__writer out = progsg__writer_make(digits, sizeof digits);
    progsg__write_integer(&out, progsg__lex_is(use, "__LINE__") ? use->place.line : x->counter++);
    progsg__lex_entry *word = progsg__lex_word(x->words, digits);
    word->kind = PROGSG__LEX_NUMBER;
    return word;
}

/* Takes the next lexeme if it is a `(`. */
static int progsg__macro_opens(progsg__expander *x) {
    progsg__lexeme next = progsg__macro_raw(x);
    if (progsg__lex_is(&next, "(")) return 1;
    progsg__macro_push(x, &x->pending, next);
    return 0;
}

/* The next lexeme, fully expanded. */
static progsg__lexeme progsg__macro_next(progsg__expander *x) {
    for (uint8_t spaced = 0;;) {
        progsg__lexeme lexeme = progsg__macro_raw(x);
        progsg__macro *macro = lexeme.painted ? NULL : lexeme.word->macro;
        spaced = lexeme.spaced |= spaced;
        if (macro && macro->is_computed) lexeme.word = progsg__macro_compute(x, &lexeme);
        if (!macro || macro->is_computed) return lexeme;
        if (macro->parameter_count >= 0 && !progsg__macro_opens(x)) return lexeme;
        progsg__macro_replace(x, macro, lexeme);
    }
}

#endif
