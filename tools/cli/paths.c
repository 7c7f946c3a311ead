#define _XOPEN_SOURCE 700

#include "paths.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

const char *folder_of(const char *path) {
    return format_text("%s", dirname(format_text("%s", path)));
}

int has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

/* Absolute and through symbolic links; NULL if there is no such file. */
static const char *resolve(const char *path) {
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? format_text("%s", resolved) : NULL;
    free(resolved);
    return copy;
}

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

const char *destination_of(const char *path) {
    const char *resolved = resolve(path), *next = path;
    if (resolved) return resolved;
    char *target = (char *)allocate(PATH_MAX, 1);
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t size = readlink(next, target, PATH_MAX);
        if (size < 0) return real_path(next);
        const char *start = *target == '/' ? "" : format_text("%s/", folder_of(next));
        next = format_text("%s%.*s", start, (int)size, target);
    }
    fail("cannot follow '%s': %s", path, strerror(ELOOP));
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

int same_file(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(destination_of(a), destination_of(b)) == 0;
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
