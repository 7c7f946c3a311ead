/* Errors, memory and files. A failure is reported on standard error and ends the process. */
#ifndef CLI_SYSTEM_H
#define CLI_SYSTEM_H

#include "progsg.h"

#include <stdio.h>

#ifdef __GNUC__
#define NORETURN __attribute__((noreturn))
#define PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define NORETURN
#define PRINTF(index)
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum { STATUS_DONE, STATUS_NO_DESIGN, STATUS_CHECK_FAILED = STATUS_NO_DESIGN, STATUS_BAD_INPUT };

PRINTF(1) NORETURN void fail(const char *format, ...);
NORETURN void fail_with(const progsg_error *error);

/* Zeroed memory that lasts until the process ends. */
void *allocate(size_t count, size_t size);
PRINTF(1) char *format_text(const char *format, ...);

/* The whole file, with a terminator after it. "-" is standard input. */
char *read_file(const char *path, size_t *size);
progsg_text read_text(const char *path);

/* Files appear whole or not at all: stage_file writes beside path, and commit_files renames all
 * that are staged. Any other way out of the process removes them. "-" is standard output. */
void stage_file(const char *path, const char *text, size_t size);
void commit_files(void);
/* From here on a signal removes them too, and a file that grows past its limit is a failed write.
 */
void guard_files(void);

/* Whether two paths are equal or name one existing file. */
int same_file(const char *a, const char *b);
/* Fails now, before any long work, if stage_file is bound to. */
void check_writable(const char *path);
/* path may be NULL. */
int is_standard_stream(const char *path);
const char *folder_of(const char *path);
/* Absolute and through symbolic links; NULL if there is no such file. */
const char *resolve(const char *path);

/* Fails if anything written to standard output was lost. */
void finish_output(void);
int errors_go_to_terminal(void);

/* From here on, Ctrl-C only sets the flag that interrupted reads, and fails a blocked write. */
void catch_interrupt(void);
int interrupted(void);

#endif
