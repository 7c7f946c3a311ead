/* The design stage: each row's features in, its corrections out, for one design in each lane.
 *
 * All that does not depend on pragmas is folded into one vector a row, which is the bias of that
 * row's input layer. The input and readout layers are always float. tools/train/networks/stage.py
 * is the same in PyTorch. */
#ifndef PROGSG__STAGE_H
#define PROGSG__STAGE_H

#include "../design/features.h"
#include "encoders.h"
#include "relations.h"

/* A row's outputs: a factor for each cost, then its odds of failing and its log spread. */
enum { PROGSG__OUT_ODDS = PROGSG__COSTS, PROGSG__OUT_SPREAD, PROGSG__OUTPUTS };

typedef struct progsg__stage {
    progsg__shape shape;
    progsg__matrix context, fixed, input, readout;
    progsg__matrix recall_up, recall_down; /* a hidden layer beside context; may have no rows */
    progsg__transformer *layers;
    size_t layer_count;
    float bound; /* on log corrections and the log spread */
} progsg__stage;

/* One thread's designs in flight. */
typedef struct progsg__lanes {
    progsg__workspace work;
    float *features; /* [row][feature][lane] */
    float *states;   /* [row][width][lane] */
    float *outputs;  /* [row][PROGSG__TILE][lane] */
} progsg__lanes;

/* encoded is the width of what the encoders give each row. */
PROGSG__FN progsg__stage progsg__stage_load(const progsg__blob *blob, size_t encoded) {
    progsg__stage stage;
    memset(&stage, 0, sizeof stage);
    progsg__binding features = PROGSG__BIND(blob, "features", progsg__feature_names);
    progsg__binding fixed = PROGSG__BIND(blob, "fixed_features", progsg__fixed_names);
    progsg__binding relations = PROGSG__BIND(blob, "relations", progsg__relation_names);
    stage.shape = progsg__load_shape(blob, "width", "hidden", "heads");
    size_t width = stage.shape.width;
    stage.context = progsg__load_matrix(blob, "", "context", width, encoded, NULL);
    if (progsg__blob_find(blob, "recall.up.weight")) {
        size_t recall = progsg__blob_number(blob, "recall", PROGSG__MAX_WIDTH);
        stage.recall_up = progsg__load_matrix(blob, "recall", "up", recall, encoded, NULL);
        stage.recall_down = progsg__load_matrix(blob, "recall", "down", width, recall, NULL);
    }
    stage.fixed = progsg__load_matrix(blob, "", "fixed", width, fixed.count, &fixed);
    stage.input = progsg__load_matrix(blob, "", "input", width, features.count, &features);
    stage.readout = progsg__load_matrix(blob, "", "readout", PROGSG__OUTPUTS, width, NULL);
    stage.bound = *progsg__load_constants(blob, "bound", 1, 1, 16);
    stage.layer_count = progsg__blob_number(blob, "layers", PROGSG__MAX_LAYERS);
    stage.layers = PROGSG__KEEP(blob->job, progsg__transformer, stage.layer_count);
    for (int i = 0; i < (int)stage.layer_count; i++) {
        progsg__tensor_name name = progsg__name_in("", "layers", i);
        const float *biases =
            progsg__load_named_table(blob, name.text, "relations", &relations, stage.shape.heads);
        stage.layers[i] = progsg__load_transformer(blob, name.text, stage.shape, biases);
    }
    return stage;
}

/* fixed is [rows][PROGSG__FIXED_FEATURES], and encoded what the encoders gave, or NULL for zeros.
 * Returns [rows][width], in job->keep. */
PROGSG__FN const float *progsg__stage_fold(progsg__job *job, const progsg__kernels *kernels,
                                           const progsg__stage *stage, const float *fixed,
                                           const float *encoded, size_t rows) {
    size_t width = stage->shape.width;
    size_t recall = stage->recall_down.columns;
    size_t widest = PROGSG__MAX(PROGSG__MAX(stage->context.columns, recall), stage->fixed.columns);
    progsg__workspace work =
        progsg__workspace_make(job, &job->scratch, kernels, stage->shape, 0, widest);
    float *folded = PROGSG__KEEP(job, float, rows *width);
    float *context = PROGSG__TEMP(job, float, rows *width);
    if (!encoded) encoded = PROGSG__TEMP(job, float, rows * stage->context.columns);
    progsg__linear_rows(&work, folded, &stage->fixed, fixed, rows, PROGSG__AS_IS);
    progsg__linear_rows(&work, context, &stage->context, encoded, rows, PROGSG__AS_IS);
    progsg__row_add(folded, 1, context, rows * width);
    if (recall) {
        float *hidden = PROGSG__TEMP(job, float, rows *recall);
        progsg__linear_rows(&work, hidden, &stage->recall_up, encoded, rows, PROGSG__AS_IS);
        for (size_t i = 0; i < rows * recall; i++) hidden[i] = PROGSG__MAX(hidden[i], 0);
        progsg__linear_rows(&work, context, &stage->recall_down, hidden, rows, PROGSG__AS_IS);
        progsg__row_add(folded, 1, context, rows * width);
    }
    for (size_t row = 0; row < rows; row++)
        progsg__row_add(folded + row * width, 1, stage->input.bias, width);
    return folded;
}

/* In job->keep, for layers of this shape on `attending` of the rows, and so many states. */
PROGSG__FN progsg__lanes progsg__lanes_make(progsg__job *job, const progsg__kernels *kernels,
                                            progsg__shape shape, size_t rows, size_t attending,
                                            size_t states) {
    progsg__lanes lanes;
    lanes.work = progsg__workspace_make(job, &job->keep, kernels, shape, attending, 0);
    lanes.features = progsg__push_vectors(job, &job->keep, rows, PROGSG__FEATURES * kernels->lanes);
    lanes.states = progsg__push_vectors(job, &job->keep, states, kernels->lanes);
    lanes.outputs = progsg__push_vectors(job, &job->keep, rows, PROGSG__TILE * kernels->lanes);
    return lanes;
}

/* From lanes->features to lanes->outputs. With PROGSG__ACCUMULATE, the input layer adds to what
 * lanes->states holds. */
PROGSG__FN void progsg__stage_run(const progsg__stage *stage, const progsg__lanes *lanes,
                                  const float *folded, progsg__ending start, size_t rows,
                                  progsg__links relations) {
    const progsg__workspace *work = &lanes->work;
    const progsg__kernels *kernels = work->kernels;
    size_t count = kernels->lanes, span = stage->shape.width * count;
    progsg__matrix input = stage->input;
    uint32_t live[PROGSG__FEATURES];
    for (size_t row = 0; row < rows; row++) {
        input.bias = folded + row * stage->shape.width;
        kernels->sparse_product(lanes->states + row * span, &input,
                                lanes->features + row * PROGSG__FEATURES * count, start, live);
    }
    for (size_t i = 0; i < stage->layer_count; i++)
        progsg__transform(work, &stage->layers[i], lanes->states, rows, relations);
    for (size_t row = 0; row < rows; row++) {
        float *out = lanes->outputs + row * PROGSG__TILE * count;
        progsg__linear(work, out, PROGSG__SET, &stage->readout, lanes->states + row * span,
                       PROGSG__NORMALISED);
        kernels->soften(out, PROGSG__COSTS, stage->bound);
        kernels->soften(out + PROGSG__OUT_SPREAD * count, 1, stage->bound);
        kernels->exponentiate(out, PROGSG__OUT_SPREAD);
    }
}

#endif
