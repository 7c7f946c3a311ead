/* The library's handles for one run of the command, and what that run found. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "options.h"

typedef struct session {
    const options *given;
    progsg_kernel *kernel;
    progsg_space_options settings;
    progsg_space *space;
    progsg_info info;
    int point_size;
    progsg_model *model;
    progsg_estimator *estimator;
    progsg_model *picker_model; /* with --rerank, these two search, and those above rank */
    progsg_estimator *picker;
    progsg_learned learned; /* from --measured */
} session;

typedef struct results {
    size_t count;
    const int32_t *points;
    const progsg_estimate *estimates;
    const size_t *lines;           /* of each key in the --points file, or NULL */
    const int32_t *chosen;         /* the point to break down and emit, or NULL */
    const progsg_shortlist *found; /* NULL unless they come from a search */
    const progsg_shortlist *front; /* more designs for the page's plot, or NULL */
} results;

/* Reads the kernel and makes its space; for predict and explore, the estimator too. */
session open_session(const options *given);
void close_session(session *run);

/* Its steps, for the commands that need other handles. */
progsg_parse_options parse_settings(const options *given);
progsg_kernel *read_kernel(const options *given);
progsg_model *load_model(const char *path);
progsg_estimator *make_estimator(const session *run, const progsg_space *space);

progsg_file *files_of(const progsg_kernel *kernel, int *count);
/* --budget as the library takes it: zero where nothing was given. */
progsg_area budget_of(const options *given, progsg_area capacity);

int is_merlin(const session *run);
/* Whether predict was given no key for the parameters that there are. */
int uses_defaults(const session *run);

int32_t *allocate_points(const session *run, size_t count);
const int32_t *point_at(const session *run, const results *all, size_t index);
/* Valid until the next call. */
const char *key_of(const session *run, const int32_t *point);
const progsg_part *parts_of(const session *run, const int32_t *point, int *count);
/* Of the source as it stands, with defaults for any placeholders. */
progsg_estimate estimate_as_written(const session *run);

#endif
