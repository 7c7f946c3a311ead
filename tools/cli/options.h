/* The command line: its options, their checks and the help text. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "system.h"

typedef enum command {
    PREDICT = 1,
    EXPLORE = 2,
    SPACE = 4,
    GRAPH = 8,
    CHECK = 16,
    IMPORT = 32
} command;

enum { RESOURCES = 4 };
extern const char *const resource_names[RESOURCES], *const resource_titles[RESOURCES];
double *resource(progsg_area *area, int index);

typedef struct text_list {
    const char **items; /* ends with NULL */
    int count;
} text_list;

typedef struct budget_limit {
    int is_given, is_percent;
    double value;
} budget_limit;

/* An option that was not given is zero. */
typedef struct options {
    command command;
    const char *file, *top, *target, *device, *weights, *tcl, *space;
    text_list include_dirs, defines, params, locks;
    int64_t assume_trips, threads;
    double clock_ns;
    int no_auto, unsafe_math, json;

    const char *set, *points, *measured;
    int failed;

    const char *search, *rerank;
    int64_t keep, candidates, max_evaluations, seed;
    double time_limit, goal;
    budget_limit budget[RESOURCES];
    int pareto, bold;

    text_list files; /* check takes several, or none; import takes its runs after the source */
    const char *baseline, *markdown;
    double max_cycles;
    budget_limit tolerance, area_tolerance;
    int update, remove, annotations;

    const char *emit, *emit_tcl, *emit_script, *shortlist, *html;
    int64_t rank;
    int overwrite;
} options;

/* Ends the process after --help, --version or a mistake. */
options read_options(int argc, char **argv);

#endif
