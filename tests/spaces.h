/* What the tests of design spaces share: a source, loaded as far as the design of one key. */
#ifndef SPACES_H
#define SPACES_H

#include "../tools/src/design/create.h"
#include "../tools/src/design/point.h"
#include "check.h"

enum { MAX_ROWS = 256 };

typedef struct sample {
    progsg_kernel *kernel;
    progsg_space *space; /* NULL on failure; error says why */
    progsg_error error;
    int32_t point[MAX_ROWS];
    progsg__design design;
    progsg__region_choice regions[MAX_ROWS];
    progsg__array_choice arrays[MAX_ROWS];
    char key[4096];
} sample;

static inline void unload(sample *s) {
    progsg_space_free(s->space);
    progsg_kernel_free(s->kernel);
    memset(s, 0, sizeof *s);
}

/* Brings the design and the key up to date with the point. */
static inline const char *refresh(sample *s) {
    s->design = s->space->fixed;
    s->design.regions = s->regions;
    s->design.arrays = s->arrays;
    progsg__design_set(&s->design, s->space, s->point);
    progsg_point_key(s->space, s->point, s->key, sizeof s->key);
    return s->key;
}

static inline int try_key(sample *s, const char *key) {
    int ok = progsg_point_parse(s->space, key, s->point, &s->error);
    refresh(s);
    return ok;
}

static inline int try_load(sample *s, const char *source, progsg_space_options options) {
    progsg_parse_options parsing = {0};
    parsing.name = strncmp(source, "// C++", 6) == 0 ? "k.cpp" : "k.c";
    parsing.top = "top";
    if (options.config) options.config_size = strlen(options.config);
    if (options.tcl) options.tcl_size = strlen(options.tcl);
    unload(s);
    s->kernel = progsg_parse(source, strlen(source), &parsing, &s->error);
    s->space = s->kernel ? progsg_space_create(s->kernel, &options, &s->error) : NULL;
    return s->space && try_key(s, "");
}

static inline int expect_at(int ok, const sample *s, const char *file, int line) {
    if (!ok)
        printf("    %s:%d:%d: %s\n", s->error.file, s->error.line, s->error.column,
               s->error.message);
    return check_at(ok, "loading", file, line);
}

#define LOAD(s, source, options) expect_at(try_load(s, source, options), s, __FILE__, __LINE__)
#define SET(s, key) expect_at(try_key(s, key), s, __FILE__, __LINE__)

static inline int same_design(const sample *a, const sample *b) {
    const progsg__facts *facts = a->space->facts, *other = b->space->facts;
    size_t dependences = (size_t)facts->dependence_count;
    return facts->region_count == other->region_count && facts->array_count == other->array_count &&
           facts->dependence_count == other->dependence_count &&
           memcmp(a->regions, b->regions, sizeof a->regions) == 0 &&
           memcmp(a->arrays, b->arrays, sizeof a->arrays) == 0 &&
           memcmp(a->design.waived, b->design.waived, dependences) == 0 &&
           memcmp(a->design.reduced, b->design.reduced, dependences) == 0;
}

#endif
