/* Bytes in; out, a checked view of a weights blob: its metadata and tensors, found by name.
 *
 *     header     "PROGSG\r\n", then u32: format version, checksum of all that follows it, file
 *                size, metadata size, tensor count, zero
 *     metadata   key, 0, value, 0 for each entry, sorted by key; lists have one name a line
 *     directory  for each tensor, sorted by name: the name in 64 bytes, then u32: type, rows,
 *                columns, offset
 *     data       in the directory's order, each tensor on a 64-byte boundary, row-major. An int8
 *                tensor starts with a float32 scale for each row.
 *
 * Numbers are little-endian. Once a blob is open, every offset and shape in it is safe to use. */
#ifndef PROGSG__BLOB_H
#define PROGSG__BLOB_H

#include "../base/job.h"

#define PROGSG__BLOB_MAGIC "PROGSG\r\n"

enum {
    PROGSG__BLOB_VERSION = 1,
    PROGSG__BLOB_AT_VERSION = 8, /* the header's fields */
    PROGSG__BLOB_AT_CHECKSUM = 12,
    PROGSG__BLOB_AT_SIZE = 16,
    PROGSG__BLOB_AT_METADATA = 20,
    PROGSG__BLOB_AT_TENSORS = 24,
    PROGSG__BLOB_HEADER = 32,
    PROGSG__BLOB_NAME = 64,
    PROGSG__BLOB_ENTRY = PROGSG__BLOB_NAME + 16,
    PROGSG__BLOB_ALIGN = 64,
    PROGSG__BLOB_MAX_SIDE = 65536 /* of a tensor, so that an int8 row's sums fit 32 bits */
};

typedef enum progsg__tensor_type { PROGSG__FLOAT16 = 1, PROGSG__INT8 } progsg__tensor_type;

typedef struct progsg__tensor {
    const char *name;
    uint32_t type;
    size_t rows, columns; /* a vector has one row */
    const uint8_t *data;
} progsg__tensor;

typedef struct progsg__blob {
    progsg__job *job;
    const progsg__place *place; /* for messages; may be NULL */
    const char *metadata, *metadata_end;
    progsg__tensor *tensors;
    size_t tensor_count;
} progsg__blob;

#define PROGSG__BLOB_FAIL(blob, ...) \
    progsg__fail((blob)->job, PROGSG_BAD_BLOB, (blob)->place, __VA_ARGS__)
#define PROGSG__BLOB_ADVICE "; copy or convert the weights again"

PROGSG__FN uint32_t progsg__blob_u32(const uint8_t *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

/* FNV-1a, a word at a time, of everything after the checksum. size is a multiple of 4. Each step
 * is a bijection, so damage within one word always shows. */
PROGSG__FN uint32_t progsg__blob_checksum(const uint8_t *bytes, size_t size) {
    uint32_t hash = 2166136261u;
    for (size_t at = PROGSG__BLOB_AT_SIZE; at + 4 <= size; at += 4) {
        hash = (hash ^ progsg__blob_u32(bytes + at)) * 16777619u;
        hash ^= hash >> 15;
    }
    return hash;
}

PROGSG__FN uint64_t progsg__tensor_bytes(const progsg__tensor *tensor) {
    uint64_t elements = (uint64_t)tensor->rows * tensor->columns;
    return tensor->type == PROGSG__INT8 ? 4 * tensor->rows + elements : 2 * elements;
}

/* Element i of a float16 tensor. Returns 0 if it is not finite. */
PROGSG__FN int progsg__tensor_half(const progsg__tensor *tensor, size_t i, float *out) {
    uint32_t half = (uint32_t)tensor->data[2 * i] | (uint32_t)tensor->data[2 * i + 1] << 8;
    uint32_t exponent = half >> 10 & 31, bits = ((half & 0x7FFF) + (112u << 10)) << 13;
    memcpy(out, &bits, sizeof *out);
    if (exponent == 0) *out = (float)(half & 1023) / 16777216.0f;
    if (half >> 15) *out = -*out;
    return exponent != 31;
}

static void progsg__blob_check_header(const progsg__blob *blob, const uint8_t *bytes, size_t size) {
    if (size < PROGSG__BLOB_HEADER || memcmp(bytes, PROGSG__BLOB_MAGIC, 8) != 0)
        PROGSG__BLOB_FAIL(blob, "this is not a weights blob; progsg-convert makes one from a "
                                "safetensors checkpoint");
    uint32_t version = progsg__blob_u32(bytes + PROGSG__BLOB_AT_VERSION);
    size_t stated = progsg__blob_u32(bytes + PROGSG__BLOB_AT_SIZE);
    if (version != PROGSG__BLOB_VERSION)
        PROGSG__BLOB_FAIL(blob,
                          "the weights blob has format %lld, and this library reads format %d; "
                          "convert its checkpoint again",
                          (long long)version, PROGSG__BLOB_VERSION);
    if (size != stated || size % PROGSG__BLOB_ALIGN)
        PROGSG__BLOB_FAIL(blob,
                          "the weights blob is damaged: it has %zu bytes, and its header says "
                          "%zu" PROGSG__BLOB_ADVICE,
                          size, stated);
    if (progsg__blob_checksum(bytes, size) != progsg__blob_u32(bytes + PROGSG__BLOB_AT_CHECKSUM))
        PROGSG__BLOB_FAIL(blob,
                          "the weights blob is damaged: its checksum is wrong" PROGSG__BLOB_ADVICE);
}

static void progsg__blob_require(const progsg__blob *blob, int holds, const char *part) {
    if (!holds)
        PROGSG__BLOB_FAIL(blob, "the weights blob is damaged in its %s" PROGSG__BLOB_ADVICE, part);
}

static void progsg__blob_check_metadata(const progsg__blob *blob) {
    const char *end = blob->metadata_end, *previous = "";
    progsg__blob_require(blob, end > blob->metadata && end[-1] == 0, "metadata");
    for (const char *key = blob->metadata; key < end;) {
        const char *value = key + strlen(key) + 1;
        progsg__blob_require(blob, value < end && strcmp(previous, key) < 0, "metadata");
        previous = key;
        key = value + strlen(value) + 1;
    }
}

static void progsg__blob_read_directory(progsg__blob *blob, const uint8_t *bytes, size_t size) {
    const uint8_t *entry = (const uint8_t *)blob->metadata_end;
    size_t used = (size_t)(entry - bytes);
    progsg__blob_require(blob, blob->tensor_count <= (size - used) / PROGSG__BLOB_ENTRY,
                         "directory");
    used += blob->tensor_count * PROGSG__BLOB_ENTRY;
    blob->tensors = PROGSG__TEMP(blob->job, progsg__tensor, blob->tensor_count);
    for (size_t i = 0; i < blob->tensor_count; i++, entry += PROGSG__BLOB_ENTRY) {
        progsg__tensor *tensor = &blob->tensors[i];
        const uint8_t *fields = entry + PROGSG__BLOB_NAME;
        size_t offset = progsg__blob_u32(fields + 12);
        tensor->name = (const char *)entry;
        tensor->type = progsg__blob_u32(fields);
        tensor->rows = progsg__blob_u32(fields + 4);
        tensor->columns = progsg__blob_u32(fields + 8);
        int named = fields[-1] == 0 && (i == 0 || strcmp(tensor[-1].name, tensor->name) < 0);
        int typed = tensor->type == PROGSG__FLOAT16 || tensor->type == PROGSG__INT8;
        int shaped = PROGSG__MAX(tensor->rows, tensor->columns) <= PROGSG__BLOB_MAX_SIDE;
        int placed =
            offset >= used && offset <= size && progsg__tensor_bytes(tensor) <= size - offset;
        progsg__blob_require(blob, named && typed && shaped && placed, "directory");
        tensor->data = bytes + offset;
        used = offset + (size_t)progsg__tensor_bytes(tensor);
    }
}

/* The result points into data, and into the job's scratch. */
PROGSG__FN progsg__blob progsg__blob_open(progsg__job *job, const progsg__place *place,
                                          const void *data, size_t size) {
    const uint8_t *bytes = (const uint8_t *)data;
    progsg__blob blob = {job, place, NULL, NULL, NULL, 0};
    if (!bytes) PROGSG__BLOB_FAIL(&blob, "no weights blob was given");
    progsg__blob_check_header(&blob, bytes, size);
    size_t metadata_size = progsg__blob_u32(bytes + PROGSG__BLOB_AT_METADATA);
    progsg__blob_require(&blob, metadata_size <= size - PROGSG__BLOB_HEADER, "metadata");
    blob.metadata = (const char *)bytes + PROGSG__BLOB_HEADER;
    blob.metadata_end = blob.metadata + metadata_size;
    blob.tensor_count = progsg__blob_u32(bytes + PROGSG__BLOB_AT_TENSORS);
    progsg__blob_check_metadata(&blob);
    progsg__blob_read_directory(&blob, bytes, size);
    return blob;
}

/* NULL if the metadata lacks it. */
PROGSG__FN const char *progsg__blob_entry(const progsg__blob *blob, const char *name) {
    for (const char *key = blob->metadata; key < blob->metadata_end;) {
        const char *value = key + strlen(key) + 1;
        if (strcmp(key, name) == 0) return value;
        key = value + strlen(value) + 1;
    }
    return NULL;
}

PROGSG__FN const char *progsg__blob_text(const progsg__blob *blob, const char *name) {
    const char *value = progsg__blob_entry(blob, name);
    if (!value) PROGSG__BLOB_FAIL(blob, "the weights blob does not state its '%s'", name);
    return value;
}

/* The entry's place among choices, which ", " separates. Without the entry, it is the first. */
PROGSG__FN unsigned progsg__blob_choice(const progsg__blob *blob, const char *name,
                                        const char *choices) {
    const char *value = progsg__blob_entry(blob, name), *at = choices;
    for (unsigned place = 0; *at; place++, at += strspn(at, ", ")) {
        size_t size = strcspn(at, ",");
        if (!value || (strncmp(value, at, size) == 0 && !value[size])) return place;
        at += size;
    }
    PROGSG__BLOB_FAIL(blob,
                      "the weights blob's '%s' is '%.*s', and this library knows only %s; use the "
                      "weights that came with it",
                      name, (int)PROGSG__MIN(strlen(value), 64), value, choices);
}

/* A whole number from 1 to most. */
PROGSG__FN size_t progsg__blob_number(const progsg__blob *blob, const char *name, size_t most) {
    const char *at = progsg__blob_text(blob, name);
    size_t value = 0;
    for (; *at >= '0' && *at <= '9' && value <= most; at++)
        value = 10 * value + (size_t)(*at - '0');
    if (*at || value < 1 || value > most)
        PROGSG__BLOB_FAIL(blob, "the weights blob's '%s' must be from 1 to %zu", name, most);
    return value;
}

/* NULL if there is none. */
PROGSG__FN const progsg__tensor *progsg__blob_find(const progsg__blob *blob, const char *name) {
    for (size_t low = 0, high = blob->tensor_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(blob->tensors[middle].name, name);
        if (order == 0) return &blob->tensors[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

#endif
