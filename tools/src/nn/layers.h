/* Linear and transformer layers, float or int8 as their weights are, on vectors of lanes.
 *
 * They allocate nothing: a workspace, sized once, holds every temporary, and belongs to one thread.
 */
#ifndef PROGSG__LAYERS_H
#define PROGSG__LAYERS_H

#include "weights.h"

enum { PROGSG__MAX_WIDTH = 4096, PROGSG__CACHE_LINE = 64 };

/* A pre-normalised transformer layer. */
typedef struct progsg__transformer {
    progsg__shape shape;
    progsg__matrix project, merge, up, down;
    const float *biases; /* [kind of link][head]; NULL within a sequence */
} progsg__transformer;

typedef struct progsg__workspace {
    const progsg__kernels *kernels;
    float *projected;      /* each row's query, key and value */
    float *input, *output; /* of a linear layer, for callers too */
    float *normalised, *scores;
    float *scales; /* these two, and output, have room for a pair of items */
    char *quads;
} progsg__workspace;

/* Zeroed rows of floats, starting on a cache line's boundary. */
PROGSG__FN float *progsg__push_vectors(progsg__job *job, progsg__arena *arena, size_t rows,
                                       size_t floats_a_row) {
    size_t bytes = floats_a_row * sizeof(float);
    char *memory = (char *)progsg__push(job, arena, rows + 1 + PROGSG__CACHE_LINE / bytes, bytes);
    return (float *)(void *)(memory + (0 - (uintptr_t)memory) % PROGSG__CACHE_LINE);
}

/* For transformers of this shape on at most `rows` rows, and linear layers with at most `widest`
 * inputs or outputs. */
PROGSG__FN progsg__workspace progsg__workspace_make(progsg__job *job, progsg__arena *arena,
                                                    const progsg__kernels *kernels,
                                                    progsg__shape shape, size_t rows,
                                                    size_t widest) {
    size_t lanes = kernels->lanes;
    progsg__workspace work;
    memset(&work, 0, sizeof work);
    widest = PROGSG__MAX(widest, PROGSG__MAX(shape.width, shape.hidden));
    work.kernels = kernels;
    work.projected = progsg__push_vectors(job, arena, rows, PROGSG__PROJECTED(shape.width, lanes));
    work.input = progsg__push_vectors(job, arena, widest, lanes);
    work.output = progsg__push_vectors(job, arena, 2 * widest, lanes);
    work.normalised = progsg__push_vectors(job, arena, widest, lanes);
    work.scores = progsg__push_vectors(job, arena, rows, lanes);
    work.scales = progsg__push_vectors(job, arena, 2, lanes);
    work.quads = (char *)progsg__push_vectors(job, arena, 2 * widest, lanes);
    return work;
}

/* From the metadata with these three keys. */
PROGSG__FN progsg__shape progsg__load_shape(const progsg__blob *blob, const char *width,
                                            const char *hidden, const char *heads) {
    progsg__shape shape;
    shape.width = progsg__blob_number(blob, width, PROGSG__MAX_WIDTH);
    shape.hidden = progsg__blob_number(blob, hidden, PROGSG__MAX_WIDTH);
    shape.heads = progsg__blob_number(blob, heads, PROGSG__MAX_WIDTH);
    if (shape.width % (16 * shape.heads) || shape.hidden % 16)
        PROGSG__BLOB_FAIL(blob,
                          "the weights blob's '%s' and '%s' for each head must be multiples of 16",
                          hidden, width);
    return shape;
}

PROGSG__FN progsg__transformer progsg__load_transformer(const progsg__blob *blob, const char *name,
                                                        progsg__shape shape, const float *biases) {
    progsg__transformer layer;
    layer.shape = shape;
    layer.project = progsg__load_matrix(blob, name, "project", 3 * shape.width, shape.width, NULL);
    layer.merge = progsg__load_matrix(blob, name, "merge", shape.width, shape.width, NULL);
    layer.up = progsg__load_matrix(blob, name, "up", shape.hidden, shape.width, NULL);
    layer.down = progsg__load_matrix(blob, name, "down", shape.width, shape.hidden, NULL);
    if (biases) progsg__matrix_transpose(blob->job, &layer.down);
    layer.biases = biases;
    return layer;
}

typedef enum progsg__intake { PROGSG__AS_IS, PROGSG__NORMALISED } progsg__intake;

/* Items, each with a vector for every channel, that lie stride floats apart. */
typedef struct progsg__items {
    float *at;
    size_t stride;
} progsg__items;

PROGSG__FN void progsg__linear(const progsg__workspace *work, float *out, progsg__ending ending,
                               const progsg__matrix *matrix, const float *x,
                               progsg__intake intake) {
    const progsg__kernels *kernels = work->kernels;
    if (!matrix->weights) {
        kernels->quantise(work->quads, work->scales, x, matrix->columns,
                          intake == PROGSG__NORMALISED);
        kernels->product8[matrix->strips != NULL](out, 0, matrix, work->quads, work->scales,
                                                  ending);
        return;
    }
    if (intake == PROGSG__NORMALISED) kernels->normalise(work->normalised, x, matrix->columns);
    kernels->product(out, matrix, intake == PROGSG__NORMALISED ? work->normalised : x, ending);
}

/* The same for count items, with the same results. */
static void progsg__linear_items(const progsg__workspace *work, progsg__items out,
                                 progsg__ending ending, const progsg__matrix *matrix,
                                 progsg__items x, progsg__intake intake, size_t count) {
    const progsg__kernels *kernels = work->kernels;
    size_t lanes = kernels->lanes, i = 0;
    progsg__product8_fn pair = kernels->product8_pair[matrix->strips != NULL];
    for (; pair && !matrix->weights && i + 2 <= count; i += 2) {
        for (size_t item = 0; item < 2; item++)
            kernels->quantise(work->quads + item * PROGSG__QUAD_BYTES(matrix->columns, lanes),
                              work->scales + item * lanes, x.at + (i + item) * x.stride,
                              matrix->columns, intake == PROGSG__NORMALISED);
        pair(out.at + i * out.stride, out.stride, matrix, work->quads, work->scales, ending);
    }
    for (; i < count; i++)
        progsg__linear(work, out.at + i * out.stride, ending, matrix, x.at + i * x.stride, intake);
}

/* Between count plain floats and one lane of count vectors. */
PROGSG__FN void progsg__lane_put(float *lane, size_t lanes, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) lane[i * lanes] = values[i];
}

PROGSG__FN void progsg__lane_get(float *values, const float *lane, size_t lanes, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = lane[i * lanes];
}

/* Between `used` plain rows and the first lanes of width vectors. */
PROGSG__FN void progsg__lanes_enter(const progsg__kernels *kernels, float *x, const float *rows,
                                    size_t used, size_t width) {
    size_t lanes = kernels->lanes, done = used == lanes ? width / 4 * 4 : 0;
    if (done) kernels->enter(x, rows, width);
    for (size_t i = 0; i < used && done < width; i++)
        progsg__lane_put(x + done * lanes + i, lanes, rows + i * width + done, width - done);
}

PROGSG__FN void progsg__lanes_leave(const progsg__kernels *kernels, float *rows, const float *x,
                                    size_t used, size_t width) {
    size_t lanes = kernels->lanes, done = used == lanes ? width / 4 * 4 : 0;
    if (done) kernels->leave(rows, x, width);
    for (size_t i = 0; i < used && done < width; i++)
        progsg__lane_get(rows + i * width + done, x + done * lanes + i, lanes, width - done);
}

/* Plain rows take turns in the lanes. */
PROGSG__FN void progsg__linear_rows(const progsg__workspace *work, float *out,
                                    const progsg__matrix *matrix, const float *x, size_t count,
                                    progsg__intake intake) {
    const progsg__kernels *kernels = work->kernels;
    for (size_t first = 0; first < count; first += kernels->lanes) {
        size_t used = PROGSG__MIN(kernels->lanes, count - first);
        progsg__lanes_enter(kernels, work->input, x + first * matrix->columns, used,
                            matrix->columns);
        progsg__linear(work, work->output, PROGSG__SET, matrix, work->input, intake);
        progsg__lanes_leave(kernels, out + first * matrix->rows, work->output, used, matrix->rows);
    }
}

/* out may be x. */
PROGSG__FN void progsg__normalise_rows(const progsg__workspace *work, float *out, const float *x,
                                       size_t count, size_t width) {
    const progsg__kernels *kernels = work->kernels;
    for (size_t first = 0; first < count; first += kernels->lanes) {
        size_t used = PROGSG__MIN(kernels->lanes, count - first);
        progsg__lanes_enter(kernels, work->input, x + first * width, used, width);
        kernels->normalise(work->output, work->input, width);
        progsg__lanes_leave(kernels, out + first * width, work->output, used, width);
    }
}

/* ---- Transformer layers, on x: rows of `width` vectors ---- */

/* Fills work->projected. */
PROGSG__FN void progsg__transform_project(const progsg__workspace *work,
                                          const progsg__transformer *layer, float *x, size_t rows) {
    size_t lanes = work->kernels->lanes, width = layer->shape.width;
    progsg__items states = {x, width * lanes};
    progsg__items projected = {work->projected, PROGSG__PROJECTED(width, lanes)};
    progsg__linear_items(work, projected, PROGSG__SET, &layer->project, states, PROGSG__NORMALISED,
                         rows);
}

/* All that follows attention, whose results stand in place of the queries. */
PROGSG__FN void progsg__transform_finish(const progsg__workspace *work,
                                         const progsg__transformer *layer, float *x, size_t rows) {
    size_t lanes = work->kernels->lanes, span = layer->shape.width * lanes;
    size_t stride = PROGSG__PROJECTED(layer->shape.width, lanes);
    progsg__items hidden = {work->output, layer->shape.hidden * lanes};
    for (size_t row = 0; row < rows; row += 2) {
        size_t count = PROGSG__MIN(rows - row, 2);
        progsg__items states = {x + span * row, span};
        progsg__items attended = {work->projected + stride * row, stride};
        progsg__linear_items(work, states, PROGSG__ACCUMULATE, &layer->merge, attended,
                             PROGSG__AS_IS, count);
        progsg__linear_items(work, hidden, PROGSG__RECTIFY, &layer->up, states, PROGSG__NORMALISED,
                             count);
        if (!layer->down.transposed || !work->kernels->add_rectified)
            progsg__linear_items(work, states, PROGSG__ACCUMULATE, &layer->down, hidden,
                                 PROGSG__AS_IS, count);
        else
            for (size_t i = 0; i < count; i++)
                work->kernels->add_rectified(states.at + i * span, &layer->down,
                                             hidden.at + i * hidden.stride, work->quads);
    }
}

/* links is sorted by row, with no pair twice, and every row has one. */
PROGSG__FN void progsg__transform(const progsg__workspace *work, const progsg__transformer *layer,
                                  float *x, size_t rows, progsg__links links) {
    progsg__transform_project(work, layer, x, rows);
    work->kernels->attend(work->projected, layer->shape, links, layer->biases, work->scores);
    progsg__transform_finish(work, layer, x, rows);
}

#endif
