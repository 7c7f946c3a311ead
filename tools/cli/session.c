#include "session.h"

#include "outputs.h"
#include "paths.h"

#include <math.h>
#include <string.h>

extern const char default_weights[];
extern const size_t default_weights_size;

progsg_parse_options parse_settings(const options *given) {
    progsg_parse_options settings = {0};
    settings.top = given->top;
    settings.include_dirs = given->include_dirs.items;
    settings.defines = given->defines.items;
    settings.params = given->params.items;
    settings.assume_trips = given->assume_trips;
    return settings;
}

/* Leaves the Tcl script in `space`, since it may be standard input. */
static progsg_kernel *parse_kernel(const options *given, progsg_space_options *space) {
    progsg_parse_options settings = parse_settings(given);
    if (given->tcl) space->tcl = read_file(given->tcl, &space->tcl_size);
    settings.tcl = space->tcl;
    settings.tcl_size = space->tcl_size;
    settings.tcl_name = space->tcl_name = given->tcl;
    progsg_error error;
    progsg_kernel *kernel = progsg_parse_file(given->file, &settings, &error);
    if (!kernel) fail_with(&error);
    int count;
    const progsg_file *files = files_of(kernel, &count);
    for (int i = 1; i < count; i++) check_input_survives(given, files[i].path);
    return kernel;
}

progsg_kernel *read_kernel(const options *given) {
    progsg_space_options unused = {0};
    return parse_kernel(given, &unused);
}

/* Whether a file without placeholders is taken as written. Otherwise it gets a generated space. */
static int is_as_written(const options *given) {
    if (given->set || given->points || given->space) return 0;
    for (int i = 1; given->command == IMPORT && i < given->files.count; i++)
        if (is_folder(given->files.items[i])) return 0;
    return given->command == PREDICT || given->command == IMPORT;
}

static progsg_space_options space_settings(const options *given) {
    progsg_space_options settings = {0};
    settings.target = given->target;
    settings.device = given->device;
    settings.clock_ns = given->clock_ns;
    settings.no_auto = given->no_auto;
    settings.unsafe_math = given->unsafe_math;
    settings.generate = !is_as_written(given);
    settings.config_name = given->space;
    if (given->space) settings.config = read_file(given->space, &settings.config_size);
    return settings;
}

static void make_space(session *run) {
    progsg_error error;
    run->space = progsg_space_create(run->kernel, &run->settings, &error);
    if (!run->space) fail_with(&error);
    run->info = progsg_space_info(run->space);
    run->point_size = progsg_point_size(run->space);
}

progsg_model *load_model(const char *path) {
    progsg_error error;
    progsg_model *model =
        path ? progsg_model_load_file(path, NULL, &error)
             : progsg_model_load(default_weights, default_weights_size, NULL, &error);
    if (!model) fail_with(&error);
    return model;
}

progsg_estimator *make_estimator(const session *run, const progsg_space *space) {
    progsg_estimator_options settings = {0};
    progsg_error error;
    settings.threads = (int)run->given->threads;
    progsg_estimator *estimator = progsg_estimator_create(run->model, space, &settings, &error);
    if (!estimator) fail_with(&error);
    return estimator;
}

static void learn(session *run) {
    progsg_error error;
    progsg_text measured = read_text(run->given->measured);
    if (progsg_learn(run->estimator, measured, &run->learned, &error) &&
        (!run->picker || progsg_learn(run->picker, measured, NULL, &error)))
        return;
    if (!run->point_size && !run->settings.generate && strstr(error.message, "not a design"))
        fputs("progsg: the source is taken as written; to use explore's keys, give --set\n",
              stderr);
    fail_with(&error);
}

session open_session(const options *given) {
    session run = {0};
    run.given = given;
    run.settings = space_settings(given);
    run.kernel = parse_kernel(given, &run.settings);
    make_space(&run);
    if (given->command == SPACE || given->command == IMPORT) return run;
    run.model = load_model(given->weights);
    run.estimator = make_estimator(&run, run.space);
    if (given->rerank) {
        run.picker_model = run.model;
        run.picker = run.estimator;
        run.model = load_model(given->rerank);
        run.estimator = make_estimator(&run, run.space);
    }
    if (given->measured) learn(&run);
    return run;
}

void close_session(session *run) {
    progsg_estimator_free(run->estimator);
    progsg_model_free(run->model);
    progsg_estimator_free(run->picker);
    progsg_model_free(run->picker_model);
    progsg_space_free(run->space);
    progsg_kernel_free(run->kernel);
}

progsg_file *files_of(const progsg_kernel *kernel, int *count) {
    *count = progsg_kernel_files(kernel, NULL, 0);
    progsg_file *files = (progsg_file *)allocate((size_t)*count, sizeof *files);
    progsg_kernel_files(kernel, files, *count);
    return files;
}

progsg_area budget_of(const options *given, progsg_area capacity) {
    progsg_area budget = {0};
    for (int i = 0; i < RESOURCES; i++) {
        const budget_limit *limit = &given->budget[i];
        double count = limit->value;
        if (limit->is_percent) count = floor(count * *resource(&capacity, i) / 100);
        if (limit->is_given) *resource(&budget, i) = count > 0 ? count : -1;
    }
    return budget;
}

int is_merlin(const session *run) {
    return strcmp(run->info.flow, "merlin") == 0;
}

int uses_defaults(const session *run) {
    const options *given = run->given;
    return given->command == PREDICT && run->point_size && !given->set && !given->points;
}

int32_t *allocate_points(const session *run, size_t count) {
    return (int32_t *)allocate(count, (size_t)run->point_size * sizeof(int32_t));
}

const int32_t *point_at(const session *run, const results *all, size_t index) {
    return all->points + index * (size_t)run->point_size;
}

const char *key_of(const session *run, const int32_t *point) {
    static char *key;
    static size_t capacity;
    size_t size = progsg_point_key(run->space, point, key, capacity);
    if (size < capacity) return key;
    capacity = 2 * size + 1;
    key = (char *)allocate(capacity, 1);
    progsg_point_key(run->space, point, key, capacity);
    return key;
}

const progsg_part *parts_of(const session *run, const int32_t *point, int *count) {
    progsg_error error;
    *count = progsg_explain(run->estimator, point, NULL, 0, &error);
    progsg_part *parts = (progsg_part *)allocate((size_t)*count, sizeof *parts);
    if (!*count || !progsg_explain(run->estimator, point, parts, *count, &error)) fail_with(&error);
    return parts;
}

progsg_estimate estimate_as_written(const session *run) {
    progsg_space_options settings = run->settings;
    settings.generate = 0;
    settings.config = NULL;
    progsg_space *written = progsg_space_create(run->kernel, &settings, NULL);
    int differs = written && progsg_point_size(written) == 0;
    progsg_estimator *own = differs ? make_estimator(run, written) : NULL;
    progsg_estimate estimate;
    int32_t *point = allocate_points(run, 1);
    progsg_point_default(run->space, point);
    progsg_predict(own ? own : run->estimator, point, 1, &estimate);
    progsg_estimator_free(own);
    progsg_space_free(written);
    return estimate;
}
