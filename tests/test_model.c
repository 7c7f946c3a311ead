/* Models and estimators, on the shipped checkpoint with a seeded random readout, so that every
 * layer shows in every estimate whatever the training did. */
#define PROGSG_IMPLEMENTATION
#include "../tools/src/library.h"

#include "../tools/convert/export.h"
#include "check.h"

enum { POINTS = 37, SLOTS = 32 };

static const char source[] = "#pragma ACCEL kernel\n"
                             "void blend(float a[48][32], float b[32], float c[48]) {\n"
                             "    for (int i = 0; i < 48; i++)\n"
                             "        for (int j = 0; j < 32; j++) c[i] += a[i][j] * b[j];\n"
                             "    for (int k = 0; k < 48; k++) c[k] = c[k] * 3 + a[k][0];\n"
                             "}\n";

static progsg__job *job;
static checkpoint weights;
static progsg_kernel *kernel;
static progsg_space *space;
static int32_t points[POINTS * SLOTS];
static progsg_estimate wanted[POINTS], got[POINTS];
static progsg_error error;

typedef struct bytes {
    uint8_t *data;
    size_t size;
} bytes;

static checkpoint copied(void) {
    checkpoint copy = weights;
    copy.entries = PROGSG__TEMP(job, checkpoint_entry, copy.entry_count);
    copy.tensors = PROGSG__TEMP(job, progsg__tensor, copy.tensor_count);
    memcpy(copy.entries, weights.entries, (size_t)copy.entry_count * sizeof *copy.entries);
    memcpy(copy.tensors, weights.tensors, (size_t)copy.tensor_count * sizeof *copy.tensors);
    return copy;
}

static const char **entry(checkpoint *from, const char *key) {
    for (int32_t i = 0; i < from->entry_count; i++)
        if (strcmp(from->entries[i].key, key) == 0) return &from->entries[i].value;
    CHECKPOINT_FAIL(job, "the checkpoint lacks '%s'", key);
}

static progsg__tensor *tensor(checkpoint *from, const char *name) {
    for (int32_t i = 0; i < from->tensor_count; i++)
        if (strcmp(from->tensors[i].name, name) == 0) return &from->tensors[i];
    CHECKPOINT_FAIL(job, "the checkpoint lacks '%s'", name);
}

/* Gives the tensor zeroed data of its own. */
static uint8_t *renewed(progsg__tensor *which) {
    uint8_t *data = PROGSG__TEMP(job, uint8_t, progsg__tensor_bytes(which));
    which->data = data;
    return data;
}

static bytes exported(checkpoint from, int keep_float, int no_encoders) {
    export_options options = {keep_float, no_encoders};
    bytes blob;
    export_choose(job, &from, options);
    blob.data = export_blob(job, &from, &blob.size);
    return blob;
}

static progsg_model *loaded(bytes blob) {
    return progsg_model_load(blob.data, blob.size, NULL, &error);
}

/* Frees the model. */
static void predict(progsg_model *model, int threads, size_t count, progsg_estimate *estimates) {
    progsg_estimator_options options = {threads};
    progsg_estimator *estimator = progsg_estimator_create(model, space, &options, &error);
    if (CHECK(estimator)) progsg_predict(estimator, points, count, estimates);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
}

/* The largest relative difference between two estimates. */
static double gap(const progsg_estimate *a, const progsg_estimate *b) {
    double pairs[][2] = {{a->cycles, b->cycles},           {a->cycles_low, b->cycles_low},
                         {a->cycles_high, b->cycles_high}, {a->area.lut, b->area.lut},
                         {a->area.ff, b->area.ff},         {a->area.dsp, b->area.dsp},
                         {a->area.bram, b->area.bram},     {a->p_valid, b->p_valid}};
    double largest = 0;
    for (int i = 0; i < PROGSG__COUNT(pairs); i++) {
        double difference = fabs(pairs[i][0] - pairs[i][1]) / (pairs[i][0] + 0.1);
        if (!(difference <= largest)) largest = difference;
    }
    return largest;
}

static double worst_gap(void) {
    double largest = 0;
    for (int i = 0; i < POINTS; i++) largest += fmax(gap(&wanted[i], &got[i]) - largest, 0);
    return largest;
}

static void check_refused(bytes blob, const char *message) {
    progsg_model *model = loaded(blob);
    CHECK(!model && error.status == PROGSG_BAD_BLOB);
    CHECK_CONTAINS(error.message, message);
    progsg_model_free(model);
}

static void estimates_ignore_their_batch_and_threads(void) {
    bytes blob = exported(copied(), 0, 0);
    predict(loaded(blob), 1, POINTS, wanted);
    predict(loaded(blob), 3, POINTS, got);
    CHECK_EQUAL(worst_gap(), 0);
    CHECK(gap(&wanted[0], &wanted[1]) > 0.01);

    progsg_model *model = loaded(blob);
    progsg_estimator *estimator = progsg_estimator_create(model, space, NULL, NULL);
    for (int i = POINTS - 1; i >= 0; i--)
        progsg_predict(estimator, points + i * space->parameter_count, 1, &got[i]);
    progsg_predict(estimator, NULL, 0, NULL);
    CHECK_EQUAL(worst_gap(), 0);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
}

static void all_levels_agree_with_portable_floats(void) {
    progsg_model_options portable = {{NULL, NULL, NULL}, 1};
    bytes exact = exported(copied(), 1, 0), rounded = exported(copied(), 0, 0);
    progsg_model *model = progsg_model_load(exact.data, exact.size, &portable, NULL);
    CHECK_TEXT(model->kernels->name, "portable");
    predict(model, 1, POINTS, wanted);
    for (int trial = 0; trial < 2 * PROGSG__LEVELS; trial++) {
        model = loaded(trial % 2 ? rounded : exact);
        model->kernels = progsg__kernels_up_to(trial / 2);
        predict(model, 1, POINTS, got);
        CHECK_NEAR(worst_gap(), 0, trial % 2 ? 0.05 : 1e-4);
    }
}

static void only_wide_encoders_become_int8(void) {
    progsg__tensor wide = {"encoder.graph.0.project.weight", PROGSG__FLOAT16, 2048, 512, NULL};
    progsg__tensor narrow = {"encoder.graph.0.project.weight", PROGSG__FLOAT16, 256, 64, NULL};
    progsg__tensor table = {"encoder.token_words", PROGSG__FLOAT16, 512, 512, NULL};
    CHECK(export_is_inner(&wide) && !export_is_inner(&narrow) && !export_is_inner(&table));
}

static void rows_add_up_within_their_bounds(void) {
    checkpoint shrinking = copied();
    uint8_t *bias = renewed(tensor(&shrinking, "readout.bias"));
    for (int i = 0; i < PROGSG__COSTS; i++) bias[2 * i + 1] = 0xD0; /* -32 */
    for (int shrinks = 0; shrinks < 2; shrinks++) {
        progsg_model *model = loaded(exported(shrinks ? shrinking : copied(), 0, 0));
        progsg_estimator *estimator = progsg_estimator_create(model, space, NULL, NULL);
        double *costs = PROGSG__TEMP(job, double, estimator->rows *PROGSG__COSTS);
        for (int i = 0; i < POINTS; i++) {
            progsg_estimate e;
            double cycles = 0, lut = 0;
            const progsg__plan *plan = progsg__estimator_explain(
                estimator, points + i * space->parameter_count, &e, costs);
            for (size_t row = 0; row < estimator->rows; row++) {
                cycles += costs[row * PROGSG__COSTS + PROGSG__CYCLES];
                lut += costs[row * PROGSG__COSTS + PROGSG__LUT];
            }
            CHECK_NEAR(cycles / e.cycles, 1, 1e-9);
            CHECK_NEAR(lut / e.area.lut, 1, 1e-9);
            CHECK(plan->least[PROGSG__CYCLES] <= e.cycles_low && e.cycles_low <= e.cycles);
            CHECK(e.cycles < e.cycles_high && e.p_valid >= 0 && e.p_valid <= 1);
        }
        progsg_estimator_free(estimator);
        progsg_model_free(model);
    }
}

static void a_blob_without_encoders_has_their_output_zero(void) {
    checkpoint deaf = copied();
    renewed(tensor(&deaf, "context.weight"));
    renewed(tensor(&deaf, "recall.up.weight"));
    predict(loaded(exported(deaf, 0, 0)), 1, POINTS, wanted);
    predict(loaded(exported(copied(), 0, 1)), 1, POINTS, got);
    CHECK_EQUAL(worst_gap(), 0);
    predict(loaded(exported(copied(), 0, 0)), 1, POINTS, got);
    CHECK(worst_gap() > 1e-3);
}

/* Moves a list's first name to its end, and with it the first of each `run` of a tensor's numbers.
 */
static void rotate(checkpoint *from, const char *key, const char *name, int by_rows) {
    const char **list = entry(from, key), *rest = strchr(*list, '\n') + 1;
    char *names = PROGSG__TEMP(job, char, strlen(*list) + 1);
    snprintf(names, strlen(*list) + 1, "%s\n%s", rest, *list);
    *list = names;
    progsg__tensor *which = tensor(from, name);
    const uint8_t *old = which->data;
    uint8_t *data = renewed(which);
    size_t size = 2 * which->rows * which->columns;
    size_t run = by_rows ? size : 2 * which->columns, step = by_rows ? 2 * which->columns : 2;
    for (size_t i = 0; i < size; i++) data[i] = old[i / run * run + (i + step) % run];
}

static void inputs_are_bound_by_name(void) {
    checkpoint rotated = copied();
    rotate(&rotated, "features", "input.weight", 0);
    rotate(&rotated, "fixed_features", "fixed.weight", 0);
    rotate(&rotated, "node_words", "encoder.node_words", 1);
    rotate(&rotated, "token_words", "encoder.token_words", 1);
    predict(loaded(exported(copied(), 0, 0)), 1, POINTS, wanted);
    predict(loaded(exported(rotated, 0, 0)), 1, POINTS, got);
    CHECK_EQUAL(worst_gap(), 0);
}

static void foreign_blobs_say_what_differs(void) {
    static const char *const cases[][3] = {
        {"rules_version", "999999", "version 999999 of the flow rules"},
        {"features", "phase_of_moon", "features include 'phase_of_moon'"},
        {"relations", "self\nself", "relations include 'self'"},
        {"width", "4096", "tensor 'context.bias' is 1 by"},
        {"heads", "7", "multiples of 16"},
        {"layers", "64", "lacks the tensor 'layers."},
        {"layers", "0", "'layers' must be from 1 to 64"},
        {"chunk", "99999999999999999999999", "'chunk' must be from 1 to 512"},
    };
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        checkpoint changed = copied();
        *entry(&changed, cases[i][0]) = cases[i][1];
        check_refused(exported(changed, 0, 0), cases[i][2]);
    }
    checkpoint changed = copied();
    renewed(tensor(&changed, "input.bias"))[1] = 0x7C; /* infinity */
    check_refused(exported(changed, 0, 0), "tensor 'input.bias' holds a number");

    changed = copied();
    *entry(&changed, "targets") = "merlin-2021.10\nvitis-2021.1";
    progsg_model *model = loaded(exported(changed, 0, 0));
    CHECK(model && !progsg_estimator_create(model, space, NULL, &error));
    CHECK_CONTAINS(error.message, "not trained for merlin-2021.1");
    progsg_model_free(model);
}

static void truncation_and_damage_are_refused(void) {
    bytes blob = exported(copied(), 0, 0), cut = blob;
    for (cut.size = 0; cut.size < blob.size; cut.size++)
        if (!CHECK(!loaded(cut) && error.status == PROGSG_BAD_BLOB)) return;
    CHECK_CONTAINS(error.message, "its header says");
    for (size_t at = 0; at < blob.size; at += at < 64 ? 1 : 1999) {
        blob.data[at] ^= (uint8_t)(1 << at % 8);
        check_refused(blob, at < 8 ? "not a weights blob" : at < 12 ? "has format" : "is damaged");
        blob.data[at] ^= (uint8_t)(1 << at % 8);
    }
    CHECK(!progsg_model_load(NULL, 100, NULL, NULL));
    CHECK(!progsg_model_load_file("no such file", NULL, &error) &&
          error.status == PROGSG_CANNOT_READ);
}

/* With the checksum put right, a changed header, directory or scale is refused or is harmless. */
static void damage_behind_a_good_checksum_is_safe(void) {
    bytes blob = exported(copied(), 0, 0);
    progsg__blob view = progsg__blob_open(job, NULL, blob.data, blob.size);
    const uint8_t *starts[] = {blob.data, (const uint8_t *)view.metadata,
                               (const uint8_t *)view.metadata_end,
                               progsg__blob_find(&view, "layers.0.up.weight")->data};
    uint64_t seed = 7;
    int refused = 0;
    for (int trial = 0; trial < 400; trial++) {
        int spans[] = {PROGSG__BLOB_HEADER, (int)(starts[2] - starts[1]),
                       (int)view.tensor_count * PROGSG__BLOB_ENTRY, 1024};
        uint8_t *at = blob.data + (starts[trial % 4] - blob.data) +
                      random_below(&seed, spans[trial % 4]),
                old = *at;
        *at = (uint8_t)random_below(&seed, 256);
        export_u32(blob.data + PROGSG__BLOB_AT_CHECKSUM,
                   progsg__blob_checksum(blob.data, blob.size));
        progsg_model *model = loaded(blob);
        *at = old;
        refused += !model;
        CHECK(model || error.status == PROGSG_BAD_BLOB);
        progsg_estimator *estimator =
            model ? progsg_estimator_create(model, space, NULL, NULL) : NULL;
        if (estimator) progsg_predict(estimator, points, 1, got);
        CHECK(got->cycles >= 1 && got->cycles_high < 1e300);
        progsg_estimator_free(estimator);
        progsg_model_free(model);
    }
    CHECK(refused > 100);
}

static void a_blob_may_have_any_alignment(void) {
    bytes blob = exported(copied(), 0, 0),
          odd = {PROGSG__TEMP(job, uint8_t, blob.size + 1) + 1, blob.size};
    memcpy(odd.data, blob.data, blob.size);
    progsg_model *model = loaded(odd);
    memset(odd.data, 0, odd.size);
    predict(model, 1, POINTS, got);
    predict(loaded(blob), 1, POINTS, wanted);
    CHECK_EQUAL(worst_gap(), 0);
}

typedef struct heap {
    int left, live;
} heap;

static void *heap_alloc(void *user, size_t size) {
    heap *state = (heap *)user;
    if (state->left-- <= 0) return NULL;
    state->live++;
    return malloc(size);
}

static void heap_release(void *user, void *block, size_t size) {
    (void)size;
    ((heap *)user)->live--;
    free(block);
}

/* An estimator takes its space's allocator. */
static void failed_allocations_leak_nothing(void) {
    bytes blob = exported(copied(), 0, 0);
    heap state = {0, 0};
    progsg_model_options options = {{heap_alloc, heap_release, &state}, 0};
    progsg_space watched = *space;
    watched.arena.allocator = options.allocator;
    for (int allowed = 0, done = 0; !done; allowed++) {
        state.left = allowed;
        progsg_model *model = progsg_model_load(blob.data, blob.size, &options, &error);
        progsg_estimator *estimator =
            model ? progsg_estimator_create(model, &watched, NULL, &error) : NULL;
        int left = state.left;
        done = estimator != NULL;
        if (done) progsg_predict(estimator, points, POINTS, got);
        progsg_estimator_free(estimator);
        progsg_model_free(model);
        if (!CHECK(done || error.status == PROGSG_OUT_OF_MEMORY)) return;
        CHECK(state.live == 0 && state.left == left);
    }
}

/* Rows: the kernel, loops i, j and k, then arrays. */
static int relation(progsg__links links, const char *row_name, const char *source_name) {
    const progsg__facts *facts = kernel->facts;
    for (int32_t i = 0; i < links.count; i++) {
        const char *names[2];
        for (int end = 0; end < 2; end++) {
            int32_t row = end ? links.items[i].source : links.items[i].row;
            names[end] = row < facts->region_count ? facts->regions[row].name
                                                   : facts->arrays[row - facts->region_count].name;
        }
        if (strcmp(names[0], row_name) == 0 && strcmp(names[1], source_name) == 0)
            return links.items[i].kind;
    }
    return -1;
}

static void rows_relate_by_nesting_and_stride(void) {
    static const char *const cases[][3] = {
        {"i", "i", "self"},        {"j", "i", "parent"},     {"i", "j", "child"},
        {"j", "blend", "kernel"},  {"i", "blend", "parent"}, {"i", "k", "next"},
        {"k", "i", "previous"},    {"j", "c", "array_0"},    {"j", "a", "array_1"},
        {"i", "a", "array_other"}, {"b", "i", "user_0"},     {"c", "k", "user_1"},
        {"blend", "b", "array"},   {"k", "b", "none"},       {"j", "k", "none"}};
    progsg__links links = progsg__relations_build(job, kernel->facts);
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        int kind = relation(links, cases[i][0], cases[i][1]);
        CHECK_TEXT(kind < 0 ? "none" : progsg__relation_names[kind], cases[i][2]);
    }
    for (int32_t i = 1; i < links.count; i++) CHECK(links.items[i - 1].row <= links.items[i].row);
    CHECK_EQUAL(links.count, 7 + 6 + 1 + 2 + 2 * (3 + 3 + 3 + 2));
}

/* Halves of either sign, from 1/32 to 1/16. */
static void randomise(progsg__tensor *which, uint64_t *seed) {
    uint8_t *data = renewed(which);
    for (size_t i = 0; i < which->rows * which->columns; i++)
        data[2 * i + 1] = (uint8_t)(0x28 + random_below(seed, 4) + 128 * random_below(seed, 2));
}

static void run_all(progsg__job *running, void *context) {
    progsg_space_options options;
    uint64_t seed = 1;
    size_t size;
    (void)context;
    job = running;
    const char *file = progsg__file_read(job, "../weights/progsg-fast.safetensors", &size);
    weights = checkpoint_read(job, file, size);
    randomise(tensor(&weights, "readout.weight"), &seed);
    randomise(tensor(&weights, "context.weight"), &seed);
    memset(&options, 0, sizeof options);
    options.generate = 1;
    kernel = progsg_parse(source, sizeof source - 1, NULL, &job->error);
    space = kernel ? progsg_space_create(kernel, &options, &job->error) : NULL;
    if (!space || space->parameter_count > SLOTS) progsg__job_raise(job);
    for (int i = 0; i < POINTS * space->parameter_count; i++) {
        const progsg__parameter *parameter = &space->parameters[i % space->parameter_count];
        points[i] = parameter->options[random_below(&seed, parameter->option_count)];
    }
    RUN(estimates_ignore_their_batch_and_threads);
    RUN(all_levels_agree_with_portable_floats);
    RUN(only_wide_encoders_become_int8);
    RUN(rows_add_up_within_their_bounds);
    RUN(a_blob_without_encoders_has_their_output_zero);
    RUN(inputs_are_bound_by_name);
    RUN(foreign_blobs_say_what_differs);
    RUN(truncation_and_damage_are_refused);
    RUN(damage_behind_a_good_checksum_is_safe);
    RUN(a_blob_may_have_any_alignment);
    RUN(failed_allocations_leak_nothing);
    RUN(rows_relate_by_nesting_and_stride);
    progsg_space_free(space);
    progsg_kernel_free(kernel);
}

int main(void) {
    progsg_error failure;
    if (progsg__job_run(NULL, 0, run_all, NULL, NULL, &failure)) return finish();
    printf("cannot set up: %s\n", failure.message);
    return 1;
}
