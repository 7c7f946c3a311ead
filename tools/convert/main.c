/* progsg-convert: a float16 safetensors checkpoint in, a weights blob out.
 * The output appears whole or not at all, and replaces nothing but a blob or an empty file. */
#include "../src/base/file.h"
#include "export.h"

#include <sys/stat.h>

static const char usage[] =
    "usage: progsg-convert [--float] [--no-encoders] CHECKPOINT BLOB\n"
    "\n"
    "Converts a checkpoint from tools/train into the weights that progsg reads.\n"
    "\n"
    "  --float        keep every weight in float, in place of int8\n"
    "  --no-encoders  leave out the graph and source encoders, as if their output were zero\n";

typedef struct request {
    const char *input, *output;
    export_options options;
    const char *subject; /* the file that an error is about, unless its message names one */
} request;

static void check_replaceable(progsg__job *job, const char *path) {
    struct stat status;
    size_t size;
    if (stat(path, &status) != 0) return;
    if (!S_ISREG(status.st_mode) || (status.st_size && strncmp(progsg__file_read(job, path, &size),
                                                               PROGSG__BLOB_MAGIC, 6) != 0))
        CHECKPOINT_FAIL(job, "'%s' exists and is no blob; name another output, or remove it", path);
}

static void write_atomically(progsg__job *job, const char *path, const uint8_t *bytes,
                             size_t size) {
    size_t capacity = strlen(path) + sizeof ".partial";
    char *partial = PROGSG__TEMP(job, char, capacity);
    snprintf(partial, capacity, "%s.partial", path);
    FILE *stream = fopen(partial, "wb");
    if (stream) {
        int written = fwrite(bytes, 1, size, stream) == size;
        if (fclose(stream) == 0 && written && rename(partial, path) == 0) return;
    }
    int cause = errno;
    if (stream) remove(partial);
    CHECKPOINT_FAIL(job, "cannot write '%s': %s", path, strerror(cause));
}

static void convert(progsg__job *job, void *context) {
    request *asked = (request *)context;
    size_t size;
    const char *file = progsg__file_read(job, asked->input, &size);
    asked->subject = asked->input;
    checkpoint weights = checkpoint_read(job, file, size);
    export_choose(job, &weights, asked->options);
    const uint8_t *blob = export_blob(job, &weights, &size);
    asked->subject = NULL;
    check_replaceable(job, asked->output);
    write_atomically(job, asked->output, blob, size);
}

int main(int argc, char **argv) {
    request asked = {NULL, NULL, {0, 0}, NULL};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) return fputs(usage, stdout) < 0;
        if (strcmp(argv[i], "--float") == 0) {
            asked.options.keep_float = 1;
        } else if (strcmp(argv[i], "--no-encoders") == 0) {
            asked.options.no_encoders = 1;
        } else if (argv[i][0] == '-' || asked.output) {
            fprintf(stderr, "progsg-convert: unexpected '%s'\n%s", argv[i], usage);
            return 2;
        } else {
            *(asked.input ? &asked.output : &asked.input) = argv[i];
        }
    }
    if (!asked.output) {
        fputs(usage, stderr);
        return 2;
    }
    progsg_error error;
    if (progsg__job_run(NULL, (size_t)1 << 30, convert, &asked, NULL, &error)) return 0;
    fprintf(stderr, "progsg-convert: %s%s%s\n", asked.subject ? asked.subject : "",
            asked.subject ? ": " : "", error.message);
    return 2;
}
