/* Linear and transformer layers, float or int8 as their weights are, on vectors of lanes.
 *
 * They allocate nothing: a workspace, sized once, holds every temporary, and belongs to one thread.
 */
#ifndef PROGSG__LAYERS_H
#define PROGSG__LAYERS_H

#include "links.h"
#include "weights.h"

enum { PROGSG__MAX_WIDTH = 4096, PROGSG__CACHE_LINE = 64 };

typedef struct progsg__shape {
    size_t width, hidden, heads;
} progsg__shape;

/* A pre-normalised transformer layer. */
typedef struct progsg__transformer {
    progsg__shape shape;
    progsg__matrix project, merge, up, down;
    const float *biases; /* [kind of link][head] */
} progsg__transformer;

typedef struct progsg__workspace {
    const progsg__kernels *kernels;
    float *projected;      /* each row's query, key and value */
    float *input, *output; /* of a linear layer, for callers too */
    float *normalised, *scale;
    int8_t *quads;
    progsg__attention attention;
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
    work.projected = progsg__push_vectors(job, arena, rows, 3 * shape.width * lanes);
    work.input = progsg__push_vectors(job, arena, widest, lanes);
    work.output = progsg__push_vectors(job, arena, widest, lanes);
    work.normalised = progsg__push_vectors(job, arena, widest, lanes);
    work.scale = progsg__push_vectors(job, arena, 1, lanes);
    work.quads = (int8_t *)progsg__push_vectors(job, arena, widest / 4, lanes);
    work.attention.width = shape.width;
    work.attention.heads = shape.heads;
    work.attention.sources = (const float **)progsg__push(job, arena, rows, sizeof(float *));
    work.attention.biases = (const float **)progsg__push(job, arena, rows, sizeof(float *));
    work.attention.scores = progsg__push_vectors(job, arena, rows, lanes);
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
    layer.biases = biases;
    return layer;
}

typedef enum progsg__intake { PROGSG__AS_IS, PROGSG__NORMALISED } progsg__intake;

PROGSG__FN void progsg__linear(const progsg__workspace *work, float *out, progsg__ending ending,
                               const progsg__matrix *matrix, const float *x,
                               progsg__intake intake) {
    const progsg__kernels *kernels = work->kernels;
    if (!matrix->weights) {
        kernels->quantise(work->quads, work->scale, x, matrix->columns,
                          intake == PROGSG__NORMALISED);
        kernels->product8(out, matrix, work->quads, work->scale, ending);
        return;
    }
    if (intake == PROGSG__NORMALISED) kernels->normalise(work->normalised, x, matrix->columns);
    kernels->product(out, matrix, intake == PROGSG__NORMALISED ? work->normalised : x, ending);
}

/* Between count plain floats and one lane of count vectors. */
PROGSG__FN void progsg__lane_put(float *lane, size_t lanes, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) lane[i * lanes] = values[i];
}

PROGSG__FN void progsg__lane_get(float *values, const float *lane, size_t lanes, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = lane[i * lanes];
}

/* Plain rows take turns in the lanes. This fills work->input with the rows from `first` on, and
 * returns how many fit. */
static size_t progsg__rows_enter(const progsg__workspace *work, const float *x, size_t first,
                                 size_t count, size_t width) {
    size_t lanes = work->kernels->lanes, used = PROGSG__MIN(lanes, count - first);
    for (size_t i = 0; i < used; i++)
        progsg__lane_put(work->input + i, lanes, x + (first + i) * width, width);
    return used;
}

static void progsg__rows_leave(const progsg__workspace *work, float *out, size_t used,
                               size_t width) {
    for (size_t i = 0; i < used; i++)
        progsg__lane_get(out + i * width, work->output + i, work->kernels->lanes, width);
}

PROGSG__FN void progsg__linear_rows(const progsg__workspace *work, float *out,
                                    const progsg__matrix *matrix, const float *x, size_t count,
                                    progsg__intake intake) {
    for (size_t first = 0, used; first < count; first += used) {
        used = progsg__rows_enter(work, x, first, count, matrix->columns);
        progsg__linear(work, work->output, PROGSG__SET, matrix, work->input, intake);
        progsg__rows_leave(work, out + first * matrix->rows, used, matrix->rows);
    }
}

/* out may be x. */
PROGSG__FN void progsg__normalise_rows(const progsg__workspace *work, float *out, const float *x,
                                       size_t count, size_t width) {
    for (size_t first = 0, used; first < count; first += used) {
        used = progsg__rows_enter(work, x, first, count, width);
        work->kernels->normalise(work->output, work->input, width);
        progsg__rows_leave(work, out + first * width, used, width);
    }
}

/* x has `rows` rows of `width` vectors. links is sorted by row, with no pair twice, and only rows
 * that have one are updated. */
PROGSG__FN void progsg__transform(const progsg__workspace *work, const progsg__transformer *layer,
                                  float *x, size_t rows, progsg__links links) {
    size_t span = layer->shape.width * work->kernels->lanes;
    for (size_t row = 0; row < rows; row++)
        progsg__linear(work, work->projected + 3 * span * row, PROGSG__SET, &layer->project,
                       x + span * row, PROGSG__NORMALISED);
    progsg__attention attention = work->attention;
    for (const progsg__link *link = links.items, *end = link + links.count; link < end;) {
        size_t row = (size_t)link->row;
        for (attention.count = 0; link < end && (size_t)link->row == row; link++) {
            attention.sources[attention.count] =
                work->projected + span * (3 * (size_t)link->source + 1);
            attention.biases[attention.count++] =
                layer->biases + (size_t)link->kind * attention.heads;
        }
        float *state = x + span * row;
        work->kernels->attend(work->input, work->projected + 3 * span * row, &attention);
        progsg__linear(work, state, PROGSG__ACCUMULATE, &layer->merge, work->input, PROGSG__AS_IS);
        progsg__linear(work, work->output, PROGSG__RECTIFY, &layer->up, state, PROGSG__NORMALISED);
        progsg__linear(work, state, PROGSG__ACCUMULATE, &layer->down, work->output, PROGSG__AS_IS);
    }
}

#endif
