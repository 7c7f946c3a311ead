#define _XOPEN_SOURCE 700

#include "system.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_MIB = 256 };

typedef union block {
    union block *previous;
    long double alignment;
} block;

typedef struct staged_file {
    const char *path;
    char *temporary;
    struct staged_file *next;
} staged_file;

static block *last_block;
static staged_file *volatile staged_files;
static volatile sig_atomic_t was_interrupted;

static void remove_staged_files(void) {
    for (const staged_file *file = staged_files; file; file = file->next) unlink(file->temporary);
}

NORETURN static void abandon(void) {
    remove_staged_files();
    exit(STATUS_BAD_INPUT);
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action;
    memset(&action, 0, sizeof action);
    sigemptyset(&action.sa_mask);
    action.sa_handler = handler;
    sigaction(number, &action, NULL);
}

static void end_by_signal(int number) {
    remove_staged_files();
    handle(number, SIG_DFL);
    raise(number);
}

void guard_files(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (int i = 0; i < COUNT(endings); i++) {
        struct sigaction old;
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            handle(endings[i], end_by_signal);
    }
    handle(SIGXFSZ, SIG_IGN);
}

void fail(const char *format, ...) {
    va_list list;
    va_start(list, format);
    fputs("progsg: ", stderr);
    vfprintf(stderr, format, list);
    fputc('\n', stderr);
    va_end(list);
    abandon();
}

void fail_with(const progsg_error *error) {
    if (!error->file[0]) fail("%s", error->message);
    fprintf(stderr, "%s:", error->file);
    if (error->line) fprintf(stderr, "%d:", error->line);
    if (error->column) fprintf(stderr, "%d:", error->column);
    fprintf(stderr, " %s\n", error->message);
    abandon();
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

const char *folder_of(const char *path) {
    return format_text("%s", dirname(format_text("%s", path)));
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

/* Some file systems report a full disk only when asked to sync; a pipe cannot be asked. */
static void write_and_close(FILE *file, const char *path, const char *text, size_t size) {
    if (!file || fwrite(text, 1, size, file) != size || fflush(file) != 0 ||
        (fsync(fileno(file)) != 0 && errno != EINVAL && errno != ENOTSUP) || fclose(file) != 0)
        fail("cannot write '%s': %s", path, strerror(errno));
}

const char *resolve(const char *path) {
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? format_text("%s", resolved) : NULL;
    free(resolved);
    return copy;
}

void check_writable(const char *path) {
    struct stat old;
    int exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode)) fail("cannot write '%s': it is a folder", path);
    if (access(exists ? path : folder_of(path), W_OK) != 0)
        fail("cannot write '%s': %s", path, strerror(errno));
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

void stage_file(const char *path, const char *text, size_t size) {
    if (is_standard_stream(path)) {
        fwrite(text, 1, size, stdout);
        return;
    }
    struct stat old;
    int exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { /* a rename would replace the device or pipe itself */
        write_and_close(fopen(path, "wb"), path, text, size);
        return;
    }
    staged_file *file = (staged_file *)allocate(1, sizeof *file);
    const char *resolved = resolve(path); /* symbolic links stay */
    file->path = resolved ? resolved : path;
    file->temporary = format_text("%s.XXXXXX", file->path);
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0) fail("cannot write '%s': %s", path, strerror(errno));
    file->next = staged_files;
    staged_files = file;
    fchmod(descriptor, exists ? old.st_mode & 0777 : new_file_mode());
    write_and_close(fdopen(descriptor, "wb"), path, text, size);
}

void commit_files(void) {
    for (; staged_files; staged_files = staged_files->next)
        if (rename(staged_files->temporary, staged_files->path) != 0)
            fail("cannot write '%s': %s", staged_files->path, strerror(errno));
}

int same_file(const char *a, const char *b) {
    struct stat first, second;
    if (strcmp(a, b) == 0) return 1;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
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
    handle(SIGINT, note_interrupt);
}

int interrupted(void) {
    return was_interrupted;
}
