/* What fine-tuning reads through the library, so that each format has one reader: a blob for any
 * version of the flow rules, and a measurements file. The other sides are networks/blobs.py and
 * results.py. What a visitor is given lasts until it returns. */
#include "../../src/base/file.h"
#include "../../src/measure/records.h"
#include "../../src/nn/blob.h"

typedef void (*progsg_export_entry_fn)(const char *key, const char *value);
typedef void (*progsg_export_tensor_fn)(const char *name, size_t rows, size_t columns,
                                        const float *values);
/* Each of the PROGSG__COSTS costs lies from low to high; it is unknown if high is 1e18. */
typedef void (*progsg_export_record_fn)(const char *key, int outcome, const double *low,
                                        const double *high);

typedef struct progsg__export_blob_call {
    const char *path;
    progsg_export_entry_fn visit_entry;
    progsg_export_tensor_fn visit_tensor;
} progsg__export_blob_call;

typedef struct progsg__export_records_call {
    const progsg_space *space;
    progsg_text text;
    progsg_export_record_fn visit;
} progsg__export_records_call;

/* Returns 0 if the element is a float16 that is not finite. */
static int progsg__export_element(const progsg__tensor *tensor, size_t i, float *out) {
    if (tensor->type == PROGSG__FLOAT16) return progsg__tensor_half(tensor, i, out);
    uint32_t scale = progsg__blob_u32(tensor->data + 4 * (i / tensor->columns));
    memcpy(out, &scale, sizeof *out);
    *out *= (float)(int8_t)tensor->data[4 * tensor->rows + i];
    return 1;
}

static void progsg__export_blob(progsg__job *job, void *context) {
    const progsg__export_blob_call *call = (const progsg__export_blob_call *)context;
    progsg__file file = {call->path, "", 0};
    progsg__place place = {&file, 0, 0};
    size_t size;
    const char *bytes = progsg__file_read(job, call->path, &size);
    progsg__blob blob = progsg__blob_open(job, &place, bytes, size);
    for (const char *key = blob.metadata; key < blob.metadata_end;) {
        const char *value = key + strlen(key) + 1;
        call->visit_entry(key, value);
        key = value + strlen(value) + 1;
    }
    for (size_t t = 0; t < blob.tensor_count; t++) {
        const progsg__tensor *tensor = &blob.tensors[t];
        progsg__mark mark = progsg__arena_mark(&job->scratch);
        float *values = PROGSG__TEMP(job, float, tensor->rows * tensor->columns);
        for (size_t i = 0; i < tensor->rows * tensor->columns; i++)
            progsg__blob_require(&blob, progsg__export_element(tensor, i, &values[i]), "data");
        call->visit_tensor(tensor->name, tensor->rows, tensor->columns, values);
        progsg__arena_rewind(&job->scratch, mark);
    }
}

PROGSG_API int progsg_export_blob(const char *path, progsg_export_entry_fn visit_entry,
                                  progsg_export_tensor_fn visit_tensor, progsg_error *error) {
    progsg__export_blob_call call = {path, visit_entry, visit_tensor};
    return progsg__job_run(NULL, (size_t)1 << 30, progsg__export_blob, &call, NULL, error);
}

static void progsg__export_records(progsg__job *job, void *context) {
    const progsg__export_records_call *call = (const progsg__export_records_call *)context;
    progsg__records records =
        progsg__records_read(job, call->space, progsg__records_parse(job, call->text), 0);
    for (int32_t i = 0; i < records.count; i++) {
        const progsg__record *record = &records.items[i];
        size_t size = progsg_point_key(call->space, record->point, NULL, 0) + 1;
        char *key = PROGSG__TEMP(job, char, size);
        progsg_point_key(call->space, record->point, key, size);
        call->visit(key, (int)record->outcome, record->low, record->high);
    }
}

PROGSG_API int progsg_export_records(const progsg_space *space, const char *data, size_t size,
                                     progsg_export_record_fn visit, progsg_error *error) {
    progsg__export_records_call call = {space, {data, size, NULL}, visit};
    return progsg__job_run(NULL, 0, progsg__export_records, &call, NULL, error);
}

/* The version whose flow rules and features the space's target has. */
PROGSG_API const char *progsg_export_tool(const progsg_space *space) {
    return progsg__tool_names[space->target.tool];
}
