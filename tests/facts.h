/* Analyses a kernel given as text, for the tests of the analysis. */
#ifndef FACTS_H
#define FACTS_H

#include "../tools/src/front/front.h"
#include "../tools/src/graph/analyse.h"

static struct {
    const char *source;
    progsg_parse_options options; /* for the next kernel only */
    progsg__arena arena;
    const progsg__facts *facts;
    progsg_error error;
} analysis;

static void analysis_job(progsg__job *job, void *context) {
    (void)context;
    const progsg__unit *unit =
        progsg__read_unit(job, analysis.source, strlen(analysis.source), &analysis.options);
    analysis.facts = progsg__analyse(job, unit, &analysis.options);
}

/* The top function is `top`. The facts last until the next call; NULL means analysis.error. */
static const progsg__facts *analyse(const char *source) {
    progsg__arena_free(analysis.arena);
    memset(&analysis.arena, 0, sizeof analysis.arena);
    analysis.source = source;
    analysis.facts = NULL;
    analysis.options.name = "kernel.cpp";
    analysis.options.top = "top";
    progsg__job_run(NULL, 0, analysis_job, NULL, &analysis.arena, &analysis.error);
    memset(&analysis.options, 0, sizeof analysis.options);
    return analysis.facts;
}

#endif
