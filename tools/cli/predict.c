/* progsg predict: reads the designs to estimate, from --set, --points or the source itself. */
#include "commands.h"
#include "text.h"

#include <string.h>

static void read_points(const session *run, const char *path, results *all) {
    progsg_text file = read_text(path);
    if (strlen(file.data) != file.size)
        fail("'%s' is UTF-16 or not text; save it as UTF-8", file.name);
    char *text = copy_lines(file.data);
    size_t count = 0, most = 1;
    for (const char *at = text; *at; at++) most += !strchr("\r\n", *at) && strchr("\r\n", at[1]);
    int32_t *points = allocate_points(run, most);
    size_t *lines = (size_t *)allocate(most, sizeof *lines);
    for (size_t line = 1; *text; line++) {
        const char *key = take_line(&text);
        progsg_error error;
        char first = key[strspn(key, " \t")];
        if (!first || first == '#') continue;
        if (!progsg_point_parse(run->space, key, points + count * (size_t)run->point_size,
                                &error)) {
            snprintf(error.file, sizeof error.file, "%s", file.name);
            error.line = (int)line;
            error.column = 1;
            fail_with(&error);
        }
        lines[count++] = line;
    }
    if (!count) fail("'%s' holds no design key; write one a line", file.name);
    all->count = count;
    all->points = points;
    all->lines = lines;
}

static void read_point(const session *run, const char *key, results *all) {
    int32_t *point = allocate_points(run, 1);
    progsg_error error;
    progsg_point_default(run->space, point);
    if (key && !progsg_point_parse(run->space, key, point, &error))
        fail("--set: %s", error.message);
    all->count = 1;
    all->points = point;
}

int run_predict(const session *run) {
    const options *given = run->given;
    results all = {0};
    if (given->points)
        read_points(run, given->points, &all);
    else
        read_point(run, given->set, &all);
    if (all.count > 1 && (given->emit || given->emit_tcl || given->emit_script))
        fail("only one design can be emitted, and --points gives %zu; use --set", all.count);
    progsg_estimate *estimates = (progsg_estimate *)allocate(all.count, sizeof *estimates);
    progsg_predict(run->estimator, all.points, all.count, estimates);
    all.estimates = estimates;
    all.chosen = all.count == 1 ? all.points : NULL;
    deliver(run, &all);
    return STATUS_DONE;
}
