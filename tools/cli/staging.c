#define _XOPEN_SOURCE 700

#include "staging.h"

#include "paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct staged_file {
    const char *path;
    char *temporary;
    struct staged_file *next;
} staged_file;

static staged_file *volatile staged_files;
static const char *volatile held_lock;
static const char *volatile workshop; /* the temporary folder that holds the staged one */
static const char *folder_path, *staged_root;
static volatile sig_atomic_t waiting_signal;

/* ---- Ways out ---- */

static void remove_files(void) {
    for (const staged_file *file = staged_files; file; file = file->next) unlink(file->temporary);
    const char *lock = held_lock;
    held_lock = NULL;
    if (lock) unlink(lock);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_workshop(void) {
    if (workshop) nftw(workshop, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    workshop = NULL;
}

/* A handler cannot walk a folder, so while one is staged the signal waits for its commit. */
static void end_by_signal(int number) {
    waiting_signal = number;
    if (workshop) return;
    remove_files();
    handle_signal(number, SIG_DFL);
    raise(number);
}

void start_staging(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (int i = 0; i < COUNT(endings); i++) {
        struct sigaction old;
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            handle_signal(endings[i], end_by_signal);
    }
    handle_signal(SIGXFSZ, SIG_IGN);
    atexit(remove_files);
    atexit(remove_workshop);
}

/* ---- Files ---- */

NORETURN static void fail_to_write(const char *path) {
    fail("cannot write '%s': %s", path, strerror(errno));
}

void check_writable(const char *path) {
    if (is_folder(path)) fail("cannot write '%s': it is a folder", path);
    if (access(is_file(path) ? path : folder_of(destination_of(path)), W_OK) != 0)
        fail_to_write(path);
}

static int is_open_as(const char *path, int descriptor) {
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* The file itself is replaced, so the lock is on one beside it. Its holder removes that, and those
 * who waited then try again. A file system without locks still gets a whole file. */
void lock_file(const char *path) {
    const char *lock = format_text("%s.progsg-lock", destination_of(path));
    while (!held_lock) {
        int descriptor = open(lock, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
        if (descriptor < 0) fail_to_write(path);
        fchmod(descriptor, 0666); /* for others who share the folder */
        if (lockf(descriptor, F_LOCK, 0) != 0 || is_open_as(lock, descriptor))
            held_lock = lock;
        else
            close(descriptor);
    }
}

/* Some file systems report a full disk only when asked to sync; a pipe cannot be asked. */
static void write_and_close(FILE *file, const char *path, const char *text, size_t size) {
    if (!file || fwrite(text, 1, size, file) != size || fflush(file) != 0 ||
        (fsync(fileno(file)) != 0 && errno != EINVAL && errno != ENOTSUP) || fclose(file) != 0)
        fail_to_write(path);
}

/* A file keeps its mode and, where that is allowed, its group. old is NULL for a new one. */
static void set_permissions(int descriptor, const struct stat *old) {
    mode_t mask = umask(0);
    umask(mask);
    mode_t mode = old ? old->st_mode & 0777 : 0666 & ~mask;
    if (old && fchown(descriptor, (uid_t)-1, old->st_gid) != 0) mode &= ~(mask & S_IRWXG);
    fchmod(descriptor, mode);
}

/* A rename would replace a device or pipe itself, or the log that /dev/stdout leads to. */
void stage_file(const char *path, const char *text, size_t size) {
    FILE *stream = is_standard_stream(path) || is_open_as(path, STDOUT_FILENO) ? stdout
                   : is_open_as(path, STDERR_FILENO)                           ? stderr
                                                                               : NULL;
    if (stream) {
        fwrite(text, 1, size, stream);
        return;
    }
    struct stat old;
    int exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        write_and_close(fopen(path, "wb"), path, text, size);
        return;
    }
    staged_file *file = (staged_file *)allocate(1, sizeof *file);
    file->path = destination_of(path);
    file->temporary = format_text("%s.XXXXXX", file->path);
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0) fail_to_write(path);
    file->next = staged_files;
    staged_files = file;
    set_permissions(descriptor, exists ? &old : NULL);
    write_and_close(fdopen(descriptor, "wb"), path, text, size);
}

void commit_files(void) {
    for (; staged_files; staged_files = staged_files->next)
        if (rename(staged_files->temporary, staged_files->path) != 0)
            fail_to_write(staged_files->path);
}

/* ---- A folder ---- */

static int is_empty_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return 0;
    const struct dirent *entry = readdir(folder);
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
        entry = readdir(folder);
    int is_empty = entry == NULL;
    closedir(folder);
    return is_empty;
}

void check_new_folder(const char *path) {
    const char *destination = destination_of(path);
    struct stat old;
    if (lstat(destination, &old) == 0 && (!is_empty_folder(path) || same_file(path, ".")))
        fail("'%s' is in use, and is never replaced; name a new folder", path);
    if (access(format_text("%s/.", folder_of(destination)), W_OK) != 0)
        fail("cannot make '%s': %s", path, strerror(errno));
}

/* mkdtemp's folder is private, so the one that will be kept is made inside it. */
void stage_folder(const char *path) {
    folder_path = path;
    workshop = mkdtemp(format_text("%s.XXXXXX", destination_of(path)));
    if (!workshop) fail("cannot make '%s': %s", path, strerror(errno));
    staged_root = join_path(workshop, "new");
}

NORETURN static void fail_to_add(const char *name) {
    int cause = errno;
    fail("cannot write '%s': %s", join_path(folder_path, name), strerror(cause));
}

void add_folder(const char *name) {
    char *path = format_text("%s/", join_path(staged_root, name));
    for (char *slash = path + strlen(staged_root); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(path, 0777) != 0 && errno != EEXIST) fail_to_add(name);
        *slash = '/';
    }
}

void add_file(const char *name, const char *text, size_t size) {
    add_folder(folder_of(name));
    FILE *file = fopen(join_path(staged_root, name), "wb");
    if (!file || fwrite(text, 1, size, file) != size || fclose(file) != 0) fail_to_add(name);
}

/* rename replaces an empty folder, and no other. */
void commit_folder(void) {
    if (!waiting_signal && rename(staged_root, destination_of(folder_path)) != 0) fail_to_add(".");
    remove_workshop();
    if (waiting_signal) end_by_signal(waiting_signal);
}
