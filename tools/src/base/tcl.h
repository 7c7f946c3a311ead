/* Tcl: a file's text in, the words of one command after another out. Nothing is run, but the
 * variables that plain `set` commands define are substituted.
 *
 * Vitis's hls_config.cfg says the same in lines of key=value, and each of those comes out as the
 * command that it stands for. */
#ifndef PROGSG__BASE_TCL_H
#define PROGSG__BASE_TCL_H

#include "text.h"

enum { PROGSG__TCL_MAX_VARIABLES = 256, PROGSG__TCL_MAX_GROWTH = 1024 /* of a word, in bytes */ };

static const char progsg__tcl_prefix[] = "set_directive_";

typedef struct progsg__tcl_variable {
    const char *name, *value; /* value is NULL when only running the script would tell it */
} progsg__tcl_variable;

typedef struct progsg__tcl_word {
    char *text; /* in job->keep */
    progsg__place place;
    int32_t is_computed; /* it holds a [command], or a $variable of unknown value */
} progsg__tcl_word;

typedef struct progsg__tcl_reader {
    progsg__job *job;
    progsg__place at;
    char *buffer; /* with room for any word */
    progsg__tcl_word *words;
    progsg__tcl_variable *variables;
    int32_t word_count, variable_count;
    int32_t is_config;
} progsg__tcl_reader;

static char progsg__tcl_peek(const progsg__tcl_reader *reader, int ahead) {
    return reader->at.file->text[reader->at.offset + ahead];
}

/* Takes a backslash at the end of a line, which stands for a space. */
static int progsg__tcl_continuation(progsg__tcl_reader *reader) {
    if (progsg__tcl_peek(reader, 0) != '\\') return 0;
    if (progsg__tcl_peek(reader, 1) != '\n' && progsg__tcl_peek(reader, 1) != '\r') return 0;
    for (int32_t line = reader->at.line; reader->at.line == line;)
        progsg__text_advance(&reader->at);
    return 1;
}

static progsg__tcl_variable *progsg__tcl_find(const progsg__tcl_reader *reader, const char *name,
                                              size_t size) {
    for (int32_t i = 0; i < reader->variable_count; i++) {
        progsg__tcl_variable *variable = &reader->variables[i];
        if (strncmp(variable->name, name, size) == 0 && !variable->name[size]) return variable;
    }
    return NULL;
}

/* Takes the name or {name} after a `$`, and gives its value, if that is known and fits in room. */
static const char *progsg__tcl_substitute(progsg__tcl_reader *reader, size_t room) {
    int is_braced = progsg__tcl_peek(reader, 0) == '{';
    const char *name = reader->at.file->text + reader->at.offset + is_braced;
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    const progsg__tcl_variable *variable = progsg__tcl_find(reader, name, size);
    if (!variable || !variable->value || strlen(variable->value) > room ||
        (is_braced ? name[size] != '}' : name[size] == '('))
        return NULL;
    reader->at.offset += (int32_t)size + 2 * is_braced;
    return variable->value;
}

/* word: "{" balanced text "}" | '"' text '"' | text up to white space or ";" */
static void progsg__tcl_read_word(progsg__tcl_reader *reader) {
    progsg__job *job = reader->job;
    progsg__tcl_word *word =
        PROGSG__APPEND(job, &job->scratch, progsg__tcl_word, reader->words, reader->word_count);
    char first = progsg__tcl_peek(reader, 0);
    int is_enclosed = first == '{' || first == '"';
    int32_t size = 0, braces = 1, brackets = 0;
    size_t room = PROGSG__TCL_MAX_GROWTH;
    const char *value;
    word->place = reader->at;
    for (reader->at.offset += is_enclosed;;) {
        int is_break = progsg__tcl_continuation(reader);
        char letter = (char)(is_break ? ' ' : progsg__tcl_peek(reader, 0));
        if (!letter && (is_enclosed || brackets))
            progsg__fail(job, PROGSG_BAD_INPUT, &word->place,
                         "the quote, brace or bracket here is never closed");
        if (!is_enclosed && !brackets && strchr(" \t\r\n;", letter)) break;
        if (!is_break) progsg__text_advance(&reader->at);
        if (letter == '\\' && progsg__tcl_peek(reader, 0)) {
            letter = progsg__tcl_peek(reader, 0);
            reader->at.offset++;
        } else if (first == '{') {
            braces += (letter == '{') - (letter == '}');
            if (!braces) break;
        } else if (first == '"' && letter == '"' && !brackets) {
            break;
        } else if (letter == '$' && (value = progsg__tcl_substitute(reader, room)) != NULL) {
            for (; *value; room--) reader->buffer[size++] = *value++;
            continue;
        } else {
            brackets += (letter == '[') - (letter == ']' && brackets);
            word->is_computed |= letter == '$' || letter == '[';
        }
        reader->buffer[size++] = letter;
    }
    word->text = progsg__keep_text(job, reader->buffer, (size_t)size);
}

/* Follows `set name value`, and forgets the variables that another command may change. */
static void progsg__tcl_note_variables(progsg__tcl_reader *reader) {
    const progsg__tcl_word *words = reader->words;
    if (strcmp(words[0].text, "set") == 0 && reader->word_count == 3) {
        progsg__tcl_variable *variable =
            progsg__tcl_find(reader, words[1].text, strlen(words[1].text));
        if (!variable && reader->variable_count == PROGSG__TCL_MAX_VARIABLES) return;
        if (!variable)
            variable = PROGSG__APPEND(reader->job, &reader->job->scratch, progsg__tcl_variable,
                                      reader->variables, reader->variable_count);
        variable->name = words[1].text;
        int is_known = !words[2].is_computed && strlen(words[2].text) <= PROGSG__TCL_MAX_GROWTH;
        variable->value = is_known ? words[2].text : NULL;
        return;
    }
    static const char *const changers[] = {"incr",    "append", "lappend", "unset", "if",  "for",
                                           "foreach", "while",  "switch",  "catch", "eval"};
    for (int i = 0; i < PROGSG__COUNT(changers); i++) {
        if (strcmp(words[0].text, changers[i]) != 0) continue;
        for (int32_t v = 0; v < reader->variable_count; v++)
            for (int32_t w = 1; w < reader->word_count; w++)
                if (strstr(words[w].text, reader->variables[v].name))
                    reader->variables[v].value = NULL;
    }
}

static void progsg__tcl_read_words(progsg__tcl_reader *reader) {
    int in_comment = 0;
    for (char letter; (letter = progsg__tcl_peek(reader, 0)) != 0;) {
        if (progsg__tcl_continuation(reader)) continue;
        int ends = letter == '\n' || letter == '\r' || (letter == ';' && !in_comment);
        if (ends && reader->word_count) break;
        in_comment = !ends && (in_comment || (letter == '#' && !reader->word_count));
        if (ends || in_comment || letter == ' ' || letter == '\t')
            progsg__text_advance(&reader->at);
        else
            progsg__tcl_read_word(reader);
    }
    if (reader->word_count) progsg__tcl_note_variables(reader);
}

/* ---- hls_config.cfg ---- */

static const char *progsg__tcl_here(const progsg__tcl_reader *reader) {
    return reader->at.file->text + reader->at.offset;
}

/* Moves over the text up to any of ends, or over a text in quotes, and the blanks after it. */
static const char *progsg__tcl_take(progsg__tcl_reader *reader, const char *ends) {
    const char *text = progsg__tcl_here(reader);
    size_t quotes = *text == '"' && text[1 + strcspn(text + 1, "\"\r\n")] == '"';
    size_t size = strcspn(text + quotes, quotes ? "\"" : ends), end = size + 2 * quotes;
    reader->at.offset += (int32_t)(end + strspn(text + end, " \t"));
    while (size && strchr(" \t", text[quotes + size - 1])) size--;
    return progsg__keep_text(reader->job, text + quotes, size);
}

static int progsg__tcl_take_equals(progsg__tcl_reader *reader) {
    if (progsg__tcl_peek(reader, 0) != '=') return 0;
    reader->at.offset += 1 + (int32_t)strspn(progsg__tcl_here(reader) + 1, " \t");
    return 1;
}

static void progsg__tcl_add_word(progsg__tcl_reader *reader, progsg__place place,
                                 const char *prefix, const char *text) {
    progsg__job *job = reader->job;
    progsg__tcl_word *word =
        PROGSG__APPEND(job, &job->scratch, progsg__tcl_word, reader->words, reader->word_count);
    size_t capacity = strlen(prefix) + strlen(text) + 1;
    progsg__writer out = progsg__writer_make(PROGSG__KEEP(job, char, capacity), capacity);
    progsg__write(&out, "%s%s", prefix, text);
    word->text = out.data;
    word->place = place;
}

/* After "syn.directive." name "=": (key "=" value | flag | word)* */
static void progsg__tcl_read_clauses(progsg__tcl_reader *reader) {
    static const char *const flags[] = {"off", "rewind", "enable_flush", "skip_exit_check",
                                        "recursive"};
    while (!strchr("#\r\n", progsg__tcl_peek(reader, 0))) {
        progsg__place place = reader->at;
        const char *word = progsg__tcl_take(reader, "= \t\r\n");
        int has_value = progsg__tcl_take_equals(reader), is_option = has_value;
        for (int i = 0; i < PROGSG__COUNT(flags); i++) is_option |= strcmp(word, flags[i]) == 0;
        progsg__tcl_add_word(reader, place, is_option ? "-" : "", word);
        place = reader->at;
        if (has_value) progsg__tcl_add_word(reader, place, "", progsg__tcl_take(reader, " \t\r\n"));
    }
}

/* key "=" value. A key that stands for no command comes out as it is. */
static void progsg__tcl_read_setting(progsg__tcl_reader *reader) {
    static const char directive[] = "syn.directive.";
    static const char *const commands[][3] = {
        {"part", "set_part", NULL},
        {"platform", "set_part", NULL},
        {"clock", "create_clock", "-period"},
        {"flow_target", "open_solution", "-flow_target"},
        {"syn.top", "set_top", NULL},
        {"syn.file", "add_files", NULL},
        {"syn.cflags", "add_files", "-cflags"},
        {"syn.file_cflags", "add_files", "-cflags"},
        {"syn.compile.pipeline_loops", "config_compile", "-pipeline_loops"},
        {"syn.compile.unsafe_math_optimizations", "config_compile", "-unsafe_math_optimizations"}};
    progsg__place place = reader->at;
    const char *key = progsg__tcl_take(reader, "= \t\r\n"), *option = NULL;
    if (!progsg__tcl_take_equals(reader))
        progsg__fail(reader->job, PROGSG_BAD_INPUT, &place,
                     "expected key=value, as in the rest of this configuration file");
    if (strncmp(key, "hls.", 4) == 0) key += 4;
    if (strncmp(key, directive, strlen(directive)) == 0) {
        progsg__tcl_add_word(reader, place, progsg__tcl_prefix, key + strlen(directive));
        progsg__tcl_read_clauses(reader);
        return;
    }
    for (int i = 0; i < PROGSG__COUNT(commands); i++)
        if (strcmp(key, commands[i][0]) == 0) key = commands[i][1], option = commands[i][2];
    progsg__tcl_add_word(reader, place, "", key);
    if (option) progsg__tcl_add_word(reader, place, "", option);
    place = reader->at;
    progsg__tcl_add_word(reader, place, "", progsg__tcl_take(reader, "#\r\n"));
}

/* Moves over white space, and over the lines that start with one of the marks. */
static void progsg__tcl_skip_lines(progsg__tcl_reader *reader, const char *marks) {
    for (char letter; (letter = progsg__tcl_peek(reader, 0)) != 0;) {
        if (strchr(marks, letter))
            reader->at.offset += (int32_t)strcspn(progsg__tcl_here(reader), "\r\n");
        else if (strchr(" \t\r\n", letter))
            progsg__text_advance(&reader->at);
        else
            break;
    }
}

/* No Tcl script starts with [section] or key=value. */
static int progsg__tcl_is_config(progsg__tcl_reader reader) {
    progsg__tcl_skip_lines(&reader, "#;");
    const char *text = progsg__tcl_here(&reader), *after = text + strcspn(text, "= \t\r\n");
    return *text == '[' || after[strspn(after, " \t")] == '=';
}

/* ---- Either ---- */

/* Reads the next command's words. Returns 0 at the end of the file. */
PROGSG__FN int progsg__tcl_read_command(progsg__tcl_reader *reader) {
    reader->words = NULL;
    reader->word_count = 0;
    if (!reader->is_config) {
        progsg__tcl_read_words(reader);
        return reader->word_count;
    }
    progsg__tcl_skip_lines(reader, "#;[");
    if (progsg__tcl_peek(reader, 0)) progsg__tcl_read_setting(reader);
    return reader->word_count;
}

PROGSG__FN progsg__tcl_reader progsg__tcl_open(progsg__job *job, const progsg__file *file) {
    progsg__tcl_reader reader;
    memset(&reader, 0, sizeof reader);
    reader.job = job;
    reader.at = progsg__text_start(file);
    reader.buffer = PROGSG__TEMP(job, char, file->size + PROGSG__TCL_MAX_GROWTH + 1);
    reader.is_config = progsg__tcl_is_config(reader);
    return reader;
}

/* Refuses the current command unless all its words are known. */
PROGSG__FN void progsg__tcl_check_known(const progsg__tcl_reader *reader) {
    for (int32_t w = 0; w < reader->word_count; w++)
        if (reader->words[w].is_computed)
            progsg__fail(reader->job, PROGSG_UNSUPPORTED, &reader->words[w].place,
                         "Tcl's commands are not evaluated, nor variables without a plain 'set'; "
                         "write the value itself");
}

#endif
