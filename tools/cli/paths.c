#define _XOPEN_SOURCE 700

#include "paths.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *join_path(const char *folder, const char *path) {
    const char *at = *path == '/' ? path : format_text("%s/%s", folder, path);
    char *joined = (char *)allocate(strlen(at) + 3, 1);
    size_t root = *at == '/', size = root, fixed = root; /* nothing before fixed can be undone */
    joined[0] = '/';
    for (size_t part; *at; at += part + (at[part] != 0)) {
        part = strcspn(at, "/");
        int is_parent = part == 2 && at[0] == '.' && at[1] == '.';
        if (is_parent && size > fixed) {
            for (size--; size > fixed && joined[size - 1] != '/';) size--;
        } else if (part && !(part == 1 && *at == '.') && !(is_parent && root)) {
            memcpy(joined + size, at, part);
            size += part;
            joined[size++] = '/';
            if (is_parent) fixed = size;
        }
    }
    joined[size > root ? size - 1 : size] = 0;
    return size ? joined : ".";
}

const char *full_path(const char *path) {
    const char *here = *path == '/' ? "/" : resolve(".");
    if (!here) fail("cannot find the current folder: %s", strerror(errno));
    return join_path(here, path);
}

const char *real_path(const char *path) {
    const char *folder = resolve(folder_of(path)), *slash = strrchr(path, '/');
    if (slash && !slash[1]) folder = resolve(path);
    return folder ? join_path(folder, slash ? slash + 1 : path) : full_path(path);
}

int is_within(const char *folder, const char *path) {
    size_t size = strlen(folder);
    return strncmp(folder, path, size) == 0 && (size == 1 || !path[size] || path[size] == '/');
}

const char *relative_path(const char *folder, const char *path) {
    const char *up = ".";
    for (; !is_within(folder, path); folder = folder_of(folder)) up = join_path(up, "..");
    path += strlen(folder);
    return join_path(up, path + (*path == '/'));
}

int is_file(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && !S_ISDIR(found.st_mode);
}

int is_folder(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

/* ---- The staged folder ---- */

static const char *staged_path, *workshop, *staged_root;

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

static const char *destination_of(const char *path) {
    const char *resolved = resolve(path);
    return resolved ? resolved : real_path(path);
}

void check_new_folder(const char *path) {
    const char *destination = destination_of(path);
    struct stat old;
    if (lstat(destination, &old) == 0 && (!is_empty_folder(path) || same_file(path, ".")))
        fail("'%s' is in use, and is never replaced; name a new folder", path);
    if (access(format_text("%s/.", folder_of(destination)), W_OK) != 0)
        fail("cannot make '%s': %s", path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_workshop(void) {
    nftw(workshop, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* mkdtemp's folder is private, so the one that will be kept is made inside it. */
void stage_folder(const char *path) {
    staged_path = path;
    workshop = mkdtemp(format_text("%s.XXXXXX", destination_of(path)));
    if (!workshop) fail("cannot make '%s': %s", path, strerror(errno));
    atexit(remove_workshop);
    staged_root = join_path(workshop, "new");
}

NORETURN static void fail_to_write(const char *name) {
    int cause = errno;
    fail("cannot write '%s': %s", join_path(staged_path, name), strerror(cause));
}

void add_folder(const char *name) {
    char *path = format_text("%s/", join_path(staged_root, name));
    for (char *slash = path + strlen(staged_root); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(path, 0777) != 0 && errno != EEXIST) fail_to_write(name);
        *slash = '/';
    }
}

void add_file(const char *name, const char *text, size_t size) {
    add_folder(folder_of(name));
    FILE *file = fopen(join_path(staged_root, name), "wb");
    if (!file || fwrite(text, 1, size, file) != size || fclose(file) != 0) fail_to_write(name);
}

/* rename replaces an empty folder, and no other. */
void commit_folder(void) {
    const char *destination = destination_of(staged_path);
    if (rename(staged_root, destination) != 0) fail_to_write(".");
}
