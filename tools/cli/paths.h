/* Paths as text, and what they lead to. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "system.h"

const char *folder_of(const char *path);
int has_ending(const char *path, const char *ending); /* in any case */
/* path, if it is absolute, and otherwise folder/path; either way without "." or "name/..". */
const char *join_path(const char *folder, const char *path);
/* Absolute. It follows no symbolic link, as the library follows none in an #include. */
const char *full_path(const char *path);
/* Absolute, through any links among its folders, so that one file has one path. */
const char *real_path(const char *path);
/* The same, and through a link at its end too, even one to a file that is yet to be made. */
const char *destination_of(const char *path);
/* Of two absolute paths. */
int is_within(const char *folder, const char *path);
const char *relative_path(const char *folder, const char *path);

int is_file(const char *path);
int is_folder(const char *path);
/* Whether two paths lead to one file, which need not exist. */
int same_file(const char *a, const char *b);

#endif
