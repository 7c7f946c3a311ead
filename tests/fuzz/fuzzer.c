/* libFuzzer's entry to the parser that FUZZ_PARSER names; `make fuzz` builds and runs it. */
#define PROGSG_IMPLEMENTATION
#include "parsers.h"

#include "../../tools/convert/export.h"
#include "../seal.h"

static progsg_text shipped;

static progsg_status try_sealed(uint8_t *blob, size_t size) {
    if (size >= PROGSG__BLOB_HEADER) seal(blob, size);
    progsg_model *kept = trial_model;
    trial_model = progsg_model_load(blob, size, NULL, &trial_error);
    if (trial_model) {
        trial_model->encoder = NULL;
        try_space(vitis.kernel, NULL);
    }
    progsg_model_free(trial_model);
    trial_model = kept;
    return trial_error.status;
}

/* Input that starts as a blob does is one. Other input changes bytes in the first 16 KiB of the
 * shipped blob, which hold its metadata and directory: two bytes of offset, then the value. */
static progsg_status try_blob(progsg_text text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    int is_whole = text.size >= 8 && memcmp(bytes, PROGSG__BLOB_MAGIC, 8) == 0;
    progsg_text from = is_whole ? text : shipped;
    uint8_t *blob = (uint8_t *)memcpy(malloc(from.size), from.data, from.size);
    for (size_t at = 0; !is_whole && at + 3 <= text.size; at += 3)
        blob[(bytes[at] << 8 | bytes[at + 1]) % 16384] = bytes[at + 2];
    progsg_status status = try_sealed(blob, from.size);
    free(blob);
    return status;
}

static void convert(progsg__job *job, void *context) {
    const progsg_text *text = (const progsg_text *)context;
    export_options plain = {0, 0};
    size_t size;
    checkpoint weights = checkpoint_read(job, text->data, text->size);
    export_choose(job, &weights, plain);
    export_blob(job, &weights, &size);
}

/* The input is a checkpoint's header, and as many bytes of data follow. */
static progsg_status try_checkpoint(progsg_text text) {
    uint8_t *bytes = (uint8_t *)calloc(8 + 2 * text.size, 1);
    progsg_text file = {(const char *)bytes, 8 + 2 * text.size, text.name};
    export_u32(bytes, text.size);
    memcpy(bytes + 8, text.data, text.size);
    memcpy(bytes + 8 + text.size, text.data, text.size);
    progsg__job_run(NULL, 0, convert, &file, NULL, &trial_error);
    free(bytes);
    return trial_error.status;
}

static const parser private_parsers[] = {
    {"blob", try_blob, {"blob-v1.bin", "fuzz/seeds/key.txt"}},
    {"checkpoint", try_checkpoint, {"fuzz/seeds/checkpoint.json"}},
    {NULL, NULL, {NULL}}};
static const parser *chosen;

/* Adds the parser's seeds to the arguments. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static char seeds[512], *arguments[64];
    const char *name = getenv("FUZZ_PARSER");
    for (int i = 0; name && i < 2; i++)
        for (const parser *at = i ? private_parsers : parsers; at->name; at++)
            if (strcmp(at->name, name) == 0) chosen = at;
    if (!chosen || *argc > 62 || !open_trials()) {
        fputs("run this in tests/, with a parser's name in FUZZ_PARSER\n", stderr);
        exit(2);
    }
    shipped = read_whole(WEIGHTS);
    trial_model->encoder = NULL; /* the encoders parse nothing, and would take most of the time */

    progsg__writer list = progsg__writer_make(seeds, sizeof seeds);
    for (int i = 0; chosen->seeds[i]; i++)
        progsg__write(&list, "%s%s", i ? "," : "-seed_inputs=", chosen->seeds[i]);
    memcpy(arguments, *argv, (size_t)*argc * sizeof *arguments);
    arguments[(*argc)++] = seeds;
    *argv = arguments;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    progsg_text text = {(const char *)data, size, "input"};
    if (chosen->trial(text) != PROGSG_OK) CHECK(trial_error.message[0]);
    fflush(stdout);
    if (checks_failed) abort();
    return 0;
}
