/* A blob in, a model out: the encoders, the design stage and the constants of the readout, bound to
 * this library's feature names and this CPU's kernels. A model is read-only. */
#ifndef PROGSG__MODEL_H
#define PROGSG__MODEL_H

#include "../base/file.h"
#include "stage.h"

struct progsg_model {
    progsg__arena arena;
    const progsg__kernels *kernels;
    const progsg__encoder *encoder; /* NULL in a blob without encoders: their output is zero */
    progsg__stage stage;
    const char *targets;     /* those that it was trained for, one a line */
    const float *seed_costs; /* added to each row's costs, so that a factor can raise a zero */
    float interval_scale;    /* the interval's log half-width is this times the spread, */
    float interval_step;     /* plus this when the design is extrapolated */
};

typedef struct progsg__model_request {
    const void *blob;
    size_t size;
    const char *path;
    progsg_model_options options;
    progsg_model *model;
} progsg__model_request;

static const float *progsg__model_constants(const progsg__blob *blob, const char *name,
                                            size_t count) {
    const float *values = progsg__load_table(blob, "", name, 1, count);
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0) PROGSG__BLOB_FAIL(blob, "the weights blob's '%s' is negative", name);
    return values;
}

static void progsg__model_read(progsg__job *job, void *context) {
    progsg__model_request *request = (progsg__model_request *)context;
    progsg__file file = {request->path, "", 0};
    progsg__place place = {&file, 0, 0};
    progsg__blob blob =
        progsg__blob_open(job, request->path ? &place : NULL, request->blob, request->size);
    size_t version = progsg__blob_number(&blob, "rules_version", 1000000);
    if (version != PROGSG__RULES_VERSION)
        PROGSG__BLOB_FAIL(
            &blob,
            "these weights correct version %zu of the flow rules, and this library has version %d; "
            "use the weights that came with it, or upgrade these by fine-tuning, with "
            "tools/train/finetune.py",
            version, PROGSG__RULES_VERSION);

    progsg_model *model = request->model = PROGSG__KEEP(job, progsg_model, 1);
    model->kernels =
        progsg__kernels_up_to(request->options.portable ? PROGSG__LEVEL_PORTABLE : PROGSG__LEVELS);
    if (progsg__blob_find(&blob, "encoder.gates")) model->encoder = progsg__encoder_load(&blob);
    size_t encoder_width = progsg__blob_number(&blob, "encoder_width", PROGSG__MAX_WIDTH);
    model->stage = progsg__stage_load(&blob, 3 * encoder_width);
    const char *targets = progsg__blob_text(&blob, "targets");
    model->targets = progsg__keep_text(job, targets, strlen(targets));
    model->seed_costs = progsg__model_constants(&blob, "seed_costs", PROGSG__COSTS);
    const float *interval = progsg__model_constants(&blob, "interval", 2);
    model->interval_scale = interval[0];
    model->interval_step = interval[1];
}

static progsg_model *progsg__model_create(progsg__job_fn read, const void *blob, size_t size,
                                          const char *path, const progsg_model_options *options,
                                          progsg_error *error) {
    progsg__model_request request;
    progsg__arena kept;
    memset(&request, 0, sizeof request);
    request.blob = blob;
    request.size = size;
    request.path = path;
    if (options) request.options = *options;
    /* The papers' models take more than the default limit once they are floats. */
    if (!progsg__job_run(&request.options.allocator, (size_t)1 << 30, read, &request, &kept, error))
        return NULL;
    request.model->arena = kept;
    return request.model;
}

PROGSG_API progsg_model *progsg_model_load(const void *blob, size_t size,
                                           const progsg_model_options *options,
                                           progsg_error *error) {
    return progsg__model_create(progsg__model_read, blob, size, NULL, options, error);
}

#ifndef PROGSG_NO_STDIO
static void progsg__model_read_file(progsg__job *job, void *context) {
    progsg__model_request *request = (progsg__model_request *)context;
    request->blob = progsg__file_read(job, request->path, &request->size);
    progsg__model_read(job, request);
}

PROGSG_API progsg_model *
progsg_model_load_file(const char *path, const progsg_model_options *options, progsg_error *error) {
    return progsg__model_create(progsg__model_read_file, NULL, 0, path, options, error);
}
#endif

PROGSG_API void progsg_model_free(progsg_model *model) {
    if (model) progsg__arena_free(model->arena);
}

PROGSG__FN int progsg__model_knows(const progsg_model *model, const char *target) {
    for (const char *list = model->targets; *list;) {
        const char *name = list;
        size_t size = progsg__list_next(&list);
        if (strncmp(target, name, size) == 0 && !target[size]) return 1;
    }
    return 0;
}

#endif
