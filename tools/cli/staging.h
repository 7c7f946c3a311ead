/* Files and folders that appear whole or not at all. Each is written beside its place and renamed
 * when it is committed; any other way out of the process removes it. Symbolic links stay. */
#ifndef CLI_STAGING_H
#define CLI_STAGING_H

#include "system.h"

/* Call it before the others. It also makes a file that grows past its limit a failed write. */
void start_staging(void);

/* Fails now, before any long work, if stage_file is bound to. */
void check_writable(const char *path);
/* Waits for any other process that reads and then replaces the file, and keeps the next one out
 * until this one ends. */
void lock_file(const char *path);
/* "-" is standard output. */
void stage_file(const char *path, const char *text, size_t size);
void commit_files(void);

/* Fails unless path is free or an empty folder, and can be written. */
void check_new_folder(const char *path);
void stage_folder(const char *path);
/* These fill the staged folder. Names are relative, and their parents are made as needed. */
void add_folder(const char *name);
void add_file(const char *name, const char *text, size_t size);
void commit_folder(void);

#endif
