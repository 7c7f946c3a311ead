/* The shipped model with one output of every row shifted, for tests that need a model with a known
 * bias, or two that disagree. */
#ifndef SHIFTED_H
#define SHIFTED_H

#include "handles.h"
#include "seal.h"

#include "../tools/src/base/file.h"

enum { OUT_CYCLES, OUT_LUT, OUT_FAILURE = 5 };

typedef struct shift_request {
    size_t output;
    float amount;
    progsg_model *model;
} shift_request;

/* Rounds towards zero. value is within float16's range. */
static inline void put_half(uint8_t *at, float value) {
    int exponent;
    float fraction = frexpf(fabsf(value), &exponent);
    int bits = fabsf(value) < 1e-4f ? 0 : (exponent + 13) * 1024 + (int)(fraction * 2048);
    at[0] = (uint8_t)bits;
    at[1] = (uint8_t)(bits >> 8 | (value < 0) << 7);
}

static inline void shift_output(progsg__job *job, void *context) {
    shift_request *request = (shift_request *)context;
    size_t size;
    uint8_t *bytes = (uint8_t *)progsg__file_read(job, WEIGHTS, &size);
    progsg__blob blob = progsg__blob_open(job, NULL, bytes, size);
    const progsg__tensor *bias = progsg__blob_find(&blob, "readout.bias");
    float value;
    progsg__tensor_half(bias, request->output, &value);
    put_half(bytes + (bias->data - bytes) + 2 * request->output, value + request->amount);
    seal(bytes, size);
    request->model = progsg_model_load(bytes, size, NULL, NULL);
}

/* amount is added to the log of a correction, or to the log odds of failing. */
static inline progsg_model *shifted_model(size_t output, float amount) {
    shift_request request = {output, amount, NULL};
    progsg__job_run(NULL, 0, shift_output, &request, NULL, NULL);
    if (!CHECK(request.model)) exit(1);
    return request.model;
}

/* Merlin: 3 x 8 x 7 designs. */
static inline handles open_scaling(const progsg_model *model) {
    static const char source[] = "#pragma ACCEL kernel\n"
                                 "void scale(double grid[48][64], double gain[64]) {\n"
                                 "#pragma ACCEL PIPELINE auto{P}\n"
                                 "#pragma ACCEL PARALLEL FACTOR=auto{A}\n"
                                 "    for (int y = 0; y < 48; y++) {\n"
                                 "#pragma ACCEL PARALLEL FACTOR=auto{B}\n"
                                 "        for (int x = 0; x < 64; x++) grid[y][x] *= gain[x];\n"
                                 "    }\n"
                                 "}\n";
    static const char config[] =
        "{\"design-space.definition\": {"
        "\"P\": {\"default\": \"off\", \"options\": \"[x for x in ['off','','flatten']]\"},"
        "\"A\": {\"default\": 1, \"options\": \"[x for x in [1,2,3,4,6,8,12,16]]\"},"
        "\"B\": {\"default\": 1, \"options\": \"[x for x in [1,2,4,8,16,32,64]]\"}}}";
    progsg_space_options choices = {0};
    choices.config = config;
    choices.config_size = strlen(config);
    handles made = open_handles(model, source, NULL, &choices);
    if (!CHECK_TEXT(made.error.message, "")) exit(1);
    return made;
}

#endif
