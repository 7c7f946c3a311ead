/* An open blob in; out, its tensors as tables and matrices in the job's lasting memory.
 *
 * Each is asked for by name and shape, and every number in it is finite. Lists of names in the
 * blob are bound to the library's own, so that neither side depends on the other's order. */
#ifndef PROGSG__WEIGHTS_H
#define PROGSG__WEIGHTS_H

#include "blob.h"
#include "kernels.h"

typedef struct progsg__tensor_name {
    char text[PROGSG__BLOB_NAME];
} progsg__tensor_name;

/* The blob's name i is the library's name places[i]. The library may have others besides. */
typedef struct progsg__binding {
    size_t *places;
    size_t count, known;
} progsg__binding;

/* "parent.child", followed by ".index" unless that is negative. */
PROGSG__FN progsg__tensor_name progsg__name_in(const char *parent, const char *child, int index) {
    progsg__tensor_name name;
    progsg__writer out = progsg__writer_make(name.text, sizeof name.text);
    progsg__write(&out, "%s%s%s", parent, *parent ? "." : "", child);
    if (index >= 0) progsg__write(&out, ".%d", index);
    return name;
}

/* Takes the next line off a list, and returns its length. */
PROGSG__FN size_t progsg__list_next(const char **list) {
    size_t size = strcspn(*list, "\n");
    *list += size + ((*list)[size] != 0);
    return size;
}

PROGSG__FN progsg__binding progsg__bind_names(const progsg__blob *blob, const char *key,
                                              const char *const *names, int count) {
    progsg__binding binding = {PROGSG__TEMP(blob->job, size_t, count), 0, (size_t)count};
    uint8_t *taken = PROGSG__TEMP(blob->job, uint8_t, count);
    size_t place = 0; /* the search starts at the last match, as the orders mostly agree */
    for (const char *list = progsg__blob_text(blob, key); *list;) {
        const char *name = list;
        size_t size = progsg__list_next(&list);
        for (int tried = 0;
             taken[place] || strncmp(names[place], name, size) != 0 || names[place][size];) {
            if (++tried == count)
                PROGSG__BLOB_FAIL(blob,
                                  "the weights' %s include '%.*s', which this library lacks; use "
                                  "the weights that came with it",
                                  key, (int)PROGSG__MIN(size, 64), name);
            place = (place + 1) % binding.known;
        }
        taken[place] = 1;
        binding.places[binding.count++] = place;
    }
    return binding;
}

static const progsg__tensor *progsg__weights_tensor(const progsg__blob *blob, const char *parent,
                                                    const char *child, size_t rows,
                                                    size_t columns) {
    progsg__tensor_name name = progsg__name_in(parent, child, -1);
    const progsg__tensor *tensor = progsg__blob_find(blob, name.text);
    if (!tensor) PROGSG__BLOB_FAIL(blob, "the weights blob lacks the tensor '%s'", name.text);
    if (tensor->rows != rows || tensor->columns != columns)
        PROGSG__BLOB_FAIL(blob,
                          "the weights blob's tensor '%s' is %zu by %zu, and should be %zu by %zu",
                          name.text, tensor->rows, tensor->columns, rows, columns);
    return tensor;
}

static void progsg__weights_require(const progsg__blob *blob, const progsg__tensor *tensor,
                                    int holds) {
    if (!holds)
        PROGSG__BLOB_FAIL(
            blob, "the weights blob's tensor '%s' holds a number of the wrong type or range",
            tensor->name);
}

/* room is the least number of floats wanted; those that no element lands on are zero. Either
 * binding may be NULL, which keeps that side's order. */
static float *progsg__weights_decode(const progsg__blob *blob, const progsg__tensor *tensor,
                                     const progsg__binding *rows, const progsg__binding *columns,
                                     size_t room) {
    size_t stride = columns ? columns->known : tensor->columns;
    room = PROGSG__MAX(room, (rows ? rows->known : tensor->rows) * stride);
    float *values = PROGSG__KEEP(blob->job, float, room);
    int finite = 1;
    progsg__weights_require(blob, tensor, tensor->type == PROGSG__FLOAT16);
    for (size_t r = 0; r < tensor->rows; r++) {
        float *row = values + (rows ? rows->places[r] : r) * stride;
        for (size_t c = 0; c < tensor->columns; c++)
            finite &= progsg__tensor_half(tensor, r * tensor->columns + c,
                                          &row[columns ? columns->places[c] : c]);
    }
    progsg__weights_require(blob, tensor, finite);
    return values;
}

PROGSG__FN const float *progsg__load_table(const progsg__blob *blob, const char *parent,
                                           const char *child, size_t rows, size_t columns) {
    const progsg__tensor *tensor = progsg__weights_tensor(blob, parent, child, rows, columns);
    return progsg__weights_decode(blob, tensor, NULL, NULL, 0);
}

/* A vector at the top level, whose numbers must lie from least to most. */
PROGSG__FN const float *progsg__load_constants(const progsg__blob *blob, const char *name,
                                               size_t count, int least, int most) {
    const float *values = progsg__load_table(blob, "", name, 1, count);
    for (size_t i = 0; i < count; i++)
        if (values[i] < (float)least || values[i] > (float)most)
            PROGSG__BLOB_FAIL(blob, "the weights blob's '%s' must be from %d to %d", name, least,
                              most);
    return values;
}

/* A row for each of the library's names; zeros for those that the blob lacks. */
PROGSG__FN const float *progsg__load_named_table(const progsg__blob *blob, const char *parent,
                                                 const char *child, const progsg__binding *rows,
                                                 size_t columns) {
    const progsg__tensor *tensor =
        progsg__weights_tensor(blob, parent, child, rows->count, columns);
    return progsg__weights_decode(blob, tensor, rows, NULL, 0);
}

static void progsg__weights_bytes(const progsg__blob *blob, const progsg__tensor *tensor,
                                  progsg__matrix *matrix) {
    const uint32_t largest_scale = 0x44800000; /* the bits of 1024.0f */
    size_t rows = tensor->rows, columns = tensor->columns;
    int8_t *bytes = PROGSG__KEEP(blob->job, int8_t, matrix->rows * columns);
    float *scales = PROGSG__KEEP(blob->job, float, matrix->rows);
    int32_t *totals = PROGSG__KEEP(blob->job, int32_t, matrix->rows);
    int sound = columns % 16 == 0;
    memcpy(bytes, tensor->data + 4 * rows, rows * columns);
    for (size_t r = 0; r < rows; r++) {
        uint32_t bits = progsg__blob_u32(tensor->data + 4 * r);
        sound &= bits <= largest_scale;
        memcpy(&scales[r], &bits, sizeof bits);
        for (size_t c = 0; c < columns; c++) {
            sound &= bytes[r * columns + c] != -128;
            totals[r] -= 128 * bytes[r * columns + c];
        }
    }
    progsg__weights_require(blob, tensor, sound);
    matrix->bytes = bytes;
    matrix->scales = scales;
    matrix->totals = totals;
#ifdef PROGSG__AVX2
    if (!progsg__is_mild(bytes, rows * columns)) return;
    size_t words = PROGSG__STRIP_WORDS * PROGSG__STRIP_COUNT(matrix->rows, columns);
    int32_t *strips = PROGSG__KEEP(blob->job, int32_t, words);
    progsg__strips_fill(strips, bytes, matrix->rows, columns);
    matrix->strips = strips;
#endif
}

/* Does nothing to a matrix that add_rectified cannot take. */
PROGSG__FN void progsg__matrix_transpose(progsg__job *job, progsg__matrix *matrix) {
    if (!matrix->bytes || matrix->rows % 32) return;
    int8_t *bytes = PROGSG__KEEP(job, int8_t, matrix->rows * matrix->columns);
    for (size_t r = 0; r < matrix->rows; r++)
        for (size_t c = 0; c < matrix->columns; c++)
            bytes[c * matrix->rows + r] = matrix->bytes[r * matrix->columns + c];
    matrix->transposed = bytes;
}

static progsg__matrix progsg__weights_matrix(const progsg__blob *blob, const progsg__tensor *weight,
                                             const progsg__tensor *bias,
                                             const progsg__binding *inputs) {
    progsg__matrix matrix;
    memset(&matrix, 0, sizeof matrix);
    matrix.rows = (weight->rows + PROGSG__TILE - 1) / PROGSG__TILE * PROGSG__TILE;
    matrix.columns = inputs ? inputs->known : weight->columns;
    matrix.bias = progsg__weights_decode(blob, bias, NULL, NULL, matrix.rows);
    if (weight->type == PROGSG__INT8 && !inputs)
        progsg__weights_bytes(blob, weight, &matrix);
    else
        matrix.weights =
            progsg__weights_decode(blob, weight, NULL, inputs, matrix.rows * matrix.columns);
    return matrix;
}

/* A linear layer, padded with zero rows to whole tiles. With a binding it is float16, and takes
 * the library's inputs, ignoring those that the blob lacks; columns is then the binding's count. */
PROGSG__FN progsg__matrix progsg__load_matrix(const progsg__blob *blob, const char *parent,
                                              const char *child, size_t rows, size_t columns,
                                              const progsg__binding *inputs) {
    progsg__tensor_name name = progsg__name_in(parent, child, -1);
    const progsg__tensor *bias = progsg__weights_tensor(blob, name.text, "bias", 1, rows);
    const progsg__tensor *weight = progsg__weights_tensor(blob, name.text, "weight", rows, columns);
    return progsg__weights_matrix(blob, weight, bias, inputs);
}

/* count float16 layers of one shape, which the blob holds as one, each one's rows after another's.
 */
PROGSG__FN void progsg__load_matrices(const progsg__blob *blob, const char *name, size_t rows,
                                      size_t columns, progsg__matrix *matrices, size_t count) {
    progsg__tensor bias = *progsg__weights_tensor(blob, name, "bias", 1, count * rows);
    progsg__tensor weight = *progsg__weights_tensor(blob, name, "weight", count * rows, columns);
    progsg__weights_require(blob, &weight, weight.type == PROGSG__FLOAT16);
    bias.columns = weight.rows = rows;
    for (size_t i = 0; i < count; i++, bias.data += 2 * rows, weight.data += 2 * rows * columns)
        matrices[i] = progsg__weights_matrix(blob, &weight, &bias, NULL);
}

#endif
