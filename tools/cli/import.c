/* progsg import: gathers runs from a report or a shortlist's folders, and adds them to the
 * measurements. One bad run stops the import, and leaves the file as it was. */
#define _XOPEN_SOURCE 700

#include "commands.h"
#include "paths.h"
#include "staging.h"
#include "table.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_LEVELS = 8 };
enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, INTERRUPTED = 130 };

/* The runs, with the report or folder that each came from. */
typedef struct run_list {
    progsg_run *runs;
    const char **origins;
    size_t count, capacity, waiting;
} run_list;

static progsg_run *add_run(run_list *list, const char *origin) {
    if (list->count == list->capacity) {
        run_list old = *list;
        list->capacity = 2 * old.capacity + 16;
        list->runs = (progsg_run *)allocate(list->capacity, sizeof *list->runs);
        list->origins = (const char **)allocate(list->capacity, sizeof(char *));
        for (size_t i = 0; i < old.count; i++) {
            list->runs[i] = old.runs[i];
            list->origins[i] = old.origins[i];
        }
    }
    list->origins[list->count] = origin;
    return &list->runs[list->count++];
}

static const char *inside(const char *folder, const char *name) {
    return format_text("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

/* design-2 comes before design-10. */
static int by_number(const struct dirent **a, const struct dirent **b) {
    size_t first = strlen((*a)->d_name), second = strlen((*b)->d_name);
    return first != second ? (first > second) - (first < second)
                           : strcmp((*a)->d_name, (*b)->d_name);
}

/* Ends with NULL. Symbolic links count only with follows_links. */
static const char **folders_in(const char *folder, int follows_links) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_number), found = 0;
    if (count < 0) fail("cannot read '%s': %s", folder, strerror(errno));
    const char **paths = (const char **)allocate((size_t)count + 1, sizeof(char *));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *path = inside(folder, name);
        struct stat status;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            (follows_links ? stat : lstat)(path, &status) == 0 && S_ISDIR(status.st_mode))
            paths[found++] = path;
        free(entries[i]);
    }
    free((void *)entries);
    return paths;
}

/* The first of the names that is exactly so many levels down, or NULL. */
static const char *find_at(const char *folder, const char *const *names, int levels) {
    const char *found = NULL;
    if (levels) {
        for (const char **inner = folders_in(folder, 0); *inner && !found; inner++)
            found = find_at(*inner, names, levels - 1);
        return found;
    }
    for (; *names && !found; names++)
        if (is_file(inside(folder, *names))) found = inside(folder, *names);
    return found;
}

/* The report of the target's flow that lies nearest to the folder, or NULL. */
static const char *find_report(const session *run, const char *folder) {
    const char *top = run->info.top, *found = NULL;
    const char *merlin[] = {"merlin.rpt", NULL};
    const char *vitis[] = {format_text("%s_csynth.xml", top), "csynth.xml",
                           format_text("%s_csynth.rpt", top), "csynth.rpt", NULL};
    for (int levels = 0; levels <= MOST_LEVELS && !found; levels++)
        found = find_at(folder, is_merlin(run) ? merlin : vitis, levels);
    return found;
}

/* -1 if the tool has not run, or was stopped through no fault of the design. */
static int read_status(const char *path) {
    if (!is_file(path)) return -1;
    const char *text = read_text(path).data;
    char *end;
    long status = strtol(text, &end, 10);
    if (end == text || end[strspn(end, " \t\r\n")] || status < 0 || status > 255)
        fail("'%s' should hold the tool's exit status, a number from 0 to 255", path);
    return status == CANNOT_EXECUTE || status == NOT_FOUND || status == INTERRUPTED ? -1
                                                                                    : (int)status;
}

/* A report with no status file is that of a run by hand. */
static void add_design(const session *run, run_list *list, const char *folder) {
    const char *status_file = inside(folder, "status");
    int status = read_status(status_file);
    const char *report = status == 0 || !is_file(status_file) ? find_report(run, folder) : NULL;
    if (status < 0 && !report) {
        list->waiting++;
        return;
    }
    progsg_run *added = add_run(list, folder);
    added->design = read_text(inside(folder, "design.json"));
    added->exit_status = status > 0 ? status : 0;
    if (report) added->report = read_text(report);
}

static void add_designs(const session *run, run_list *list, const char *folder) {
    size_t before = list->count + list->waiting;
    if (is_file(inside(folder, "design.json"))) {
        add_design(run, list, folder);
        return;
    }
    for (const char **inner = folders_in(folder, 1); *inner; inner++)
        if (is_file(inside(*inner, "design.json"))) add_design(run, list, *inner);
    if (list->count + list->waiting == before)
        fail("'%s' is neither a shortlist nor one of its designs; for another run, name its report",
             folder);
}

static run_list gather(const session *run) {
    const options *given = run->given;
    const char *const *paths = given->files.items + 1;
    run_list list = {0};
    int singles = given->failed;
    for (const char *const *path = paths; *path; path++) singles += !is_folder(*path);
    if (!singles && !*paths)
        fail("import needs a report, a shortlist's folder or --failed after the source file");
    if (singles > 1) fail("give one report or --failed at a time, since --set names one design");
    if (given->set && !singles) fail("--set goes with a report; a shortlist has its own keys");
    if (singles && !given->set && run->point_size)
        fail("say which design was run with --set KEY; --set '' is the defaults");
    for (const char *const *path = paths; *path; path++) {
        if (is_folder(*path)) {
            add_designs(run, &list, *path);
            continue;
        }
        progsg_run *added = add_run(&list, *path);
        added->key = given->set;
        added->report = read_text(*path);
    }
    if (given->failed) add_run(&list, "--failed")->key = given->set;
    return list;
}

static void print_runs(const session *run, const run_list *list) {
    size_t recorded = 0;
    for (size_t i = 0; i < list->count; i++) {
        const progsg_run *one = &list->runs[i];
        const char *outcome = one->outcome == PROGSG_RUN_FAILED ? "failed"
                              : one->outcome == PROGSG_RUN_NO_LATENCY
                                  ? "latency unknown"
                                  : format_text("%s cycles", format_count(one->cycles));
        printf("%s: %s%s\n", list->origins[i], outcome,
               one->is_recorded ? "" : "; the earlier result stays (--overwrite replaces it)");
        recorded += one->is_recorded != 0;
    }
    printf("Recorded %zu run%s in %s", recorded, recorded == 1 ? "" : "s", run->given->measured);
    if (list->waiting) printf("; %zu not run yet", list->waiting);
    puts(".");
}

int run_import(const session *run) {
    const char *path = run->given->measured;
    if (!path || is_standard_stream(path))
        fail("import needs the file to add the runs to: --measured FILE");
    check_writable(path);
    run_list list = gather(run);
    lock_file(path);
    progsg_text old = {NULL, 0, path};
    if (is_file(path)) old = read_text(path);
    progsg_error error;
    int overwrite = run->given->overwrite;
    size_t size = progsg_import(run->space, old, list.runs, list.count, overwrite, NULL, 0, &error);
    char *text = (char *)allocate(size + 1, 1);
    if (!size ||
        !progsg_import(run->space, old, list.runs, list.count, overwrite, text, size + 1, &error))
        fail_with(&error);
    stage_file(path, text, size);
    commit_files();
    print_runs(run, &list);
    return STATUS_DONE;
}
