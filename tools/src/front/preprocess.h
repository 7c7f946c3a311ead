/* The preprocessor: a source file, its includes and the -D options to one list of lexemes.
 *
 * The list starts with the built-in declarations and ends with END. Pragmas are listed apart, each
 * with its position. A header that cannot be found is noted, for the errors that it may cause. */
#ifndef PROGSG__PREPROCESS_H
#define PROGSG__PREPROCESS_H

#include "clauses.h"
#include "literal.h"
#include "system.h"

typedef struct progsg__header {
    const progsg__file *file; /* NULL if there is none at this path */
    int32_t is_once;
} progsg__header;

typedef struct progsg__cpp_input {
    progsg__lexer lexer;
    progsg__header *header;
    int32_t open_conditions; /* when it began */
} progsg__cpp_input;

typedef struct progsg__cpp_condition {
    progsg__place place;
    int32_t is_live;  /* its current group is being read */
    int32_t is_taken; /* no later group may be */
    int32_t has_else;
} progsg__cpp_condition;

typedef struct progsg__cpp {
    progsg__job *job;
    const progsg_parse_options *options;
    progsg__lex_table words;
    progsg__expander expander;
    progsg__cpp_input inputs[PROGSG__MAX_INCLUDE_DEPTH + 1];
    progsg__cpp_condition conditions[PROGSG__MAX_NESTING];
    int32_t input_count, condition_count, included_bytes;
    progsg__lexemes line, expanded; /* of the current directive */
    const progsg__lexeme *at;       /* in a #if's expression */
    int32_t depth;

    const progsg__file *file;
    const progsg__file **headers; /* those that were read, in the lasting arena */
    int32_t header_count;
    progsg__lexemes out;
    int32_t first_own; /* the first lexeme that is not built in */
    progsg__pragma_line *pragmas;
    int32_t pragma_count;
    uint64_t packing; /* a stack of `#pragma pack`, a byte each, with the current one lowest */
    int32_t is_cplusplus, has_system, has_cint;
    const char *missing[6]; /* the first headers that were not found */
    int32_t missing_count;
} progsg__cpp;

static progsg__cpp_input *progsg__cpp_top(progsg__cpp *cpp) {
    return &cpp->inputs[cpp->input_count - 1];
}

/* Reads the rest of a line, and an END. */
static const progsg__lexeme *progsg__cpp_line(progsg__cpp *cpp, progsg__lexer *lexer) {
    cpp->line.count = 0;
    do progsg__lex_append(cpp->job, &cpp->line, progsg__lex_next(lexer, 1));
    while (cpp->line.items[cpp->line.count - 1].word->kind != PROGSG__LEX_END);
    return cpp->line.items;
}

/* ---- #include ---- */

static int progsg__cpp_is_slash(char c) {
    return c == '/' || c == '\\';
}

/* directory/name without `./` or `x/../`, so that one file has one path. */
static progsg__lex_entry *progsg__cpp_path(progsg__cpp *cpp, const char *directory, size_t length,
                                           const char *name) {
    if (progsg__cpp_is_slash(name[0]) || (name[0] && name[1] == ':')) length = 0;
    size_t capacity = length + strlen(name) + 2, size = 0, fixed = 0;
    char *path = PROGSG__TEMP(cpp->job, char, capacity);
    progsg__writer out = progsg__writer_make(path, capacity);
    int needs_slash = length && !progsg__cpp_is_slash(directory[length - 1]);
    progsg__write(&out, "%.*s%s%s", (int)length, directory, needs_slash ? "/" : "", name);
    for (const char *at = path; *at;) {
        size_t part = strcspn(at, "/\\"), whole = part + (at[part] != 0);
        int is_parent = progsg__lex_find(at, part, ".."),
            is_root = !part && at <= path + 1 && at == path + fixed;
        if (is_parent && size > fixed) {
            for (size--; size > fixed && path[size - 1] != '/';) size--;
        } else if (is_root || (part && !progsg__lex_find(at, part, "."))) {
            memmove(path + size, at, whole);
            size += whole;
            if (whole > part) path[size - 1] = '/';
            if (is_parent || is_root) fixed = size;
        }
        at += whole;
    }
    return progsg__lex_intern(&cpp->words, path, size);
}

static progsg__header *progsg__cpp_header(progsg__cpp *cpp, progsg__lex_entry *path) {
    const progsg_parse_options *options = cpp->options;
    if (path->header) return path->header;
    path->header = PROGSG__TEMP(cpp->job, progsg__header, 1);
    const char *text = "";
    size_t size = 0;
    if (!options->read || !options->read(options->read_user, path->text, &text, &size))
        return path->header;
    path->header->file = progsg__lex_file(cpp->job, path->text, text, size);
    *PROGSG__APPEND(cpp->job, &cpp->job->keep, const progsg__file *, cpp->headers,
                    cpp->header_count) = path->header->file;
    return path->header;
}

/* Looks beside the including file for a quoted name, then in the include directories. Returns
 * NULL for a header that is built in or absent. */
static progsg__header *progsg__cpp_search(progsg__cpp *cpp, const char *name, int is_quoted) {
    if (progsg__system_is_vendor(name)) return NULL;
    progsg__header *header;
    if (is_quoted) {
        const char *from = progsg__cpp_top(cpp)->lexer.file->name;
        size_t length = strlen(from);
        while (length && !progsg__cpp_is_slash(from[length - 1])) length--;
        header = progsg__cpp_header(cpp, progsg__cpp_path(cpp, from, length, name));
        if (header->file) return header;
    }
    if (progsg__system_is_standard(name)) return NULL;
    for (const char *const *dir = cpp->options->include_dirs; dir && *dir; dir++) {
        header = progsg__cpp_header(cpp, progsg__cpp_path(cpp, *dir, strlen(*dir), name));
        if (header->file) return header;
    }
    return NULL;
}

static int progsg__cpp_is_built_in(const char *name) {
    return progsg__system_is_vendor(name) || progsg__system_is_standard(name);
}

/* Reads "name" or <name> at *cursor. */
static const char *progsg__cpp_header_name(progsg__cpp *cpp, const progsg__lexeme **cursor) {
    const progsg__lexeme *first = *cursor, *at = first;
    if (at->word->kind == PROGSG__LEX_STRING) {
        ++*cursor;
        return progsg__lex_intern(&cpp->words, at->word->text + 1, (size_t)at->word->size - 2)
            ->text;
    }
    while (at->word->kind != PROGSG__LEX_END && !progsg__lex_is(at, ">")) at++;
    if (!progsg__lex_is(first, "<") || !progsg__lex_is(at, ">"))
        progsg__macro_fail(&cpp->expander, first,
                           "expected a header's name, as \"name\" or <name>");
    *cursor = at + 1;
    return progsg__lex_join(cpp->job, &cpp->job->scratch, first + 1, (int32_t)(at - first) - 1);
}

static void progsg__cpp_define_system(progsg__cpp *cpp) {
    const progsg__file file = {"<built-in>", progsg__system_macros, 0};
    progsg__lexer lexer = progsg__lex_open(&cpp->words, &file);
    cpp->has_system = 1;
    for (; file.text[lexer.at]; lexer.at++) {
        const progsg__lexeme *line = progsg__cpp_line(cpp, &lexer);
        if (!line->word->macro) progsg__macro_define(&cpp->expander, line);
    }
}

static void progsg__cpp_note_missing(progsg__cpp *cpp, const char *name) {
    for (int32_t i = 0; i < cpp->missing_count; i++)
        if (strcmp(cpp->missing[i], name) == 0) return;
    if (cpp->missing_count < PROGSG__COUNT(cpp->missing)) cpp->missing[cpp->missing_count++] = name;
}

static void progsg__cpp_open(progsg__cpp *cpp, progsg__header *header) {
    progsg__cpp_input input = {progsg__lex_open(&cpp->words, header->file), header,
                               cpp->condition_count};
    cpp->inputs[cpp->input_count++] = input;
}

static void progsg__cpp_include(progsg__cpp *cpp, const progsg__lexeme *at) {
    progsg__place place = at->place;
    if (at->word->kind == PROGSG__LEX_NAME) {
        cpp->expanded.count = 0;
        progsg__macro_expand(&cpp->expander, at, cpp->line.count - 2, &cpp->expanded);
        progsg__lex_append(cpp->job, &cpp->expanded, progsg__lex_end(&cpp->words, *at));
        at = cpp->expanded.items;
    }
    int is_quoted = at->word->kind == PROGSG__LEX_STRING;
    const char *name = progsg__cpp_header_name(cpp, &at);
    progsg__header *header = progsg__cpp_search(cpp, name, is_quoted);
    if (!header) {
        cpp->has_cint |= strcmp(name, "ap_cint.h") == 0;
        if (!cpp->is_cplusplus && strcmp(name, "complex.h") == 0)
            progsg__lex_word(&cpp->words, "complex")->role = PROGSG__WORD_BASIC;
        if (!progsg__cpp_is_built_in(name)) progsg__cpp_note_missing(cpp, name);
        if (!cpp->has_system) progsg__cpp_define_system(cpp);
        return;
    }
    if (header->is_once) return;
    if (cpp->input_count > PROGSG__MAX_INCLUDE_DEPTH)
        progsg__lex_over_limit(cpp->job, &place,
                               "includes nest too deeply, as when a guard is missing",
                               PROGSG__MAX_INCLUDE_DEPTH);
    cpp->included_bytes += header->file->size;
    if (cpp->included_bytes > PROGSG__MAX_INCLUDED_BYTES)
        progsg__lex_over_limit(cpp->job, &place, "too many bytes are included",
                               PROGSG__MAX_INCLUDED_BYTES);
    progsg__cpp_open(cpp, header);
}

/* ---- #if ---- */

static void progsg__cpp_expect(progsg__cpp *cpp, const char *text) {
    if (!progsg__lex_is(cpp->at, text))
        progsg__fail(cpp->job, PROGSG_BAD_SOURCE, &cpp->at->place, "expected '%s' in #if", text);
    cpp->at++;
}

static void progsg__cpp_enter(progsg__cpp *cpp) {
    if (++cpp->depth > PROGSG__MAX_NESTING)
        progsg__lex_over_limit(cpp->job, &cpp->at->place, "#if nests too deeply",
                               PROGSG__MAX_NESTING);
}

static progsg__literal progsg__cpp_choice(progsg__cpp *cpp, int is_live);

/* A name that is no macro: zero, but for `true` and the compilers' feature tests. */
static int progsg__cpp_name_value(progsg__cpp *cpp, const progsg__lexeme *name, int is_live) {
    if (progsg__lex_is(name, "true")) return cpp->is_cplusplus || cpp->has_system;
    if (!progsg__lex_is(cpp->at, "(")) return 0;
    if (is_live && strncmp(name->word->text, "__has_", 6) != 0)
        progsg__fail(cpp->job, PROGSG_BAD_SOURCE, &name->place, "macro '%s' is not defined",
                     name->word->text);
    int found = 0, is_quoted = (++cpp->at)->word->kind == PROGSG__LEX_STRING;
    if (progsg__lex_is(name, "__has_include")) {
        const char *header = progsg__cpp_header_name(cpp, &cpp->at);
        found = progsg__cpp_is_built_in(header) || progsg__cpp_search(cpp, header, is_quoted);
    }
    while (cpp->at->word->kind != PROGSG__LEX_END && !progsg__lex_is(cpp->at, ")")) cpp->at++;
    progsg__cpp_expect(cpp, ")");
    return found;
}

static progsg__literal progsg__cpp_operand(progsg__cpp *cpp, int is_live) {
    progsg__literal value = {0, 64, 0, 0, 0};
    progsg__cpp_enter(cpp);
    const progsg__lexeme *first = cpp->at++;
    progsg__lex_kind kind = first->word->kind;
    if (progsg__lex_is(first, "(")) {
        value = progsg__cpp_choice(cpp, is_live);
        progsg__cpp_expect(cpp, ")");
    } else if (progsg__lex_among(first, "+ - ~ !")) {
        char op = first->word->text[0];
        value = progsg__cpp_operand(cpp, is_live);
        if (op == '-') value.integer = progsg__literal_wrap(0 - (uint64_t)value.integer, 64, 0);
        if (op == '~') value.integer = ~value.integer;
        if (op == '!') value.integer = !value.integer, value.is_unsigned = 0;
    } else if (kind == PROGSG__LEX_NAME) {
        value.integer = progsg__cpp_name_value(cpp, first, is_live);
    } else if (kind == PROGSG__LEX_NUMBER || kind == PROGSG__LEX_CHAR) {
        value = progsg__literal_read(cpp->job, first);
        value.is_unsigned &= value.integer < 0 || strpbrk(first->word->text, "uU") != NULL;
    } else {
        value.is_real = 1;
    }
    if (value.is_real) progsg__macro_fail(&cpp->expander, first, "expected an integer in #if");
    cpp->depth--;
    return value;
}

static progsg__literal progsg__cpp_binary(progsg__cpp *cpp, int32_t least, int is_live) {
    progsg__cpp_enter(cpp);
    progsg__literal a = progsg__cpp_operand(cpp, is_live);
    while (cpp->at->word->precedence >= least) {
        const progsg__lexeme *sign = cpp->at++;
        progsg__operator op = (progsg__operator)sign->word->op;
        int is_decided = op == (a.integer ? PROGSG__DO_OR_ELSE : PROGSG__DO_AND_THEN);
        progsg__literal b =
            progsg__cpp_binary(cpp, sign->word->precedence + 1, is_live && !is_decided);
        if (!progsg__literal_shifts(op)) a.is_unsigned |= b.is_unsigned;
        if (!progsg__literal_apply(op, a.integer, b.integer, a.is_unsigned, &a.integer) && is_live)
            progsg__macro_fail(&cpp->expander, sign, "#if divides by zero or shifts out of range");
        if (op >= PROGSG__DO_LT) a.is_unsigned = 0;
    }
    cpp->depth--;
    return a;
}

static progsg__literal progsg__cpp_choice(progsg__cpp *cpp, int is_live) {
    progsg__literal test = progsg__cpp_binary(cpp, 1, is_live);
    if (!progsg__lex_is(cpp->at, "?")) return test;
    progsg__cpp_enter(cpp);
    cpp->at++;
    progsg__literal yes = progsg__cpp_choice(cpp, is_live && test.integer);
    progsg__cpp_expect(cpp, ":");
    progsg__literal no = progsg__cpp_choice(cpp, is_live && !test.integer);
    yes.is_unsigned = no.is_unsigned |= yes.is_unsigned;
    cpp->depth--;
    return test.integer ? yes : no;
}

static int progsg__cpp_is_defined(progsg__cpp *cpp, const progsg__lexeme *name) {
    if (name->word->kind != PROGSG__LEX_NAME)
        progsg__macro_fail(&cpp->expander, name, "expected a macro's name");
    return name->word->macro || progsg__lex_is(name, "__has_include");
}

/* Reads what follows `defined`, and gives 0 or 1. */
static progsg__lex_entry *progsg__cpp_defined(progsg__cpp *cpp) {
    int has_parentheses = progsg__macro_opens(&cpp->expander);
    progsg__lexeme next = progsg__macro_raw(&cpp->expander);
    progsg__lex_entry *word =
        progsg__lex_word(&cpp->words, progsg__cpp_is_defined(cpp, &next) ? "1" : "0");
    word->kind = PROGSG__LEX_NUMBER;
    if (!has_parentheses) return word;
    next = progsg__macro_raw(&cpp->expander);
    if (!progsg__lex_is(&next, ")"))
        progsg__macro_fail(&cpp->expander, &next, "expected ')' after 'defined'");
    return word;
}

/* Whether the group under the current line's #if, #ifdef, #elif and so on is read. */
static int progsg__cpp_holds(progsg__cpp *cpp, const progsg__lexeme *line) {
    if (progsg__lex_is(line, "else")) return 1;
    if (!progsg__lex_among(line, "if elif"))
        return progsg__cpp_is_defined(cpp, line + 1) == !strstr(line->word->text, "ndef");
    progsg__lexeme lexeme;
    progsg__macro_feed(&cpp->expander, line + 1, cpp->line.count - 2);
    cpp->expanded.count = 0;
    do {
        lexeme = progsg__macro_next(&cpp->expander);
        if (progsg__lex_is(&lexeme, "defined")) lexeme.word = progsg__cpp_defined(cpp);
        progsg__macro_push(&cpp->expander, &cpp->expanded, lexeme);
    } while (lexeme.word->kind != PROGSG__LEX_END);
    cpp->at = cpp->expanded.items;
    int holds = progsg__cpp_choice(cpp, 1).integer != 0;
    if (cpp->at->word->kind != PROGSG__LEX_END)
        progsg__macro_fail(&cpp->expander, cpp->at, "expected an operator in #if");
    return holds;
}

static int progsg__cpp_is_live(const progsg__cpp *cpp) {
    return !cpp->condition_count || cpp->conditions[cpp->condition_count - 1].is_live;
}

static void progsg__cpp_conditional(progsg__cpp *cpp, const progsg__lexeme *line) {
    if (line->word->text[0] == 'i') {
        progsg__cpp_condition opened = {line->place, 0, !progsg__cpp_is_live(cpp), 0};
        if (cpp->condition_count == PROGSG__MAX_NESTING)
            progsg__lex_over_limit(cpp->job, &line->place, "#if nests too deeply",
                                   PROGSG__MAX_NESTING);
        cpp->conditions[cpp->condition_count++] = opened;
    } else if (cpp->condition_count == progsg__cpp_top(cpp)->open_conditions) {
        progsg__fail(cpp->job, PROGSG_BAD_SOURCE, &line->place, "#%s has no #if", line->word->text);
    } else if (progsg__lex_is(line, "endif")) {
        cpp->condition_count--;
        return;
    }
    progsg__cpp_condition *condition = &cpp->conditions[cpp->condition_count - 1];
    if (condition->has_else)
        progsg__fail(cpp->job, PROGSG_BAD_SOURCE, &line->place, "#%s follows #else",
                     line->word->text);
    condition->has_else = progsg__lex_is(line, "else");
    condition->is_live = !condition->is_taken && progsg__cpp_holds(cpp, line);
    condition->is_taken |= condition->is_live;
}

/* ---- Directives ---- */

/* "(" ["push" | "pop"] [[","] number] ")" */
static void progsg__cpp_pack(progsg__cpp *cpp, const progsg__lexeme *at) {
    for (; at->word->kind != PROGSG__LEX_END; at++) {
        int power = progsg__lex_among(at, "1 2 4 8 16");
        if (progsg__lex_is(at, "push")) cpp->packing = cpp->packing << 8 | (cpp->packing & 255);
        if (progsg__lex_is(at, "pop")) cpp->packing >>= 8;
        if (power || (progsg__lex_is(at, "(") && progsg__lex_among(at + 1, ") 0")))
            cpp->packing = cpp->packing >> 8 << 8 | 1u << power >> 1;
    }
}

static void progsg__cpp_pragma(progsg__cpp *cpp, const progsg__lexeme *words, progsg__place place,
                               int32_t end) {
    progsg__pragma_line line = {NULL, NULL, NULL, cpp->out.count, 0, 0, NULL};
    if (progsg__lex_is(words, "once")) progsg__cpp_top(cpp)->header->is_once = 1;
    if (progsg__lex_is(words, "pack")) progsg__cpp_pack(cpp, words + 1);
    if (!progsg__clauses_pragma(&cpp->expander, words, &line)) return;
    line.pragma->place = place;
    line.pragma->end = end;
    *PROGSG__APPEND(cpp->job, &cpp->job->scratch, progsg__pragma_line, cpp->pragmas,
                    cpp->pragma_count) = line;
}

/* _Pragma ( string ) */
static void progsg__cpp_pragma_operator(progsg__cpp *cpp, const progsg__lexeme *name) {
    progsg__lexeme parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = progsg__macro_next(&cpp->expander);
        if (i == 1 ? parts[i].word->kind != PROGSG__LEX_STRING
                   : !progsg__lex_is(parts + i, i ? ")" : "("))
            progsg__macro_fail(&cpp->expander, name, "_Pragma takes one string in parentheses");
    }
    const progsg__lex_entry *string = parts[1].word;
    char *text = PROGSG__TEMP(cpp->job, char, string->size), *out = text;
    for (const char *at = strchr(string->text, '"') + 1; at < string->text + string->size - 1;
         at++) {
        at += at[0] == '\\' && (at[1] == '\\' || at[1] == '"');
        *out++ = *at;
    }
    progsg__lexemes words = {NULL, 0, 0};
    progsg__lex_text(&cpp->words, text, name, &words);
    progsg__lex_append(cpp->job, &words, progsg__lex_end(&cpp->words, *name));
    progsg__cpp_pragma(cpp, words.items, name->place, 0);
}

static void progsg__cpp_directive(progsg__cpp *cpp, progsg__place hash) {
    const progsg__lexeme *line = progsg__cpp_line(cpp, &progsg__cpp_top(cpp)->lexer);
    if (progsg__lex_among(line, "if ifdef ifndef elif elifdef elifndef else endif")) {
        progsg__cpp_conditional(cpp, line);
    } else if (!progsg__cpp_is_live(cpp) || line->word->kind == PROGSG__LEX_END) {
        return;
    } else if (progsg__lex_is(line, "define")) {
        progsg__macro_define(&cpp->expander, line + 1);
    } else if (progsg__lex_is(line, "undef")) {
        if (progsg__cpp_is_defined(cpp, line + 1)) line[1].word->macro = NULL;
    } else if (progsg__lex_is(line, "include")) {
        progsg__cpp_include(cpp, line + 1);
    } else if (progsg__lex_is(line, "pragma")) {
        progsg__cpp_pragma(cpp, line + 1, hash, line[cpp->line.count - 2].end);
    } else if (progsg__lex_is(line, "error")) {
        progsg__fail(cpp->job, PROGSG_BAD_SOURCE, &hash, "#%s",
                     progsg__lex_join(cpp->job, &cpp->job->scratch, line, cpp->line.count - 1));
    } else if (line->word->kind != PROGSG__LEX_NUMBER &&
               !progsg__lex_among(line, "line warning ident")) {
        progsg__fail(cpp->job, PROGSG_BAD_SOURCE, &hash, "#%s is not a preprocessor directive",
                     line->word->text);
    }
}

/* The next lexeme of the files that is in no directive and no skipped group. */
static progsg__lexeme progsg__cpp_source(void *user) {
    progsg__cpp *cpp = (progsg__cpp *)user;
    for (;;) {
        progsg__cpp_input *input = progsg__cpp_top(cpp);
        progsg__lexeme lexeme = progsg__lex_next(&input->lexer, 0);
        if (lexeme.word->kind == PROGSG__LEX_END) {
            if (cpp->condition_count > input->open_conditions)
                progsg__fail(cpp->job, PROGSG_BAD_SOURCE,
                             &cpp->conditions[cpp->condition_count - 1].place,
                             "this conditional is never closed; add #endif");
            if (cpp->input_count == 1) return lexeme;
            cpp->input_count--;
        } else if (lexeme.starts_line && progsg__lex_is(&lexeme, "#")) {
            progsg__cpp_directive(cpp, lexeme.place);
        } else if (progsg__cpp_is_live(cpp)) {
            return lexeme;
        }
    }
}

/* Appends a whole file to the output, and returns its END. */
static progsg__lexeme progsg__cpp_read(progsg__cpp *cpp, progsg__header *header) {
    cpp->input_count = 0;
    progsg__cpp_open(cpp, header);
    for (;;) {
        progsg__lexeme lexeme = progsg__macro_next(&cpp->expander);
        if (lexeme.word->kind == PROGSG__LEX_END) return lexeme;
        if (cpp->out.count == PROGSG__MAX_LEXEMES)
            progsg__lex_over_limit(cpp->job, &lexeme.place, "the source has too many tokens",
                                   PROGSG__MAX_LEXEMES);
        lexeme.packing = (uint8_t)cpp->packing;
        if (progsg__lex_is(&lexeme, "_Pragma"))
            progsg__cpp_pragma_operator(cpp, &lexeme);
        else
            progsg__lex_append(cpp->job, &cpp->out, lexeme);
    }
}

static void progsg__cpp_read_text(progsg__cpp *cpp, const char *name, const char *text) {
    progsg__header *header = PROGSG__TEMP(cpp->job, progsg__header, 1);
    header->file = progsg__lex_file(cpp->job, name, text, strlen(text));
    progsg__cpp_read(cpp, header);
}

/* NAME or NAME=VALUE */
static void progsg__cpp_define_option(progsg__cpp *cpp, const char *option) {
    size_t size = strlen(option) + 16, length = strcspn(option, "="), name = 0;
    while (progsg__lex_in_name(option + name)) name++;
    if (!name || progsg__lex_is_digit(*option) || (name < length && option[name] != '(') ||
        strpbrk(option, "\r\n"))
        progsg__fail(cpp->job, PROGSG_BAD_INPUT, NULL, "-D takes NAME or NAME=VALUE, not '%s'",
                     option);
    progsg__writer out = progsg__writer_make(PROGSG__TEMP(cpp->job, char, size), size);
    progsg__write(&out, "#define %.*s %s", (int)length, option,
                  option[length] ? option + length + 1 : "1");
    progsg__cpp_read_text(cpp, "<-D option>", out.data);
}

static int progsg__cpp_has_extension(const char *name, const char *list) {
    const char *dot = strrchr(name, '.');
    return dot && progsg__lex_find(dot + 1, strlen(dot + 1), list);
}

static void progsg__cpp_predefine(progsg__cpp *cpp) {
    static const char *const computed[] = {"__LINE__", "__FILE__", "__COUNTER__"};
    progsg__macro *macro = PROGSG__TEMP(cpp->job, progsg__macro, 1);
    macro->is_computed = 1;
    for (int i = 0; i < PROGSG__COUNT(computed); i++)
        progsg__lex_word(&cpp->words, computed[i])->macro = macro;
    progsg__system_name_keywords(&cpp->words);
    progsg__literal_name_operators(&cpp->words);
    progsg__cpp_read_text(cpp, "<built-in>", progsg__system_declarations);
    progsg__cpp_read_text(cpp, "<built-in>",
                          cpp->is_cplusplus ? progsg__system_templates
                                            : "#define __STDC_VERSION__ 199901L");
    for (const char *const *option = cpp->options->defines; option && *option; option++)
        progsg__cpp_define_option(cpp, *option);
}

static progsg__cpp *progsg__cpp_create(progsg__job *job, const progsg_parse_options *options) {
    progsg__cpp *cpp = PROGSG__TEMP(job, progsg__cpp, 1);
    cpp->job = cpp->words.job = cpp->expander.job = job;
    cpp->options = options;
    cpp->expander.words = &cpp->words;
    cpp->expander.source = progsg__cpp_source;
    cpp->expander.user = cpp;
    return cpp;
}

static void progsg__cpp_run(progsg__cpp *cpp, const char *source, size_t size) {
    const char *name = cpp->options->name ? cpp->options->name : "<source>";
    cpp->is_cplusplus = progsg__cpp_has_extension(name, "cpp cc cxx c++ C CPP hpp hh hxx");
    progsg__cpp_predefine(cpp);
    cpp->first_own = cpp->out.count;
    progsg__header *header = PROGSG__TEMP(cpp->job, progsg__header, 1);
    header->file = cpp->file = progsg__lex_file(cpp->job, name, source, size);
    progsg__cpp_path(cpp, "", 0, name)->header = header;
    progsg__lexeme end = progsg__cpp_read(cpp, header);
    /* The parser may look two lexemes ahead of any that it has not yet checked. */
    for (int i = 0; i < 3; i++) progsg__lex_append(cpp->job, &cpp->out, end);
}

#endif
