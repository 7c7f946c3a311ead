/* A job is one fallible call of the public API: its memory, and its way out on an error.
 *
 * Everything a job allocates is in its two arenas, so failing is a longjmp to progsg__job_run,
 * which frees them. No jump crosses a caller's callback, a parallel region or an open file. */
#ifndef PROGSG__JOB_H
#define PROGSG__JOB_H

#include "format.h"

#include <setjmp.h>

/* Under tcc, glibc's headers define away the usual spelling, __attribute__. */
#if defined(__GNUC__) || defined(__TINYC__)
#define PROGSG__NORETURN __attribute((noreturn))
#elif defined(_MSC_VER)
#define PROGSG__NORETURN __declspec(noreturn)
#else
#define PROGSG__NORETURN
#endif

typedef struct progsg__file {
    const char *name;
    const char *text; /* as saved, with a terminator after it */
    int32_t size;
} progsg__file;

/* Text that came from a macro has the place of the macro's use. */
typedef struct progsg__place {
    const progsg__file *file; /* NULL: no position */
    int32_t offset, line;
} progsg__place;

typedef struct progsg__job {
    progsg__arena keep;    /* outlives the job, in the handle that it makes */
    progsg__arena scratch; /* freed when the job ends */
    progsg_error error;
    jmp_buf *escape;
} progsg__job;

typedef void (*progsg__job_fn)(progsg__job *job, void *context);

/* Counts characters, not bytes, and no byte-order mark. */
PROGSG__FN int progsg__place_column(progsg__place place) {
    const char *text = place.file->text;
    int32_t at = place.offset, first = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    int column = 1;
    for (; at > first && text[at - 1] != '\n' && text[at - 1] != '\r'; at--)
        column += (text[at - 1] & 0xC0) != 0x80;
    return column;
}

/* Passes on job->error, as after a progsg__job_try that failed. */
PROGSG__NORETURN PROGSG__FN void progsg__job_raise(progsg__job *job) {
    longjmp(*job->escape, 1);
}

/* place may be NULL. */
PROGSG__PRINTF(4)
PROGSG__NORETURN PROGSG__FN void progsg__fail(progsg__job *job, progsg_status status,
                                              const progsg__place *place, const char *format, ...) {
    progsg_error error; /* apart from job->error, which an argument may quote */
    memset(&error, 0, sizeof error);
    error.status = status;
    progsg__writer message = progsg__writer_make(error.message, sizeof error.message);
    va_list list;
    va_start(list, format);
    progsg__write_list(&message, format, list);
    va_end(list);
    if (place && place->file) {
        progsg__writer file = progsg__writer_make(error.file, sizeof error.file);
        progsg__write(&file, "%s", place->file->name);
        error.line = place->line;
        error.column = place->line ? progsg__place_column(*place) : 0;
    }
    job->error = error;
    progsg__job_raise(job);
}

/* Runs body, and returns 0 if it failed; job->error then says why. Calls may nest. */
PROGSG__FN int progsg__job_try(progsg__job *job, progsg__job_fn body, void *context) {
    jmp_buf escape;
    jmp_buf *outer = job->escape;
    job->escape = &escape;
    if (setjmp(escape)) {
        job->escape = outer;
        return 0;
    }
    body(job, context);
    job->escape = outer;
    return 1;
}

/* Runs body as a job of its own and returns 0 if it failed. On success *kept receives the
 * lasting arena; when kept is NULL that is freed too. allocator and error may be NULL. */
PROGSG__FN int progsg__job_run(const progsg_allocator *allocator, size_t limit, progsg__job_fn body,
                               void *context, progsg__arena *kept, progsg_error *error) {
    progsg__job job;
    memset(&job, 0, sizeof job);
    job.keep = job.scratch = progsg__arena_make(allocator, limit);
    int ok = progsg__job_try(&job, body, context);
    progsg__arena_free(job.scratch);
    if (ok && kept)
        *kept = job.keep;
    else
        progsg__arena_free(job.keep);
    if (ok) memset(&job.error, 0, sizeof job.error);
    if (error) *error = job.error;
    return ok;
}

PROGSG__FN void *progsg__push(progsg__job *job, progsg__arena *arena, size_t count, size_t size) {
    void *memory = progsg__arena_push(arena, count, size);
    if (memory) return memory;
    if (!arena->over_limit) progsg__fail(job, PROGSG_OUT_OF_MEMORY, NULL, "out of memory");
    progsg__fail(job, PROGSG_OVER_LIMIT, NULL, "the input needs more than the limit of %zu bytes",
                 arena->limit);
}

#define PROGSG__KEEP(job, type, count) \
    ((type *)progsg__push(job, &(job)->keep, (size_t)(count), sizeof(type)))
#define PROGSG__TEMP(job, type, count) \
    ((type *)progsg__push(job, &(job)->scratch, (size_t)(count), sizeof(type)))

/* Makes room for one more item in an array that started empty and grew only through this
 * function. Its capacity is implied: the count, rounded up to a power of two. */
PROGSG__FN void *progsg__grow(progsg__job *job, progsg__arena *arena, void *items, int32_t count,
                              size_t size) {
    if (count & (count - 1)) return items;
    if (count >= 1 << 30) progsg__fail(job, PROGSG_OVER_LIMIT, NULL, "the input is too large");
    void *larger = progsg__push(job, arena, count ? 2 * (size_t)count : 1, size);
    return count ? memcpy(larger, items, (size_t)count * size) : larger;
}

/* Appends a zeroed item and gives its address. Earlier addresses into items go stale. */
#define PROGSG__APPEND(job, arena, type, items, count) \
    ((items) = (type *)progsg__grow(job, arena, items, count, sizeof(type)), &(items)[(count)++])

/* A lasting copy with a terminator. */
PROGSG__FN char *progsg__keep_text(progsg__job *job, const char *text, size_t size) {
    char *copy = PROGSG__KEEP(job, char, size + 1);
    return size ? (char *)memcpy(copy, text, size) : copy;
}

#endif
