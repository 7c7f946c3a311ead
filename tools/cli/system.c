#define _XOPEN_SOURCE 700

#include "system.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_MIB = 256 };

typedef union block {
    union block *previous;
    long double alignment;
} block;

static block *last_block;
static volatile sig_atomic_t was_interrupted;

void handle_signal(int number, void (*handler)(int)) {
    struct sigaction action;
    memset(&action, 0, sizeof action);
    sigemptyset(&action.sa_mask);
    action.sa_handler = handler;
    sigaction(number, &action, NULL);
}

void fail(const char *format, ...) {
    va_list list;
    va_start(list, format);
    fputs("progsg: ", stderr);
    vfprintf(stderr, format, list);
    fputc('\n', stderr);
    va_end(list);
    exit(STATUS_BAD_INPUT);
}

void fail_with(const progsg_error *error) {
    if (!error->file[0]) fail("%s", error->message);
    fprintf(stderr, "%s:", error->file);
    if (error->line) fprintf(stderr, "%d:", error->line);
    if (error->column) fprintf(stderr, "%d:", error->column);
    fprintf(stderr, " %s\n", error->message);
    exit(STATUS_BAD_INPUT);
}

void *allocate(size_t count, size_t size) {
    int fits = !size || count < SIZE_MAX / 2 / size;
    block *fresh = fits ? (block *)calloc(1, sizeof(block) + count * size) : NULL;
    if (!fresh) fail("out of memory");
    fresh->previous = last_block;
    last_block = fresh;
    return fresh + 1;
}

char *format_text(const char *format, ...) {
    va_list list;
    va_start(list, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, list) + 1;
    va_end(list);
    char *text = (char *)allocate(size, 1);
    va_start(list, format);
    vsnprintf(text, size, format, list);
    va_end(list);
    return text;
}

int is_standard_stream(const char *path) {
    return path && strcmp(path, "-") == 0;
}

char *read_file(const char *path, size_t *size) {
    FILE *file = is_standard_stream(path) ? stdin : fopen(path, "rb");
    if (!file) fail("cannot read '%s': %s", path, strerror(errno));
    size_t capacity = 16384;
    char *text = (char *)allocate(capacity, 1);
    *size = fread(text, 1, capacity, file);
    while (*size == capacity && !feof(file) && !ferror(file)) {
        if (capacity >> 20 >= MAX_FILE_MIB)
            fail("cannot read '%s': the limit is %d MiB", path, MAX_FILE_MIB);
        capacity *= 2;
        block *larger = (block *)realloc(last_block, sizeof(block) + capacity);
        if (!larger) fail("out of memory");
        last_block = larger;
        text = (char *)(larger + 1);
        *size += fread(text + *size, 1, capacity - *size, file);
    }
    if (ferror(file)) fail("cannot read '%s': %s", path, strerror(errno));
    if (file != stdin) fclose(file);
    text[*size] = 0;
    return text;
}

progsg_text read_text(const char *path) {
    progsg_text text = {NULL, 0, is_standard_stream(path) ? "<stdin>" : path};
    text.data = read_file(path, &text.size);
    return text;
}

void finish_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output: %s", strerror(errno));
}

int errors_go_to_terminal(void) {
    return isatty(STDERR_FILENO);
}

static void note_interrupt(int number) {
    (void)number;
    was_interrupted = 1;
}

void catch_interrupt(void) {
    handle_signal(SIGINT, note_interrupt);
}

int interrupted(void) {
    return was_interrupted;
}
