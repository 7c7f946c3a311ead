/* A safetensors file's bytes in; out, its metadata and its float16 tensors, each sorted by name.
 * Every tensor lies within the file and is finite. The result points into the bytes. */
#ifndef CHECKPOINT_H
#define CHECKPOINT_H

#include "../src/base/json.h"
#include "../src/nn/blob.h"

typedef struct checkpoint_entry {
    const char *key, *value;
} checkpoint_entry;

typedef struct checkpoint {
    checkpoint_entry *entries;
    progsg__tensor *tensors;
    int32_t entry_count, tensor_count;
} checkpoint;

#define CHECKPOINT_FAIL(job, ...) progsg__fail(job, PROGSG_BAD_INPUT, NULL, __VA_ARGS__)

/* Reads an array of at most two whole numbers into the end of pair. Returns 0 if it is none. */
static int checkpoint_pair(const progsg__json *array, double most, size_t *pair) {
    if (!array || array->kind != PROGSG__JSON_ARRAY || array->count > 2) return 0;
    pair += 2 - array->count;
    for (const progsg__json *item = array->first; item; item = item->next) {
        if (item->kind != PROGSG__JSON_NUMBER || item->number < 0 || item->number > most ||
            item->number != floor(item->number))
            return 0;
        *pair++ = (size_t)item->number;
    }
    return 1;
}

static progsg__tensor checkpoint_tensor(progsg__job *job, const progsg__json *member,
                                        const uint8_t *data, size_t size) {
    const progsg__json *type = progsg__json_member(member, "dtype");
    const char *name = member->key;
    size_t shape[2] = {1, 1}, span[2] = {0, 0};
    if (strlen(name) >= PROGSG__BLOB_NAME)
        CHECKPOINT_FAIL(job, "the name of tensor '%s' is too long", name);
    if (!type || type->kind != PROGSG__JSON_STRING || strcmp(type->text, "F16") != 0)
        CHECKPOINT_FAIL(job, "tensor '%s' is not float16; give a checkpoint from tools/train",
                        name);
    if (!checkpoint_pair(progsg__json_member(member, "shape"), PROGSG__BLOB_MAX_SIDE, shape))
        CHECKPOINT_FAIL(job, "tensor '%s' must have at most two sides, of at most %d each", name,
                        PROGSG__BLOB_MAX_SIDE);
    progsg__tensor tensor = {name, PROGSG__FLOAT16, shape[0], shape[1], NULL};
    if (!checkpoint_pair(progsg__json_member(member, "data_offsets"), (double)size, span) ||
        span[0] + progsg__tensor_bytes(&tensor) != span[1])
        CHECKPOINT_FAIL(job, "the checkpoint is damaged or cut short at tensor '%s'", name);
    tensor.data = data + span[0];
    for (size_t i = 0; i < tensor.rows * tensor.columns; i++) {
        float value;
        if (!progsg__tensor_half(&tensor, i, &value))
            CHECKPOINT_FAIL(job, "tensor '%s' holds a number that is not finite", name);
    }
    return tensor;
}

/* Both kinds of item start with their name. */
static int checkpoint_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void checkpoint_sort(progsg__job *job, void *items, int32_t count, size_t size) {
    if (count) qsort(items, (size_t)count, size, checkpoint_order);
    for (int32_t i = 1; i < count; i++) {
        const void *item = (const char *)items + (size_t)i * size;
        if (checkpoint_order((const char *)item - size, item) == 0)
            CHECKPOINT_FAIL(job, "the checkpoint has '%s' twice", *(const char *const *)item);
    }
}

/* The format: the header's size in 8 bytes, the header in JSON, then the tensors' data. */
PROGSG__FN checkpoint checkpoint_read(progsg__job *job, const void *file, size_t size) {
    const uint8_t *bytes = (const uint8_t *)file;
    if (size < 10 || progsg__blob_u32(bytes + 4) || bytes[8] != '{' ||
        progsg__blob_u32(bytes) > size - 8)
        CHECKPOINT_FAIL(job, "this is not a whole safetensors checkpoint");
    size_t header = progsg__blob_u32(bytes);
    const progsg__json *root = progsg__json_read(
        job, progsg__text_file(job, &job->scratch, "its header", (const char *)bytes + 8, header));
    const progsg__json *metadata = progsg__json_member(root, "__metadata__");
    if (!progsg__json_member(metadata, "rules_version"))
        CHECKPOINT_FAIL(job, "the checkpoint lacks the metadata that tools/train writes");

    checkpoint out = {NULL, NULL, 0, 0};
    for (const progsg__json *member = metadata->first; member; member = member->next) {
        if (member->kind != PROGSG__JSON_STRING || !*member->key)
            CHECKPOINT_FAIL(job, "the checkpoint's metadata must be named strings");
        checkpoint_entry entry = {member->key, member->text};
        *PROGSG__APPEND(job, &job->scratch, checkpoint_entry, out.entries, out.entry_count) = entry;
    }
    for (const progsg__json *member = root->first; member; member = member->next) {
        if (member == metadata) continue;
        progsg__tensor tensor =
            checkpoint_tensor(job, member, bytes + 8 + header, size - 8 - header);
        *PROGSG__APPEND(job, &job->scratch, progsg__tensor, out.tensors, out.tensor_count) = tensor;
    }
    checkpoint_sort(job, out.entries, out.entry_count, sizeof *out.entries);
    checkpoint_sort(job, out.tensors, out.tensor_count, sizeof *out.tensors);
    return out;
}

#endif
