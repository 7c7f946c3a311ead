/* A checkpoint in, a blob's bytes out; src/nn/blob.h gives the format. The bytes depend on the
 * checkpoint's contents alone: not on their order in its file, the CPU or the compiler. */
#ifndef EXPORT_H
#define EXPORT_H

#include "../src/nn/strips.h"
#include "checkpoint.h"

enum { EXPORT_WIDE = 256 };

typedef struct export_options {
    int keep_float;  /* no tensor becomes int8 */
    int no_encoders; /* leave them out, which makes their output zero */
} export_options;

static void export_u32(uint8_t *at, size_t value) {
    for (int i = 0; i < 4; i++) at[i] = (uint8_t)(value >> 8 * i);
}

static size_t export_align(size_t size) {
    return (size + PROGSG__BLOB_ALIGN - 1) / PROGSG__BLOB_ALIGN * PROGSG__BLOB_ALIGN;
}

static int export_starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The design stage's inner matrices do nearly all the work of a design, and those of wide encoders,
 * such as the papers', nearly all of theirs. The rest stays float16. */
static int export_is_inner(const progsg__tensor *tensor) {
    int is_wide = export_starts(tensor->name, "encoder.") && tensor->rows >= EXPORT_WIDE &&
                  tensor->columns >= EXPORT_WIDE;
    return (is_wide || export_starts(tensor->name, "layers.")) &&
           strcmp(strrchr(tensor->name, '.'), ".weight") == 0;
}

/* A float16 is a whole multiple of 2^-24. */
static int64_t export_units(const progsg__tensor *tensor, size_t i) {
    float value;
    progsg__tensor_half(tensor, i, &value);
    return (int64_t)((double)value * (1 << 24));
}

/* One row of weights, in units. All is in integers, and so exact. */
typedef struct export_row {
    int8_t *bytes;
    int64_t *units, largest;
    size_t count;
} export_row;

/* Rounds a weight, so that the largest would become `top`. */
static int64_t export_nearest(const export_row *row, int64_t units, int top) {
    return (2 * top * units + (units < 0 ? -row->largest : row->largest)) / (2 * row->largest);
}

/* Returns whether the result is mild. */
static int export_round(const export_row *row, int top) {
    for (size_t i = 0; i < row->count; i++)
        row->bytes[i] = (int8_t)export_nearest(row, row->units[i], top);
    return progsg__is_mild(row->bytes, row->count);
}

/* Whether rounding moves no weight further than float16 did, as in a row that came from a blob. */
static int export_is_exact(const export_row *row, int top) {
    for (size_t i = 0; i < row->count; i++) {
        int64_t units = row->units[i],
                error = units * top - export_nearest(row, units, top) * row->largest;
        if (llabs(error) > top * (llabs(units) / 2000 + 1)) return 0;
    }
    return 1;
}

/* Rounds so that the row is mild: without loss if it can, and else about as finely as it can.
 * A row that already is int8 at full scale stays so, mild or not. Returns what the largest weight
 * became. Up to 32, any eight weights fit a sum. */
static int export_round_mildly(const export_row *row) {
    int low = 32, high = 128;
    for (int top = high - 1; top >= low; top--)
        if (export_is_exact(row, top) && export_round(row, top)) return top;
    if (export_is_exact(row, 127)) low = 127;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(export_round(row, middle) ? &low : &high) = middle;
    }
    export_round(row, low);
    return low;
}

static progsg__tensor export_quantise(progsg__job *job, const progsg__tensor *tensor) {
    progsg__tensor out = *tensor;
    out.type = PROGSG__INT8;
    uint8_t *data = PROGSG__TEMP(job, uint8_t, progsg__tensor_bytes(&out));
    int64_t *units = PROGSG__TEMP(job, int64_t, out.columns);
    for (size_t row = 0; row < out.rows; row++) {
        export_row weights = {(int8_t *)data + 4 * out.rows + row * out.columns, units, 1,
                              out.columns};
        for (size_t i = 0; i < out.columns; i++) {
            units[i] = export_units(tensor, row * out.columns + i);
            weights.largest = PROGSG__MAX(weights.largest, llabs(units[i]));
        }
        double top = export_round_mildly(&weights);
        float scale = (float)((double)weights.largest / (top * (1 << 24)));
        uint32_t bits;
        memcpy(&bits, &scale, sizeof bits);
        export_u32(data + 4 * row, bits);
    }
    out.data = data;
    return out;
}

/* Changes the checkpoint's list of tensors into the blob's. */
static void export_choose(progsg__job *job, checkpoint *weights, export_options options) {
    int32_t kept = 0;
    for (int32_t i = 0; options.no_encoders && i < weights->tensor_count; i++)
        if (export_starts(weights->tensors[i].name, "decoders."))
            CHECKPOINT_FAIL(job, "its decoders read the encoders alone; leave out --no-encoders");
    for (int32_t i = 0; i < weights->tensor_count; i++) {
        progsg__tensor tensor = weights->tensors[i];
        if (options.no_encoders && export_starts(tensor.name, "encoder.")) continue;
        int is_rounded = !options.keep_float && export_is_inner(&tensor);
        weights->tensors[kept++] = is_rounded ? export_quantise(job, &tensor) : tensor;
    }
    weights->tensor_count = kept;
}

static uint8_t *export_text(uint8_t *at, const char *text) {
    size_t size = strlen(text) + 1;
    return (uint8_t *)memcpy(at, text, size) + size;
}

/* The bytes are in the job's scratch, whose limit keeps their size within 32 bits. */
static uint8_t *export_blob(progsg__job *job, const checkpoint *weights, size_t *size) {
    size_t metadata = 0, tensors = (size_t)weights->tensor_count;
    for (int32_t i = 0; i < weights->entry_count; i++)
        metadata += strlen(weights->entries[i].key) + strlen(weights->entries[i].value) + 2;
    size_t offset = export_align(PROGSG__BLOB_HEADER + metadata + tensors * PROGSG__BLOB_ENTRY);
    *size = offset;
    for (size_t i = 0; i < tensors; i++)
        *size += export_align((size_t)progsg__tensor_bytes(&weights->tensors[i]));

    uint8_t *blob = PROGSG__TEMP(job, uint8_t, *size), *at = blob + PROGSG__BLOB_HEADER;
    for (int32_t i = 0; i < weights->entry_count; i++)
        at = export_text(export_text(at, weights->entries[i].key), weights->entries[i].value);
    for (size_t i = 0; i < tensors; i++, at += PROGSG__BLOB_ENTRY) {
        const progsg__tensor *tensor = &weights->tensors[i];
        size_t fields[4] = {tensor->type, tensor->rows, tensor->columns, offset};
        size_t bytes = (size_t)progsg__tensor_bytes(tensor);
        export_text(at, tensor->name);
        for (size_t f = 0; f < 4; f++) export_u32(at + PROGSG__BLOB_NAME + 4 * f, fields[f]);
        memcpy(blob + offset, tensor->data, bytes);
        offset += export_align(bytes);
    }
    export_text(blob, PROGSG__BLOB_MAGIC);
    export_u32(blob + PROGSG__BLOB_AT_VERSION, PROGSG__BLOB_VERSION);
    export_u32(blob + PROGSG__BLOB_AT_SIZE, *size);
    export_u32(blob + PROGSG__BLOB_AT_METADATA, metadata);
    export_u32(blob + PROGSG__BLOB_AT_TENSORS, tensors);
    export_u32(blob + PROGSG__BLOB_AT_CHECKSUM, progsg__blob_checksum(blob, *size));
    return blob;
}

#endif
