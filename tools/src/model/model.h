/* A blob in, a model out: the encoders, the design stage or the decoders, and the constants of the
 * readout, bound to this library's feature names and this CPU's kernels. A model is read-only. */
#ifndef PROGSG__MODEL_H
#define PROGSG__MODEL_H

#include "../base/file.h"
#include "decoders.h"

struct progsg_model {
    progsg__arena arena;
    const progsg__kernels *kernels;
    const progsg__encoder *encoder;   /* NULL in a blob without encoders: their output is zero */
    const progsg__decoders *decoders; /* NULL if it has a design stage */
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

static void progsg__model_load_network(progsg_model *model, const progsg__blob *blob) {
    unsigned parts = progsg__variant_parts(blob);
    size_t encoded = 3 * progsg__blob_number(blob, "encoder_width", PROGSG__MAX_WIDTH);
    if ((parts & PROGSG__WITH_DECODERS) || progsg__blob_find(blob, "encoder.gates") ||
        progsg__blob_find(blob, "encoder.positions"))
        model->encoder = progsg__encoder_load(blob, parts);
    if (parts & PROGSG__WITH_DECODERS) {
        model->decoders = progsg__decoders_load(blob, encoded);
        model->seed_costs = PROGSG__KEEP(blob->job, float, PROGSG__COSTS);
    } else {
        model->stage = progsg__stage_load(blob, encoded);
        model->seed_costs = progsg__load_constants(blob, "seed_costs", PROGSG__COSTS, 0, 65504);
    }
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
    progsg__model_load_network(model, &blob);
    const char *targets = progsg__blob_text(&blob, "targets");
    model->targets = progsg__keep_text(job, targets, strlen(targets));
    const float *interval = progsg__load_constants(&blob, "interval", 2, 0, 65504);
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
/* Stops at a file that is no blob, or is longer than a blob can be. */
static void progsg__model_check_file(progsg__job *job, const char *path, const char *start,
                                     size_t size) {
    progsg__file file = {path, "", 0};
    progsg__place place = {&file, 0, 0};
    size_t stated = progsg__blob_u32((const uint8_t *)start + PROGSG__BLOB_AT_SIZE);
    if (memcmp(start, PROGSG__BLOB_MAGIC, 8) != 0) progsg__blob_open(job, &place, start, size);
    if (stated >= (size_t)256 << 20)
        progsg__fail(job, PROGSG_OVER_LIMIT, NULL, "the limit for weights is 256 MiB");
    if (size > stated)
        progsg__fail(job, PROGSG_BAD_BLOB, &place,
                     "the weights blob is damaged: it goes on after the %zu bytes that its header "
                     "states" PROGSG__BLOB_ADVICE,
                     stated);
}

static void progsg__model_read_file(progsg__job *job, void *context) {
    progsg__model_request *request = (progsg__model_request *)context;
    request->blob =
        progsg__file_read_checked(job, request->path, progsg__model_check_file, &request->size);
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
