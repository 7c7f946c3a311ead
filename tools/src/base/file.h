/* Reads a whole file or pipe into a job's scratch arena, with a terminator after it.
 * The file is closed before any error is raised. Absent under PROGSG_NO_STDIO. */
#ifndef PROGSG__FILE_H
#define PROGSG__FILE_H

#include "job.h"

#ifndef PROGSG_NO_STDIO
#include <errno.h>
#include <stdio.h>

/* Sees the start of a file that goes on, and may fail so that no more is read. */
typedef void (*progsg__file_check)(progsg__job *job, const char *path, const char *start,
                                   size_t size);

typedef struct progsg__file_reader {
    FILE *stream;
    const char *path;
    progsg__file_check check; /* may be NULL */
    char *text;
    size_t size;
    int failed, cause; /* the cause is errno's value */
} progsg__file_reader;

/* A pipe tells no size beforehand, so the buffer doubles until a read comes up short. */
static void progsg__file_drain(progsg__job *job, void *context) {
    progsg__file_reader *reader = (progsg__file_reader *)context;
    for (size_t capacity = 16384;; capacity *= 2) {
        char *larger = PROGSG__TEMP(job, char, capacity);
        if (reader->size) memcpy(larger, reader->text, reader->size);
        reader->text = larger;
        reader->size += fread(larger + reader->size, 1, capacity - reader->size, reader->stream);
        if (ferror(reader->stream)) reader->failed = 1, reader->cause = errno;
        if (reader->failed || reader->size < capacity) return;
        if (reader->check) reader->check(job, reader->path, larger, reader->size);
    }
}

static progsg__file_reader progsg__file_load(progsg__job *job, const char *path,
                                             progsg__file_check check) {
    progsg__file_reader reader = {fopen(path, "rb"), path, check, NULL, 0, 0, 0};
    if (!reader.stream) {
        reader.failed = 1;
        reader.cause = errno;
        return reader;
    }
    int fits = progsg__job_try(job, progsg__file_drain, &reader);
    fclose(reader.stream);
    if (!fits && job->error.status == PROGSG_OVER_LIMIT)
        progsg__fail(job, PROGSG_OVER_LIMIT, NULL, "cannot read '%s': %s", path,
                     job->error.message);
    if (!fits) progsg__job_raise(job);
    return reader;
}

PROGSG__NORETURN static void progsg__file_fail(progsg__job *job, const char *path, int cause) {
    const char *why = "the system reported an error";
    if (cause == ENOENT || cause == ENOTDIR) why = "there is no such file";
    if (cause == EISDIR) why = "it is a folder; name a file in it";
    if (cause == EACCES || cause == EPERM) why = "permission denied";
    if (cause == ENAMETOOLONG) why = "the name is too long";
    progsg__fail(job, PROGSG_CANNOT_READ, NULL, "cannot read '%s': %s", path, why);
}

PROGSG__FN const char *progsg__file_read_checked(progsg__job *job, const char *path,
                                                 progsg__file_check check, size_t *size) {
    if (!path) progsg__fail(job, PROGSG_BAD_INPUT, NULL, "no file name was given");
    progsg__file_reader reader = progsg__file_load(job, path, check);
    if (reader.failed) progsg__file_fail(job, path, reader.cause);
    *size = reader.size;
    return reader.text;
}

PROGSG__FN const char *progsg__file_read(progsg__job *job, const char *path, size_t *size) {
    return progsg__file_read_checked(job, path, NULL, size);
}

/* A progsg_read_fn whose user is the job. As in a compiler's search for a header, a missing file
 * or a folder is passed over, and a file that exists but cannot be read is an error. */
PROGSG__FN int progsg__file_include(void *user, const char *path, const char **text, size_t *size) {
    progsg__job *job = (progsg__job *)user;
    progsg__file_reader reader = progsg__file_load(job, path, NULL);
    if (reader.failed && reader.cause != ENOENT && reader.cause != ENOTDIR &&
        reader.cause != EISDIR)
        progsg__file_fail(job, path, reader.cause);
    *text = reader.text;
    *size = reader.size;
    return !reader.failed;
}

#endif
#endif
