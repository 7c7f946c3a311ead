/* The chain of handles from a source to an estimator, for tests of the packed header, which are
 * linked with its implementation. */
#ifndef HANDLES_H
#define HANDLES_H

#include "../progsg.h"

#include "check.h"

#include <stdlib.h>

#define WEIGHTS "../weights/progsg-fast.bin"
#define PAPER_WEIGHTS "../weights/morph-paper.bin"

enum { MOST_PARAMETERS = 64 };

typedef struct handles {
    progsg_kernel *kernel;
    progsg_space *space;
    progsg_estimator *estimator; /* NULL if any step failed */
    progsg_error error;
    int size;
} handles;

static inline handles open_handles(const progsg_model *model, const char *source,
                                   const progsg_parse_options *parsing,
                                   const progsg_space_options *choices) {
    handles made = {0};
    made.kernel = progsg_parse(source, strlen(source), parsing, &made.error);
    if (made.kernel) made.space = progsg_space_create(made.kernel, choices, &made.error);
    if (made.space) made.size = progsg_point_size(made.space);
    if (made.space) made.estimator = progsg_estimator_create(model, made.space, NULL, &made.error);
    return made;
}

static inline void close_handles(handles *made) {
    progsg_estimator_free(made->estimator);
    progsg_space_free(made->space);
    progsg_kernel_free(made->kernel);
}

/* The caller frees data, which has a terminator. A file that cannot be read ends the program. */
static inline progsg_text read_whole(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0) {
        perror(path);
        exit(1);
    }
    size_t size = (size_t)ftell(file);
    char *data = (char *)calloc(size + 1, 1);
    rewind(file);
    progsg_text text = {data, fread(data, 1, size, file), path};
    fclose(file);
    return text;
}

static inline void check_estimate(const progsg_estimate *e) {
    CHECK(e->cycles_low <= e->cycles && e->cycles <= e->cycles_high && e->cycles_high < 1e300);
    CHECK(e->cycles >= 0 && e->p_valid >= 0 && e->p_valid <= 1);
    CHECK(e->area.lut >= 0 && e->area.ff >= 0 && e->area.dsp >= 0 && e->area.bram >= 0);
}

static inline int same_estimate(const progsg_estimate *a, const progsg_estimate *b) {
    return a->cycles == b->cycles && a->cycles_low == b->cycles_low &&
           a->cycles_high == b->cycles_high && a->p_valid == b->p_valid &&
           a->area.lut == b->area.lut && a->area.ff == b->area.ff && a->area.dsp == b->area.dsp &&
           a->area.bram == b->area.bram;
}

#endif
