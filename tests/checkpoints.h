/* Checkpoints that a test edits, the models that they convert to, and their estimates on one
 * kernel. The tests run inside one job, which owns all checkpoints and blobs. */
#ifndef CHECKPOINTS_H
#define CHECKPOINTS_H

#include "handles.h"

#include "../tools/convert/export.h"
#include "../tools/src/base/file.h"

enum { POINTS = 37 };

static progsg__job *job;
static progsg_kernel *kernel;
static progsg_space *space;
static int32_t points[POINTS * MOST_PARAMETERS]; /* run_on's caller fills them */
static progsg_error error;

typedef struct bytes {
    uint8_t *data;
    size_t size;
} bytes;

static inline checkpoint shipped_checkpoint(void) {
    size_t size;
    const char *file = progsg__file_read(job, "../weights/progsg-fast.safetensors", &size);
    return checkpoint_read(job, file, size);
}

/* Sets an entry of the metadata. A NULL value removes it. */
static inline void state(checkpoint *to, const char *key, const char *value) {
    checkpoint_entry entry = {key, value};
    for (int32_t i = 0; i < to->entry_count; i++) {
        if (strcmp(to->entries[i].key, key) != 0) continue;
        to->entries[i] = value ? entry : to->entries[--to->entry_count];
        return;
    }
    *PROGSG__APPEND(job, &job->scratch, checkpoint_entry, to->entries, to->entry_count) = entry;
}

static inline progsg__tensor *tensor(checkpoint *from, const char *name) {
    for (int32_t i = 0; i < from->tensor_count; i++)
        if (strcmp(from->tensors[i].name, name) == 0) return &from->tensors[i];
    CHECKPOINT_FAIL(job, "the checkpoint lacks '%s'", name);
}

/* Gives the tensor zeroed data of its own. */
static inline uint8_t *renewed(progsg__tensor *which) {
    uint8_t *data = PROGSG__TEMP(job, uint8_t, progsg__tensor_bytes(which));
    which->data = data;
    return data;
}

/* Every element's high byte is `high`, or if that is 0, makes a number of up to a quarter. */
static inline void fill(progsg__tensor *which, int high, uint64_t seed) {
    uint8_t *data = renewed(which);
    for (size_t i = 0; i < which->rows * which->columns; i++)
        data[2 * i + 1] =
            (uint8_t)(high ? high : 0x28 + random_below(&seed, 12) + 128 * random_below(&seed, 2));
}

static const export_options as_int8 = {0, 0}, as_float = {1, 0}, without_encoders = {0, 1};

/* Leaves the checkpoint as it is. */
static inline bytes exported(checkpoint from, export_options options) {
    bytes blob;
    size_t size = (size_t)from.tensor_count * sizeof *from.tensors;
    from.tensors = (progsg__tensor *)memcpy(PROGSG__TEMP(job, char, size), from.tensors, size);
    checkpoint_sort(job, from.entries, from.entry_count, sizeof *from.entries);
    checkpoint_sort(job, from.tensors, from.tensor_count, sizeof *from.tensors);
    export_choose(job, &from, options);
    blob.data = export_blob(job, &from, &blob.size);
    return blob;
}

static inline progsg_model *loaded(checkpoint from, export_options options) {
    progsg__mark mark = progsg__arena_mark(&job->scratch);
    bytes blob = exported(from, options);
    progsg_model *model = progsg_model_load(blob.data, blob.size, NULL, &error);
    progsg__arena_rewind(&job->scratch, mark);
    return model;
}

/* Scores the first points in one call, and frees the model. */
static inline void predict(progsg_model *model, int threads, size_t count,
                           progsg_estimate *estimates) {
    progsg_estimator_options options = {threads};
    progsg_estimator *estimator = progsg_estimator_create(model, space, &options, &error);
    if (CHECK(estimator)) progsg_predict(estimator, points, count, estimates);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
}

/* The same, in a call for each, from the last to the first. */
static inline void predict_singly(progsg_model *model, int count, progsg_estimate *estimates) {
    progsg_estimator *estimator = progsg_estimator_create(model, space, NULL, &error);
    while (CHECK(estimator) && count--)
        progsg_predict(estimator, points + count * progsg_point_size(space), 1, &estimates[count]);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
}

/* The largest relative difference between two lists of estimates; NaN if one holds a NaN. */
static inline double gap(const progsg_estimate *a, const progsg_estimate *b, int count) {
    double largest = 0;
    for (; count--; a++, b++) {
        double pairs[][2] = {{a->cycles, b->cycles},           {a->cycles_low, b->cycles_low},
                             {a->cycles_high, b->cycles_high}, {a->area.lut, b->area.lut},
                             {a->area.ff, b->area.ff},         {a->area.dsp, b->area.dsp},
                             {a->area.bram, b->area.bram},     {a->p_valid, b->p_valid}};
        for (int i = 0; i < PROGSG__COUNT(pairs); i++) {
            double difference = fabs(pairs[i][0] - pairs[i][1]) / (pairs[i][0] + 0.1);
            if (isnan(difference)) return difference;
            largest = fmax(largest, difference);
        }
    }
    return largest;
}

static inline void run_in_job(progsg__job *running, void *tests) {
    job = running;
    (*(void (**)(void))tests)();
}

/* Runs tests on the space of source, and returns main's status. */
static inline int run_on(const char *source, int generate, void (*tests)(void)) {
    progsg_space_options options = {0};
    options.generate = generate;
    kernel = progsg_parse(source, strlen(source), NULL, &error);
    space = kernel ? progsg_space_create(kernel, &options, &error) : NULL;
    int ran = space && progsg__job_run(NULL, 0, run_in_job, &tests, NULL, &error);
    progsg_space_free(space);
    progsg_kernel_free(kernel);
    if (!ran) printf("cannot go on: %s\n", error.message);
    return !ran || finish();
}

#endif
