/* Paths as text, and a folder that appears whole or not at all. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "system.h"

/* path, if it is absolute, and otherwise folder/path; either way without "." or "name/..". */
const char *join_path(const char *folder, const char *path);
/* Absolute. It follows no symbolic link, as the library follows none in an #include. */
const char *full_path(const char *path);
/* Absolute, through any links among its folders, so that one file has one path. */
const char *real_path(const char *path);
/* Of two absolute paths. */
int is_within(const char *folder, const char *path);
const char *relative_path(const char *folder, const char *path);

int is_file(const char *path);
int is_folder(const char *path);

/* Fails unless path is free or an empty folder, and can be written. */
void check_new_folder(const char *path);
/* The add_ functions fill a temporary folder beside path, and commit_folder renames it. Any other
 * way out of the process removes it. Names are relative, and their parents are made as needed. */
void stage_folder(const char *path);
void add_folder(const char *name);
void add_file(const char *name, const char *text, size_t size);
void commit_folder(void);

#endif
