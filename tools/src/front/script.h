/* What a Vitis script says about the kernel itself: its top function, and trip counts. The other
 * directives, and any fault in a location, are left to the design space. */
#ifndef PROGSG__SCRIPT_H
#define PROGSG__SCRIPT_H

#include "../base/tcl.h"
#include "arguments.h"

typedef struct progsg__script_count {
    const char *function, *label;
    const progsg__pragma *pragma;
} progsg__script_count;

typedef struct progsg__script {
    const char *top; /* of set_top, or NULL */
    progsg__script_count *counts;
    int32_t count;
} progsg__script;

static progsg__clause progsg__script_clause(progsg__parser *p, const char *key, const char *text,
                                            progsg__place place) {
    const progsg__type *type = progsg__type_integer(p, 64, 0);
    int64_t value;
    if (!progsg__arguments_number(text, type, &value) || value < 0)
        progsg__fail(p->job, PROGSG_BAD_INPUT, &place, "-%s must be a whole number, not '%s'", key,
                     text);
    progsg__clause clause = {key,   text, NULL, progsg__build_integer(p, type, value, &place),
                             place, 0};
    return clause;
}

/* "set_directive_loop_tripcount" {"-" key value | "-" key "=" value | function "/" label} */
static void progsg__script_tripcount(progsg__parser *p, const progsg__tcl_reader *reader,
                                     progsg__script *script) {
    progsg__pragma *pragma = PROGSG__KEEP(p->job, progsg__pragma, 1);
    progsg__clause *clauses = PROGSG__KEEP(p->job, progsg__clause, reader->word_count);
    progsg__script_count count = {NULL, NULL, pragma};
    progsg__tcl_check_known(reader);
    pragma->name = "loop_tripcount";
    pragma->clauses = clauses;
    for (int32_t w = 1; w < reader->word_count; w++) {
        char *text = reader->words[w].text, *equals = strchr(text, '='),
             *slash = strrchr(text, '/');
        if (*text == '-' && (equals || w + 1 < reader->word_count)) {
            if (equals) *equals = 0;
            const char *value = equals ? equals + 1 : reader->words[++w].text;
            clauses[pragma->clause_count++] =
                progsg__script_clause(p, text + 1, value, reader->words[w].place);
        } else if (slash) {
            count.function = text;
            count.label = slash + 1;
            text[strcspn(text, "/")] = 0;
        }
    }
    if (!count.label || !progsg__clauses_text(pragma, "max")) return;
    if (script->count == PROGSG__MAX_LISTED)
        progsg__lex_over_limit(p->job, &reader->words[0].place, "too many trip counts",
                               PROGSG__MAX_LISTED);
    *PROGSG__APPEND(p->job, &p->job->scratch, progsg__script_count, script->counts, script->count) =
        count;
}

static progsg__script progsg__script_read(progsg__parser *p) {
    const progsg_parse_options *options = p->cpp->options;
    progsg__script script = {NULL, NULL, 0};
    if (!options->tcl) return script;
    progsg__tcl_reader reader =
        progsg__tcl_open(p->job, progsg__text_file(p->job, &p->job->keep,
                                                   options->tcl_name ? options->tcl_name : "<tcl>",
                                                   options->tcl, options->tcl_size));
    while (progsg__tcl_read_command(&reader)) {
        const progsg__tcl_word *words = reader.words;
        if (strcmp(words[0].text, "set_directive_loop_tripcount") == 0)
            progsg__script_tripcount(p, &reader, &script);
        if (strcmp(words[0].text, "set_top") == 0 && reader.word_count == 2 &&
            !words[1].is_computed)
            script.top = words[1].text;
    }
    return script;
}

/* Gives each loop in a block of a function the last count that the script has for its label. */
static void progsg__script_apply(const progsg__script *script, const char *function,
                                 const progsg__stmt *block) {
    for (const progsg__stmt *stmt = block ? block->body : NULL; stmt; stmt = stmt->next) {
        for (int32_t i = 0; stmt->label && i < script->count; i++)
            if (strcmp(script->counts[i].label, stmt->label) == 0 &&
                strcmp(script->counts[i].function, function) == 0)
                ((progsg__stmt *)stmt)->tripcount = script->counts[i].pragma;
        progsg__script_apply(script, function, stmt->body);
        progsg__script_apply(script, function, stmt->otherwise);
    }
}

#endif
