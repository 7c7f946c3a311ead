/* The parser's state, and what all of its parts share: the cursor and errors.
 *
 * File-level declarations are only indexed at first (scan.h). Each is parsed when a name reaches
 * it, in a context of its own that hides the blocks of whatever was being parsed. */
#ifndef PROGSG__PARSER_H
#define PROGSG__PARSER_H

#include "preprocess.h"

/* What a name stands for: a variable, a constant, or else a type. */
typedef struct progsg__meaning {
    const progsg__type *type;
    progsg__variable *variable;
    const progsg__expr *constant;
    int32_t is_const, is_reference, is_tag;
    int32_t is_adorned; /* a static object that has been given its constructors' pragmas */
    const progsg__lex_entry *owner; /* of an enumerator: its enum's name */
    int32_t is_scoped;              /* it must be written owner::name */
    progsg__lex_entry *name;
    int32_t context, level;
    struct progsg__meaning *hidden, *previous; /* of the same name; in the stack of all */
} progsg__meaning;

typedef struct progsg__meanings {
    progsg__meaning *items;
    int32_t count;
} progsg__meanings;

/* A namespace, a class, or the parameters of a template's instance, which have no name. */
typedef struct progsg__namespace {
    const progsg__lex_entry *name;
    const struct progsg__namespace *parent;
    const struct progsg__namespace *instance; /* the innermost around it, or itself, or NULL */
    progsg__meanings names;                   /* parameters; a class's tags and enumerators */
    progsg__meanings arguments;               /* of an instance: those of its template's use */

    /* Classes */
    const progsg__type *type;
    const struct progsg__namespace *base; /* whose object is the first field */
    struct progsg__entity *members;
    progsg__lexeme **defaults; /* for each field: its `=` or `{`, or NULL */
    int32_t has_constructor;
    int32_t is_built; /* it or a field has a constructor or a default value */
} progsg__namespace;

typedef enum progsg__entity_kind {
    PROGSG__ENTITY_OBJECT,   /* a variable or a prototype */
    PROGSG__ENTITY_FUNCTION, /* with its body */
    PROGSG__ENTITY_TYPEDEF,
    PROGSG__ENTITY_ALIAS, /* using name = type */
    PROGSG__ENTITY_TAG,
    PROGSG__ENTITY_ENUMERATOR
} progsg__entity_kind;

/* A name that a declaration introduces at file level or in a class. */
typedef struct progsg__entity {
    progsg__entity_kind kind;
    progsg__lexeme *name;
    progsg__lexeme *begin;      /* its specifiers */
    progsg__lexeme *declarator; /* NULL if it follows them directly */
    progsg__lexeme *parameters; /* the `(` after its name, or NULL */
    progsg__lexeme *body, *end; /* a function's braces */
    const progsg__namespace *space;
    const progsg__lex_entry *owner; /* an enumerator's enum, or the X of a definition of X::name */
    const progsg__namespace *member_of;
    const progsg__expr *self; /* of a lambda: the object of the method around it */
    progsg__lexeme *header;   /* of a template: the `<` of its parameters */
    int32_t is_scoped, is_static;
    int32_t is_shell;     /* a constructor of which only the pragmas are wanted */
    int32_t strength;     /* 0: extern; 1: a definition; 2: with an initialiser */
    int32_t first_pragma; /* of a function: the first that may be its own */
    int32_t index;        /* in the parser's list of functions, or -1 */
    int32_t namesakes;    /* before it */
    progsg__meaning *binding;
    struct progsg__routine *routine;
    struct progsg__entity *next;      /* the previous one of the same name, or of the same class */
    struct progsg__entity *instances; /* a template's newest, which leads to the one before */
} progsg__entity;

typedef struct progsg__formal {
    progsg__meaning binding;
    progsg__lexeme *fallback; /* its default argument, or NULL */
} progsg__formal;

typedef struct progsg__call_site {
    struct progsg__routine *callee;
    progsg__place place;
} progsg__call_site;

/* A function, with what only the front end needs to know. */
typedef struct progsg__routine {
    progsg__function function;
    progsg__entity *entity;
    progsg__formal *formals;
    int32_t returns_reference, is_constexpr, is_const, has_goto;
    int32_t is_begun; /* the reading of its body */
    int32_t is_listed, is_active, is_checked;
    progsg__call_site *calls;
    int32_t call_count;
} progsg__routine;

typedef struct progsg__parse_context {
    progsg__lexeme *at;
    int32_t id, level;
    const progsg__namespace *space;
    progsg__routine *routine;          /* NULL at file level */
    const progsg__stmt **tail;         /* where the next statement goes; NULL where none can */
    const progsg__stmt **after_return; /* the tail that the last `return` left */
    const progsg__expr *self;          /* *this */
    const progsg__pragma **function_pragmas, **loop_pragmas; /* the ends of their lists */
    int32_t next_pragma;
    int32_t first_waiting; /* the ACCEL pragmas from here on wait for this block's next loop */
    int32_t can_break;
    const progsg__type *switch_type; /* directly in a switch's body */
    int32_t in_angles;               /* `>` ends the expression */
    int32_t in_pragma;
    int32_t is_half_closed;   /* the first `>` of a `>>` has been taken */
    const progsg__expr *held; /* read by an initialiser that has yet to place it */
} progsg__parse_context;

/* The type of a struct's body, or of a template's arguments before `::`. Each is parsed once in
 * each instance, and the link of its first bracket leads to the newest. */
typedef struct progsg__known_type {
    const progsg__namespace *instance;
    const progsg__type *type; /* NULL once it is forgotten */
    int32_t earlier;
} progsg__known_type;

typedef struct progsg__parser {
    progsg__job *job;
    progsg__cpp *cpp;
    progsg__parse_context now;
    int32_t depth, contexts, variables, steps;
    progsg__meaning *bindings;
    progsg__entity **functions; /* the program's own at file level, in order */
    progsg__entity **classes;   /* the bodies of those at file level */
    int32_t function_count, class_count;
    progsg__known_type *known;
    int32_t known_count;
    int64_t reread; /* lexemes, for templates */
    const progsg__pragma_line **waiting;
    int32_t waiting_count, waiting_capacity;
    progsg__entity *top;
    progsg__assumption *assumptions;
    int32_t assumption_count, opaque_count;
    const progsg__type *void_type, *bool_type, *integers[5][2], *reals[3];
} progsg__parser;

/* The grammar is recursive: these are defined in later parts. */
static const progsg__expr *progsg__parse_expression(progsg__parser *p);
static const progsg__expr *progsg__parse_assignment(progsg__parser *p);
static const progsg__expr *progsg__parse_conditional(progsg__parser *p);
static const progsg__type *progsg__parse_type_name(progsg__parser *p);
static progsg__meaning *progsg__parse_entity(progsg__parser *p, progsg__entity *entity);
static void progsg__parse_body(progsg__parser *p, progsg__routine *routine);
static const progsg__expr *progsg__parse_statements(progsg__parser *p);

static const progsg__expr *progsg__parse_arguments(progsg__parser *p);
struct progsg__name_use;
static progsg__entity *progsg__template_named(progsg__parser *p,
                                              const struct progsg__name_use *use);
static const progsg__namespace *progsg__template_rename(progsg__parser *p, progsg__entity *member,
                                                        const progsg__namespace *scope);
static void progsg__objects_construct(progsg__parser *p, const progsg__expr *target,
                                      const progsg__expr *arguments);
static const progsg__expr *progsg__objects_make(progsg__parser *p, const progsg__type *type,
                                                const progsg__expr *arguments);
static const progsg__expr *progsg__objects_default(progsg__parser *p, const progsg__type *type,
                                                   int32_t index, const progsg__place *place);
static const progsg__expr *progsg__objects_number(progsg__parser *p, const progsg__expr *a,
                                                  const progsg__type *wanted);

/* The conversions that classes add to C's; NULL if this is none of them. */
static const progsg__expr *progsg__objects_convert(progsg__parser *p, const progsg__expr *a,
                                                   const progsg__type *type);
static const progsg__expr *progsg__classes_convert(progsg__parser *p, const progsg__expr *a,
                                                   const progsg__type *type);

static int progsg__parse_at(const progsg__parser *p, const char *text) {
    return progsg__lex_is(p->now.at, text);
}

static int progsg__parse_at_end(const progsg__parser *p) {
    return p->now.at->word->kind == PROGSG__LEX_END;
}

static int progsg__parse_accept(progsg__parser *p, const char *text) {
    int found = progsg__parse_at(p, text);
    p->now.at += found;
    return found;
}

PROGSG__NORETURN static void progsg__parse_fail(progsg__parser *p, const progsg__place *place,
                                                const char *message) {
    progsg__fail(p->job, PROGSG_BAD_SOURCE, place, "%s", message);
}

/* Refuses valid code, and says what to write instead. */
PROGSG__NORETURN static void progsg__parse_refuse(progsg__parser *p, const progsg__place *place,
                                                  const char *what, const char *remedy) {
    progsg__fail(p->job, PROGSG_UNSUPPORTED, place, "%s cannot be modelled; %s", what, remedy);
}

static void progsg__parse_assume(progsg__parser *p, progsg__place place, const char *text) {
    progsg__assumption assumption = {place, progsg__keep_text(p->job, text, strlen(text))};
    *PROGSG__APPEND(p->job, &p->job->keep, progsg__assumption, p->assumptions,
                    p->assumption_count) = assumption;
}

/* Names the likely cause of an error at a lexeme that was pasted from a document. */
static void progsg__parse_check_ascii(progsg__parser *p, const progsg__lexeme *lexeme) {
    for (const char *at = lexeme->word->text; *at && lexeme->word->kind == PROGSG__LEX_NAME; at++)
        if (*at & 0x80)
            progsg__parse_fail(p, &lexeme->place,
                               "this is not an ASCII character; retype the dash, quote or symbol");
}

PROGSG__NORETURN static void progsg__parse_expected(progsg__parser *p, const char *what) {
    const progsg__lexeme *at = p->now.at;
    if (progsg__parse_at_end(p))
        progsg__fail(p->job, PROGSG_BAD_SOURCE, &at->place,
                     "expected %s before the end of the file", what);
    progsg__parse_check_ascii(p, at);
    if (at->word->kind == PROGSG__LEX_OTHER && strpbrk(at->word->text, "\"'"))
        progsg__parse_fail(p, &at->place, "this quotation mark is never closed");
    progsg__fail(p->job, PROGSG_BAD_SOURCE, &at->place, "expected %s before '%s'", what,
                 at->word->text);
}

static progsg__lexeme *progsg__parse_expect(progsg__parser *p, const char *text) {
    if (progsg__parse_at(p, text)) return p->now.at++;
    char quoted[16];
    progsg__writer out = progsg__writer_make(quoted, sizeof quoted);
    progsg__write(&out, "'%s'", text);
    progsg__parse_expected(p, quoted);
}

static progsg__lexeme *progsg__parse_identifier(progsg__parser *p) {
    if (!progsg__lex_is_name(p->now.at)) progsg__parse_expected(p, "a name");
    return p->now.at++;
}

static const char *progsg__parse_keep(progsg__parser *p, const progsg__lexeme *name) {
    return name ? progsg__keep_text(p->job, name->word->text, (size_t)name->word->size) : "";
}

/* Each recursive rule calls this first, and decrements depth when it is done. */
static void progsg__parse_enter(progsg__parser *p) {
    if (++p->depth > PROGSG__MAX_NESTING)
        progsg__lex_over_limit(p->job, &p->now.at->place,
                               "the code nests too deeply, or a declaration rests on itself",
                               PROGSG__MAX_NESTING);
}

static void progsg__parse_count(progsg__parser *p, int32_t count, const char *what) {
    if (count >= PROGSG__MAX_LISTED)
        progsg__lex_over_limit(p->job, &p->now.at->place, what, PROGSG__MAX_LISTED);
}

/* The lexeme after the bracket that closes `open`. Only brackets of its own kind count. */
static progsg__lexeme *progsg__parse_after(progsg__parser *p, progsg__lexeme *open) {
    const char *close = progsg__lex_is(open, "(") ? ")" : progsg__lex_is(open, "[") ? "]" : "}";
    int32_t depth = 0;
    for (progsg__lexeme *at = open; at->word->kind != PROGSG__LEX_END; at++) {
        depth += (at->word == open->word) - progsg__lex_is(at, close);
        if (!depth) return at + 1;
    }
    progsg__fail(p->job, PROGSG_BAD_SOURCE, &open->place, "this '%s' is never closed; add '%s'",
                 open->word->text, close);
}

/* The lexeme after `at`, or after the brackets that it opens. */
static progsg__lexeme *progsg__parse_over(progsg__parser *p, progsg__lexeme *at) {
    return progsg__lex_among(at, "( [ {") ? progsg__parse_after(p, at) : at + 1;
}

/* The first of the listed lexemes outside brackets, or else a closing bracket or END. */
static progsg__lexeme *progsg__parse_until(progsg__parser *p, progsg__lexeme *at,
                                           const char *list) {
    while (at->word->kind != PROGSG__LEX_END && !progsg__lex_among(at, list) &&
           !progsg__lex_among(at, ") ] }"))
        at = progsg__parse_over(p, at);
    return at;
}

/* The lexeme after the template arguments that `open` begins, or where they break off. */
static progsg__lexeme *progsg__parse_angles(progsg__parser *p, progsg__lexeme *open) {
    progsg__lexeme *at = open + 1;
    for (int32_t depth = 1; depth > 0; at = progsg__parse_over(p, at)) {
        if (at->word->kind == PROGSG__LEX_END || progsg__lex_among(at, "; { } )")) break;
        depth += progsg__lex_is(at, "<") - progsg__lex_among(at, "> >>");
    }
    return at;
}

static progsg__lexeme *progsg__parse_past_attributes(progsg__parser *p, progsg__lexeme *at) {
    for (;;) {
        if (at->word->role == PROGSG__WORD_ATTRIBUTE && progsg__lex_is(at + 1, "("))
            at = progsg__parse_after(p, at + 1);
        else if (progsg__lex_is(at, "[") && progsg__lex_is(at + 1, "["))
            at = progsg__parse_after(p, at);
        else
            return at;
    }
}

static int32_t progsg__parse_index(const progsg__parser *p, const progsg__lexeme *at) {
    return (int32_t)(at - p->cpp->out.items);
}

/* The first pragma that stands after a lexeme. */
static int32_t progsg__parse_pragma_after(const progsg__parser *p, const progsg__lexeme *at) {
    int32_t low = 0;
    for (int32_t high = p->cpp->pragma_count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (p->cpp->pragmas[middle].position > progsg__parse_index(p, at))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Passes over the pragmas in code that has just been skipped. */
static void progsg__parse_skip_pragmas(progsg__parser *p) {
    p->now.next_pragma = progsg__parse_pragma_after(p, p->now.at - 1);
}

/* Accounts for lexemes that are read once more for a template. */
static void progsg__parse_spend(progsg__parser *p, const progsg__lexeme *first,
                                const progsg__lexeme *end) {
    p->reread += end - first + 1;
    if (p->reread > PROGSG__MAX_LEXEMES)
        progsg__lex_over_limit(p->job, &first->place, "templates expand to too many tokens",
                               PROGSG__MAX_LEXEMES);
}

/* Whether text can be inserted before a lexeme: no use of a macro spans the gap. */
static int progsg__parse_is_gap(const progsg__lexeme *at) {
    return at[-1].place.file != at->place.file || at[-1].end <= at->place.offset;
}

/* The place after a lexeme; it has no file if that is inside a macro. */
static progsg__place progsg__parse_place_after(const progsg__lexeme *at) {
    progsg__place place = {progsg__parse_is_gap(at + 1) ? at->place.file : NULL, at->end,
                           at->place.line};
    return place;
}

#endif
