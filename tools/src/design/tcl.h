/* Vitis's Tcl directives: a file of set_directive_* commands in, the equivalent pragmas added to
 * the draft. Words are read as Tcl reads them, but nothing is substituted or run. */
#ifndef PROGSG__TCL_H
#define PROGSG__TCL_H

#include "../base/json.h"
#include "directives.h"

static const char progsg__tcl_prefix[] = "set_directive_";

/* Options that take no value. */
static const char progsg__tcl_flags[] = "off rewind enable_flush skip_exit_check recursive region "
                                        "register disable_start_propagation object";

typedef struct progsg__tcl_word {
    char *text; /* in job->keep */
    progsg__place place;
    int32_t is_computed; /* it holds $variable or [command] */
} progsg__tcl_word;

typedef struct progsg__tcl_reader {
    progsg__draft *draft;
    progsg__place at;
    char *buffer; /* as large as the file */
    progsg__tcl_word *words;
    int32_t word_count;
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

/* word: "{" balanced text "}" | '"' text '"' | text up to white space or ";" */
static void progsg__tcl_read_word(progsg__tcl_reader *reader) {
    progsg__job *job = reader->draft->job;
    progsg__tcl_word *word =
        PROGSG__APPEND(job, &job->scratch, progsg__tcl_word, reader->words, reader->word_count);
    char first = progsg__tcl_peek(reader, 0);
    int is_enclosed = first == '{' || first == '"';
    int32_t size = 0, braces = 1, brackets = 0;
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
        } else {
            brackets += (letter == '[') - (letter == ']' && brackets);
            word->is_computed |= letter == '$' || letter == '[';
        }
        reader->buffer[size++] = letter;
    }
    word->text = progsg__keep_text(job, reader->buffer, (size_t)size);
}

/* Reads the next command's words. Returns 0 at the end of the file. */
static int progsg__tcl_read_command(progsg__tcl_reader *reader) {
    int in_comment = 0;
    reader->words = NULL;
    reader->word_count = 0;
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
    return reader->word_count;
}

/* location: function | function "/" label. Sets draft->outline, and gives the loop or NULL. */
static const progsg__stmt *progsg__tcl_locate(progsg__draft *draft, progsg__tcl_word *location) {
    const progsg__unit *unit = draft->facts->unit;
    char *label = strrchr(location->text, '/');
    location->text[strcspn(location->text, "/")] = 0;
    draft->outline = progsg__outline_find(draft->outlines, unit, location->text);
    if (!draft->outline)
        progsg__fail(draft->job, PROGSG_BAD_INPUT, &location->place,
                     "'%s' is neither the top function, '%s', nor one that it calls",
                     location->text, unit->functions[0]->name);
    if (!label) return NULL;
    for (int32_t l = 0; l < draft->outline->loop_count; l++) {
        const progsg__stmt *loop = draft->outline->loops[l];
        if (loop->label && strcmp(loop->label, label + 1) == 0) return loop;
    }
    progsg__fail(draft->job, PROGSG_BAD_INPUT, &location->place,
                 "function '%s' has no loop with the label '%s'", location->text, label + 1);
}

/* The key, in a pragma, of the word that follows the location in its command. */
PROGSG__FN const char *progsg__tcl_subject(const char *name) {
    return progsg__value_among(name, "interface")                   ? "port"
           : progsg__value_among(name, "allocation")                ? "instances"
           : progsg__value_among(name, "dependence loop_tripcount") ? ""
                                                                    : "variable";
}

/* option: "-" flag | "-" key value | "-" key "=" value. Moves *index to its last word. */
static progsg__clause progsg__tcl_option(progsg__tcl_reader *reader, int32_t *index) {
    progsg__job *job = reader->draft->job;
    const progsg__tcl_word *word = &reader->words[*index];
    char *key = word->text + 1, *end = key;
    for (; *end && *end != '='; end++) *end = progsg__value_lower(*end);
    if (*end) {
        *end = 0;
        return progsg__clause_make(job, key, end + 1, word->place);
    }
    int is_last = *index + 1 == reader->word_count;
    if (progsg__value_among(key, progsg__tcl_flags) &&
        (is_last || !progsg__value_among(word[1].text, "true false 0 1")))
        return progsg__clause_make(job, key, "", word->place);
    if (is_last) progsg__fail(job, PROGSG_BAD_INPUT, &word->place, "-%s needs a value", key);
    ++*index;
    return progsg__clause_make(job, key, word[1].text, word[1].place);
}

/* command: "set_directive_" name (option | auto{ID} | location | subject)* */
static void progsg__tcl_directive(progsg__tcl_reader *reader) {
    progsg__draft *draft = reader->draft;
    progsg__job *job = draft->job;
    progsg__tcl_word *words = reader->words, *location = NULL;
    progsg__clause *clauses;
    progsg__pragma *pragma =
        progsg__pragma_make(job, PROGSG__FLOW_VITIS, words[0].text + strlen(progsg__tcl_prefix),
                            words[0].place, reader->word_count, &clauses);
    const char *subject = progsg__tcl_subject(pragma->name);
    for (int32_t w = 0; w < reader->word_count; w++)
        if (words[w].is_computed)
            progsg__fail(job, PROGSG_UNSUPPORTED, &words[w].place,
                         "Tcl's variables and commands are not evaluated; write the value itself");
    for (int32_t w = 1; w < reader->word_count; w++) {
        progsg__clause clause = progsg__clause_make(job, "", words[w].text, words[w].place);
        if (words[w].text[0] == '-') {
            clause = progsg__tcl_option(reader, &w);
        } else if (!clause.placeholder && !location) {
            location = &words[w];
            continue;
        } else if (!clause.placeholder) {
            if (!*subject)
                progsg__fail(job, PROGSG_BAD_INPUT, &clause.place, "'%s' is one word too many",
                             clause.text);
            clause.key = subject;
            subject = "";
        }
        clauses[pragma->clause_count++] = clause;
    }
    if (!location)
        progsg__fail(job, PROGSG_BAD_INPUT, &pragma->place,
                     "%s needs a location: function, or function/label", words[0].text);
    const progsg__stmt *loop = progsg__tcl_locate(draft, location);
    const progsg__function *function = draft->outline->function;
    if (progsg__value_among(pragma->name, "interface") && *subject) /* the function's own port */
        clauses[pragma->clause_count++] = progsg__clause_make(job, "port", "return", pragma->place);
    progsg__directive directive =
        progsg__directive_make(pragma, PROGSG__ORIGIN_TCL, function, loop);
    const progsg__clause *variable = progsg__clause_find(pragma, "variable");
    if (variable) directive.variable = progsg__draft_variable(draft, variable);
    progsg__directive_add(draft, directive);
    if (!loop && progsg__value_among(pragma->name, "pipeline inline dataflow") &&
        !draft->space->directives[draft->space->directive_count - 1].target_count)
        progsg__draft_ignore(draft, &directive,
                             "a function without loops or pragmas is modelled as inlined");
}

/* A whole synthesis script may be given: its other commands are passed over. */
static void progsg__tcl_other(progsg__tcl_reader *reader) {
    progsg__job *job = reader->draft->job;
    const progsg__tcl_word *words = reader->words;
    for (int32_t w = 0; w < reader->word_count; w++)
        if (strstr(words[w].text, progsg__tcl_prefix))
            progsg__fail(
                job, PROGSG_UNSUPPORTED, &words[0].place,
                "directives inside '%s' cannot be read; write each as a command of its own",
                words[0].text);
    if (!progsg__value_among(words[0].text, "open_project open_solution set_top add_files set puts "
                                            "csim_design csynth_design cosim_design export_design "
                                            "close_project close_solution exit quit"))
        progsg__draft_note(
            reader->draft, words[0].place,
            progsg__draft_text(job, "'%s' is ignored: only set_directive_* commands are read",
                               words[0].text));
}

/* file must be in job->keep. */
PROGSG__FN void progsg__tcl_read(progsg__draft *draft, const progsg__file *file) {
    progsg__tcl_reader reader = {draft, progsg__text_start(file),
                                 PROGSG__TEMP(draft->job, char, file->size + 1), NULL, 0};
    while (progsg__tcl_read_command(&reader)) {
        if (strncmp(reader.words[0].text, progsg__tcl_prefix, strlen(progsg__tcl_prefix)) == 0)
            progsg__tcl_directive(&reader);
        else
            progsg__tcl_other(&reader);
    }
}

#endif
