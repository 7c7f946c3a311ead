/* Vitis's Tcl directives: a file of set_directive_* commands in, the equivalent pragmas added to
 * the draft. A whole script may be given, whose other commands go to settings.h. */
#ifndef PROGSG__TCL_H
#define PROGSG__TCL_H

#include "directives.h"
#include "settings.h"

/* Options that take no value. */
static const char progsg__tcl_flags[] = "off rewind enable_flush skip_exit_check recursive region "
                                        "register disable_start_propagation object";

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
    progsg__job *job = reader->job;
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

/* A clause may be emitted in a pragma, where it must not end the line or open a comment. */
static void progsg__tcl_check_clause(progsg__job *job, const progsg__clause *clause) {
    const char *texts[] = {clause->key, clause->text};
    for (int i = 0; i < PROGSG__COUNT(texts); i++)
        if (strpbrk(texts[i], "\r\n\\\"") || strstr(texts[i], "/*") || strstr(texts[i], "//"))
            progsg__fail(job, PROGSG_BAD_INPUT, &clause->place,
                         "a directive's word cannot hold a line end, quote, backslash or comment");
}

/* command: "set_directive_" name (option | auto{ID} | location | subject)* */
static void progsg__tcl_directive(progsg__draft *draft, progsg__tcl_reader *reader) {
    progsg__job *job = draft->job;
    progsg__tcl_word *words = reader->words, *location = NULL;
    progsg__clause *clauses;
    progsg__pragma *pragma =
        progsg__pragma_make(job, PROGSG__FLOW_VITIS, words[0].text + strlen(progsg__tcl_prefix),
                            words[0].place, reader->word_count, &clauses);
    const char *subject = progsg__tcl_subject(pragma->name);
    progsg__tcl_check_known(reader);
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
        progsg__tcl_check_clause(job, &clause);
        clauses[pragma->clause_count++] = clause;
    }
    if (!location)
        progsg__fail(job, PROGSG_BAD_INPUT, &pragma->place,
                     "%s needs a location: function, or function/label", words[0].text);
    const progsg__stmt *loop = progsg__tcl_locate(draft, location);
    const progsg__function *function = draft->outline->function;
    if (progsg__value_among(pragma->name, "interface") && !progsg__clause_find(pragma, "port"))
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

/* Vitis would stop at such a command, and passing over it would change the design. */
static void progsg__tcl_check_case(progsg__job *job, const progsg__tcl_word *command) {
    const char *name = command->text;
    int is_read =
        progsg__value_spells(name, strlen(progsg__tcl_prefix), progsg__tcl_prefix) ||
        progsg__value_spells(name, 4, "syn.") ||
        progsg__value_among(name, "set set_top set_part create_clock config_compile part clock");
    for (const char *at = name; is_read && *at; at++)
        if (*at != progsg__value_lower(*at))
            progsg__fail(job, PROGSG_BAD_INPUT, &command->place, "write '%s' in lower case", name);
}

/* file must be in job->keep. */
PROGSG__FN void progsg__tcl_read(progsg__draft *draft, const progsg__file *file,
                                 const progsg_space_options *options) {
    progsg__tcl_reader reader = progsg__tcl_open(draft->job, file);
    progsg__place whole = {file, 0, 0}, sourced = {NULL, 0, 0};
    int has_directives = 0;
    while (progsg__tcl_read_command(&reader)) {
        progsg__tcl_check_case(draft->job, reader.words);
        if (strcmp(reader.words[0].text, "source") == 0) sourced = reader.words[0].place;
        if (strncmp(reader.words[0].text, progsg__tcl_prefix, strlen(progsg__tcl_prefix)) == 0) {
            progsg__tcl_directive(draft, &reader);
            has_directives = 1;
        } else {
            progsg__settings_read(draft, &reader, options);
        }
    }
    if (has_directives) return;
    if (sourced.file)
        progsg__fail(draft->job, PROGSG_UNSUPPORTED, &sourced,
                     "'source' is not followed, and this file has no directive of its own; give "
                     "the file that has them, or copy them here");
    progsg__draft_note(draft, whole, "the file of directives has none");
}

#endif
