/* The front end: source text, as saved, to the typed tree of syntax.h.
 *
 *     lex, macro, clauses, preprocess   text to lexemes and pragma lines
 *     scan, top                         the index of the top level, and the top function
 *     specifiers ... statement          the grammar, applied only to what is reached
 *     members, templates, objects       the program's own classes and templates, as plain code
 *     reach, arguments, script          the unit
 *
 * The tree and the files' text are in the job's lasting arena, and everything else in scratch. */
#ifndef PROGSG__FRONT_H
#define PROGSG__FRONT_H

#include "reach.h"
#include "script.h"

typedef struct progsg__front_reading {
    progsg__cpp *cpp;
    const char *source;
    size_t size;
    progsg__unit *unit;
} progsg__front_reading;

static void progsg__front_read(progsg__job *job, void *context) {
    progsg__front_reading *reading = (progsg__front_reading *)context;
    progsg__parser *p = PROGSG__TEMP(job, progsg__parser, 1);
    p->job = job;
    p->cpp = reading->cpp;
    progsg__cpp_run(p->cpp, reading->source, reading->size);
    progsg__type_start(p);
    progsg__scan(p);
    progsg__script script = progsg__script_read(p);
    p->top = progsg__top_choose(p, p->cpp->options->top ? p->cpp->options->top : script.top);
    progsg__routine *top = progsg__parse_routine(p, p->top);
    reading->unit = progsg__reach_unit(p, top);
    for (int32_t i = 0; i < reading->unit->function_count; i++)
        progsg__script_apply(&script, reading->unit->functions[i]->name,
                             reading->unit->functions[i]->body);
    reading->unit->arguments = progsg__arguments_find(p, &top->function);
    reading->unit->assumptions = p->assumptions;
    reading->unit->assumption_count = p->assumption_count;
    reading->unit->headers = p->cpp->headers;
    reading->unit->header_count = p->cpp->header_count;
}

/* An error in the source may come from a declaration or macro in a header that was not found. */
static void progsg__front_name_missing(const progsg__cpp *cpp, progsg_error *error) {
    if (error->status != PROGSG_BAD_SOURCE || !cpp->missing_count) return;
    size_t used = strlen(error->message);
    progsg__writer out = progsg__writer_make(error->message + used, sizeof error->message - used);
    for (int32_t i = 0; i < cpp->missing_count; i++)
        progsg__write(&out, "%s%s", i ? ", " : "; ", cpp->missing[i]);
    progsg__write(&out, " could not be found: if that is the cause, give the folder with -I");
}

PROGSG__FN const progsg__unit *progsg__read_unit(progsg__job *job, const char *source, size_t size,
                                                 const progsg_parse_options *options) {
    progsg__front_reading reading = {progsg__cpp_create(job, options), source, size, NULL};
    if (progsg__job_try(job, progsg__front_read, &reading)) return reading.unit;
    progsg__front_name_missing(reading.cpp, &job->error);
    progsg__job_raise(job);
}

#endif
