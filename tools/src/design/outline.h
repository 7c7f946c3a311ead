/* A unit's syntax in; out, the loops and variables of each function, to be found by name. */
#ifndef PROGSG__OUTLINE_H
#define PROGSG__OUTLINE_H

#include "../graph/facts.h"

/* A function with its loops and variables, parameters first, in source order. */
typedef struct progsg__outline {
    const progsg__function *function;
    const progsg__stmt **loops;
    const progsg__variable **variables;
    int32_t loop_count, variable_count;
} progsg__outline;

static void progsg__outline_walk(progsg__job *job, progsg__outline *outline,
                                 const progsg__stmt *block) {
    for (const progsg__stmt *s = block ? block->body : NULL; s; s = s->next) {
        if (s->kind == PROGSG__STMT_DECLARE)
            *PROGSG__APPEND(job, &job->scratch, const progsg__variable *, outline->variables,
                            outline->variable_count) = s->variable;
        if (s->kind == PROGSG__STMT_FOR || s->kind == PROGSG__STMT_WHILE ||
            s->kind == PROGSG__STMT_DO)
            *PROGSG__APPEND(job, &job->scratch, const progsg__stmt *, outline->loops,
                            outline->loop_count) = s;
        progsg__outline_walk(job, outline, s->init);
        progsg__outline_walk(job, outline, s->body);
        progsg__outline_walk(job, outline, s->otherwise);
    }
}

/* In scratch. The parser's limit on nesting bounds the recursion. */
PROGSG__FN progsg__outline *progsg__outline_unit(progsg__job *job, const progsg__unit *unit) {
    progsg__outline *outlines = PROGSG__TEMP(job, progsg__outline, unit->function_count);
    for (int32_t f = 0; f < unit->function_count; f++) {
        progsg__outline *outline = &outlines[f];
        outline->function = unit->functions[f];
        for (int32_t p = 0; p < outline->function->parameter_count; p++)
            *PROGSG__APPEND(job, &job->scratch, const progsg__variable *, outline->variables,
                            outline->variable_count) = outline->function->parameters[p];
        progsg__outline_walk(job, outline, outline->function->body);
    }
    return outlines;
}

/* The first function of that name, or NULL. */
PROGSG__FN const progsg__outline *progsg__outline_find(const progsg__outline *outlines,
                                                       const progsg__unit *unit, const char *name) {
    for (int32_t f = 0; f < unit->function_count; f++)
        if (strcmp(outlines[f].function->name, name) == 0) return &outlines[f];
    return NULL;
}

/* The function's first variable of that name, else a global array, else NULL. */
PROGSG__FN const progsg__variable *progsg__outline_variable(const progsg__outline *outline,
                                                            const progsg__facts *facts,
                                                            const char *name) {
    for (int32_t v = 0; v < outline->variable_count; v++)
        if (outline->variables[v]->name && strcmp(outline->variables[v]->name, name) == 0)
            return outline->variables[v];
    for (int32_t a = 0; a < facts->alias_count; a++) {
        const progsg__variable *variable = facts->aliases[a].variable;
        if (variable->storage == PROGSG__STORAGE_STATIC && strcmp(variable->name, name) == 0)
            return variable;
    }
    return NULL;
}

#endif
