/* Errors, memory, input and signals. A failure is reported on standard error and ends the process.
 */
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

/* path may be NULL. */
int is_standard_stream(const char *path);

/* Fails if anything written to standard output was lost. */
void finish_output(void);
int errors_go_to_terminal(void);

/* The handler does not restart a blocked call. */
void handle_signal(int number, void (*handler)(int));
/* From here on, Ctrl-C only sets the flag that interrupted reads, and fails a blocked write. */
void catch_interrupt(void);
int interrupted(void);

#endif
