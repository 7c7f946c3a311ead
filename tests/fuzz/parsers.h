/* A trial for each kind of text that the library reads. A trial takes any bytes, follows what is
 * accepted through the calls that use it, checks what must always hold, and returns the status.
 * Paths start in tests/. */
#ifndef PARSERS_H
#define PARSERS_H

#include "../handles.h"
#include "../heap.h"

enum { TRIAL_TEXT = 1 << 20, TRIAL_POINT = 4096 };

static progsg_model *trial_model;
static handles merlin, vitis; /* examples/beamform.c and examples/filter_bank.c */
static const char labelled_source[] = "static int twice(int x) { return 2 * x; }\n"
                                      "void top(int a[16][32], int b[16], short n) {\n"
                                      "    rows: for (int i = 0; i < 16; i++)\n"
                                      "        columns: for (int j = 0; j < 32; j++) {\n"
                                      "            int t = twice(a[i][j]) * j;\n"
                                      "            b[i] += t + n;\n"
                                      "        }\n"
                                      "}\n";
static progsg_error trial_error;
static int trial_estimates = 1; /* zero: a trial leaves out the network, which takes longest */
static char trial_text[TRIAL_TEXT];

static inline int try_point(const progsg_space *space, const int32_t *point) {
    int32_t again[TRIAL_POINT];
    if (progsg_point_key(space, point, trial_text, TRIAL_TEXT) >= TRIAL_TEXT) return 1;
    if (!progsg_point_parse(space, trial_text, again, &trial_error)) {
        CHECK_EQUAL(trial_error.status, PROGSG_OUT_OF_MEMORY);
        return 0;
    }
    CHECK(memcmp(point, again, (size_t)progsg_point_size(space) * sizeof *point) == 0);
    return progsg_emit(space, point, NULL, trial_text, TRIAL_TEXT, &trial_error) > 0;
}

static inline void try_search(progsg_estimator *estimator, const progsg_space *space) {
    progsg_explore_options options = {0};
    progsg_part parts[16];
    options.keep = 1;
    options.max_evaluations = 4;
    progsg_shortlist *found = progsg_explore(estimator, &options, &trial_error);
    const int32_t *point = !found ? NULL : found->count ? found->points : found->nearest_point;
    if (point) check_estimate(found->count ? found->estimates : &found->nearest);
    if (point && try_point(space, point)) progsg_explain(estimator, point, parts, 16, &trial_error);
    progsg_shortlist_free(found);
}

static inline progsg_status try_space(const progsg_kernel *kernel,
                                      const progsg_space_options *options) {
    progsg_estimator_options one_thread = {1};
    int32_t point[TRIAL_POINT];
    progsg_space *space = progsg_space_create(kernel, options, &trial_error);
    if (space && progsg_point_size(space) <= TRIAL_POINT) {
        progsg_space_config(space, trial_text, TRIAL_TEXT);
        progsg_point_default(space, point);
        if (try_point(space, point) && trial_estimates) {
            progsg_estimator *estimator =
                progsg_estimator_create(trial_model, space, &one_thread, &trial_error);
            if (estimator) try_search(estimator, space);
            progsg_estimator_free(estimator);
        }
    }
    progsg_space_free(space);
    return trial_error.status;
}

/* A source whose second character is a slash is C++. */
static inline progsg_status try_source(progsg_text text) {
    progsg_parse_options parsing = {0};
    progsg_space_options choices = {0};
    parsing.allocator = counted_allocator;
    parsing.name =
        text.size > 4 && text.data[*text.data == '\xEF' ? 4 : 1] == '/' ? "k.cpp" : "k.c";
    parsing.assume_trips = 100;
    choices.generate = 1;
    progsg_kernel *kernel = progsg_parse(text.data, text.size, &parsing, &trial_error);
    if (kernel) progsg_kernel_graph(kernel, PROGSG_GRAPH_JSON, trial_text, TRIAL_TEXT);
    if (kernel) try_space(kernel, &choices);
    progsg_kernel_free(kernel);
    return trial_error.status;
}

static inline progsg_status try_config(progsg_text text) {
    progsg_space_options choices = {0};
    choices.config = text.data;
    choices.config_size = text.size;
    return try_space(merlin.kernel, &choices);
}

static inline progsg_status try_labelled(progsg_parse_options parsing,
                                         const progsg_space_options *choices) {
    parsing.allocator = counted_allocator;
    progsg_kernel *kernel =
        progsg_parse(labelled_source, sizeof labelled_source - 1, &parsing, &trial_error);
    if (kernel) try_space(kernel, choices);
    progsg_kernel_free(kernel);
    return trial_error.status;
}

static inline progsg_status try_tcl(progsg_text text) {
    progsg_parse_options parsing = {0};
    progsg_space_options choices = {0};
    parsing.tcl = choices.tcl = text.data;
    parsing.tcl_size = choices.tcl_size = text.size;
    return try_labelled(parsing, &choices);
}

/* The options that are text, one a line: top, target, device, a param and a define. */
static inline progsg_status try_options(progsg_text text) {
    char *copy = (char *)memcpy(calloc(text.size + 1, 1), text.data, text.size), *at = copy;
    const char *lines[5];
    for (int i = 0; i < 5; i++) {
        size_t size = strcspn(at, "\n");
        lines[i] = size ? at : NULL;
        at += size;
        if (*at) *at++ = 0;
    }
    const char *params[] = {lines[3], NULL}, *defines[] = {lines[4], NULL};
    progsg_parse_options parsing = {0};
    progsg_space_options choices = {0};
    parsing.top = lines[0];
    parsing.params = params;
    parsing.defines = defines;
    choices.target = lines[1];
    choices.device = lines[2];
    try_labelled(parsing, &choices);
    free(copy);
    return trial_error.status;
}

static inline progsg_status try_key(progsg_text text) {
    int32_t point[MOST_PARAMETERS];
    progsg_estimate estimate;
    char *key = (char *)memcpy(calloc(text.size + 1, 1), text.data, text.size);
    if (progsg_point_parse(merlin.space, key, point, &trial_error) &&
        try_point(merlin.space, point) && trial_estimates) {
        progsg_predict(merlin.estimator, point, 1, &estimate);
        check_estimate(&estimate);
    }
    free(key);
    return trial_error.status;
}

/* What an import writes must be read back. */
static inline progsg_status try_import(const handles *in, progsg_text old, progsg_run *run) {
    progsg_text written = {trial_text, 0, "written"};
    written.size = progsg_import(in->space, old, run, 1, 1, trial_text, TRIAL_TEXT, &trial_error);
    if (written.size && written.size < TRIAL_TEXT &&
        !progsg_import(in->space, written, run, 1, 0, NULL, 0, &trial_error))
        CHECK_TEXT(trial_error.message, "out of memory");
    return trial_error.status;
}

static inline progsg_status try_measurements(progsg_text text) {
    progsg_run run = {0};
    run.exit_status = 1;
    if (try_import(&merlin, text, &run) == PROGSG_OK && trial_estimates &&
        progsg_learn(merlin.estimator, text, NULL, &trial_error))
        try_search(merlin.estimator, merlin.space);
    return trial_error.status;
}

static inline progsg_status try_report(progsg_text text) {
    progsg_text none = {NULL, 0, NULL};
    progsg_run run = {0};
    run.report = text;
    progsg_status status = try_import(&merlin, none, &run);
    return status == PROGSG_BAD_INPUT ? try_import(&vitis, none, &run) : status;
}

/* A shortlist's design.json. */
static inline progsg_status try_design(progsg_text text) {
    progsg_text none = {NULL, 0, NULL};
    progsg_run run = {0};
    run.design = text;
    return try_import(&merlin, none, &run);
}

static inline progsg_status try_baseline(progsg_text text) {
    progsg_file file = {text.name, text.data, text.size};
    progsg_baseline *baseline = progsg_baseline_read(&file, &counted_allocator, &trial_error);
    if (!baseline) return trial_error.status;
    progsg_file written = {"written", trial_text, 0};
    written.size = progsg_baseline_write(baseline, trial_text, TRIAL_TEXT);
    if (written.size < TRIAL_TEXT) {
        progsg_baseline *again = progsg_baseline_read(&written, NULL, NULL);
        CHECK(again && again->count == baseline->count);
        progsg_baseline_free(again);
    }
    progsg_kernel *kernel =
        baseline->count ? progsg_snapshot_parse(baseline->snapshots, &trial_error) : NULL;
    if (kernel) try_space(kernel, &baseline->snapshots->space);
    progsg_kernel_free(kernel);
    progsg_baseline_free(baseline);
    return trial_error.status;
}

typedef struct parser {
    const char *name;
    progsg_status (*trial)(progsg_text text);
    const char *seeds[5]; /* files that it accepts, up to a NULL */
} parser;

static const parser parsers[] = {
    {"source",
     try_source,
     {"../examples/beamform.c", "fuzz/seeds/tour.c", "fuzz/seeds/tour.cpp",
      "fuzz/seeds/classes.cpp"}},
    {"options", try_options, {"fuzz/seeds/options.txt"}},
    {"config", try_config, {"../examples/beamform_ds_config.json"}},
    {"tcl", try_tcl, {"fuzz/seeds/directives.tcl"}},
    {"key", try_key, {"fuzz/seeds/key.txt"}},
    {"measurements", try_measurements, {"runs/beamform.json", "measurements-v1.json"}},
    {"design", try_design, {"fuzz/seeds/design.json"}},
    {"report",
     try_report,
     {"runs/merlin.rpt", "runs/csynth.xml", "runs/csynth.rpt", "runs/filter_bank_csynth.rpt"}},
    {"baseline", try_baseline, {"baseline-v1.json"}},
    {NULL, NULL, {NULL}}};

static inline handles open_example(const char *path) {
    progsg_parse_options parsing = {0};
    progsg_text text = read_whole(path);
    parsing.allocator = counted_allocator;
    handles made = open_handles(trial_model, text.data, &parsing, NULL);
    free((void *)text.data);
    return made;
}

static inline int open_trials(void) {
    trial_model = progsg_model_load_file(WEIGHTS, NULL, NULL);
    if (!CHECK(trial_model)) return 0;
    merlin = open_example("../examples/beamform.c");
    vitis = open_example("../examples/filter_bank.c");
    return CHECK(merlin.estimator && vitis.estimator);
}

#endif
