/* The network from the inside: its kernels for each CPU, its inputs, and its readout's bounds. */
#define PROGSG_IMPLEMENTATION
#include "../tools/src/library.h"

#include "random_weights.h"

static const char source[] = "#pragma ACCEL kernel\n"
                             "void blend(float a[48][32], float b[32], float c[48]) {\n"
                             "    for (int i = 0; i < 48; i++)\n"
                             "        for (int j = 0; j < 32; j++) c[i] += a[i][j] * b[j];\n"
                             "    for (int k = 0; k < 48; k++) c[k] = c[k] * 3 + a[k][0];\n"
                             "}\n";

static progsg_estimate wanted[POINTS], got[POINTS];

/* Halves of either sign, from 1/32 to 1/16. */
static void randomise(progsg__tensor *which, uint64_t *seed) {
    uint8_t *data = renewed(which);
    for (size_t i = 0; i < which->rows * which->columns; i++)
        data[2 * i + 1] = (uint8_t)(0x28 + random_below(seed, 4) + 128 * random_below(seed, 2));
}

/* The shipped checkpoint with a random readout, so that every layer shows in every estimate
 * whatever the training did. */
static checkpoint lively(void) {
    uint64_t seed = 1;
    checkpoint weights = shipped_checkpoint();
    randomise(tensor(&weights, "readout.weight"), &seed);
    randomise(tensor(&weights, "context.weight"), &seed);
    return weights;
}

static void estimates_ignore_their_batch_and_threads(void) {
    checkpoint weights = lively();
    predict(loaded(weights, as_int8), 1, POINTS, wanted);
    CHECK(gap(&wanted[0], &wanted[1], 1) > 0.01);
    predict(loaded(weights, as_int8), 3, POINTS, got);
    CHECK_EQUAL(gap(wanted, got, POINTS), 0);
    memset(got, 0, sizeof got);
    predict_singly(loaded(weights, as_int8), POINTS, got);
    CHECK_EQUAL(gap(wanted, got, POINTS), 0);
    predict(loaded(weights, as_int8), 1, 0, NULL);
}

static void all_levels_agree_with_portable_floats(void) {
    progsg_model_options portable = {{NULL, NULL, NULL}, 1};
    checkpoint weights = lively();
    bytes exact = exported(weights, as_float);
    progsg_model *model = progsg_model_load(exact.data, exact.size, &portable, NULL);
    CHECK_TEXT(model->kernels->name, "portable");
    predict(model, 1, POINTS, wanted);
    for (int trial = 0; trial < 2 * PROGSG__LEVELS; trial++) {
        int level = trial / 2, is_int8 = trial % 2;
        if (level && progsg__kernels_up_to(level) == progsg__kernels_up_to(level - 1)) continue;
        model = loaded(weights, is_int8 ? as_int8 : as_float);
        model->kernels = progsg__kernels_up_to(level);
        predict(model, 1, POINTS, got);
        CHECK_NEAR(gap(wanted, got, POINTS), 0, is_int8 ? 0.05 : 1e-4);
    }
}

static void rows_add_up_within_their_bounds(void) {
    checkpoint shrinking = lively();
    uint8_t *bias = renewed(tensor(&shrinking, "readout.bias"));
    for (int i = 0; i < PROGSG__COSTS; i++) bias[2 * i + 1] = 0xD0; /* -32 */
    for (int shrinks = 0; shrinks < 2; shrinks++) {
        progsg_model *model = loaded(shrinks ? shrinking : lively(), as_int8);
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

/* The kernel needs no DSP slice by the rules, and the decoders still give it some. */
static void decoded_totals_are_bounded_and_shared_among_the_parts(void) {
    for (int shrinks = 0; shrinks < 2; shrinks++) {
        checkpoint weights = random_weights(form_of("progsg", PRAGMAS | DECODERS));
        if (shrinks) fill(tensor(&weights, "readout.bias"), 0xD0, 0); /* -32 */
        if (shrinks) fill(tensor(&weights, "typical"), 0x38, 0);
        progsg_model *model = loaded(weights, as_float);
        handles in = open_handles(model, small_source, NULL, NULL);
        int32_t point[MOST_PARAMETERS];
        progsg_part parts[8];
        progsg_point_default(in.space, point);
        progsg_predict(in.estimator, point, 1, got);
        double least = in.estimator->workers->plans->least[PROGSG__CYCLES], cycles = 0;
        int count = progsg_explain(in.estimator, point, parts, 8, NULL);
        for (int i = 1; i < count; i++) cycles += parts[i].depth == 1 ? parts[i].cycles : 0;
        CHECK(count == 5 && parts[0].cycles == got->cycles);
        CHECK(cycles <= 1.000001 * got->cycles && cycles > 0.9 * got->cycles);
        CHECK(shrinks ? got->cycles == least : got->cycles > least && got->area.dsp > 100);
        CHECK(least <= got->cycles_low && got->cycles < got->cycles_high);
        CHECK(got->p_valid > (shrinks ? 0.999 : 0.1) && got->p_valid <= (shrinks ? 1 : 0.9));
        close_handles(&in);
        progsg_model_free(model);
    }
}

static void a_blob_without_encoders_has_their_output_zero(void) {
    checkpoint deaf = lively();
    renewed(tensor(&deaf, "context.weight"));
    renewed(tensor(&deaf, "recall.up.weight"));
    predict(loaded(deaf, as_int8), 1, POINTS, wanted);
    predict(loaded(lively(), without_encoders), 1, POINTS, got);
    CHECK_EQUAL(gap(wanted, got, POINTS), 0);
    predict(loaded(lively(), as_int8), 1, POINTS, got);
    CHECK(gap(wanted, got, POINTS) > 1e-3);
}

static const char *entry(const checkpoint *from, const char *key) {
    for (int32_t i = 0; i < from->entry_count; i++)
        if (strcmp(from->entries[i].key, key) == 0) return from->entries[i].value;
    CHECKPOINT_FAIL(job, "the checkpoint lacks '%s'", key);
}

/* Moves a list's first name to its end, and with it a tensor's first row or column. */
static void rotate(checkpoint *from, const char *key, const char *name, int by_rows) {
    const char *old_names = entry(from, key);
    size_t capacity = strlen(old_names) + 1;
    char *names = PROGSG__TEMP(job, char, capacity);
    snprintf(names, capacity, "%s\n%s", strchr(old_names, '\n') + 1, old_names);
    state(from, key, names);
    progsg__tensor *which = tensor(from, name);
    const uint8_t *old = which->data;
    uint8_t *data = renewed(which);
    size_t size = 2 * which->rows * which->columns;
    size_t run = by_rows ? size : 2 * which->columns, step = by_rows ? 2 * which->columns : 2;
    for (size_t i = 0; i < size; i++) data[i] = old[i / run * run + (i + step) % run];
}

static void inputs_are_bound_by_name(void) {
    checkpoint rotated = lively();
    rotate(&rotated, "features", "input.weight", 0);
    rotate(&rotated, "fixed_features", "fixed.weight", 0);
    rotate(&rotated, "node_words", "encoder.node_words", 1);
    rotate(&rotated, "token_words", "encoder.token_words", 1);
    predict(loaded(lively(), as_int8), 1, POINTS, wanted);
    predict(loaded(rotated, as_int8), 1, POINTS, got);
    CHECK_EQUAL(gap(wanted, got, POINTS), 0);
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

static void run_all(void) {
    uint64_t seed = 1;
    for (int i = 0; i < POINTS * space->parameter_count; i++) {
        const progsg__parameter *parameter = &space->parameters[i % space->parameter_count];
        points[i] = parameter->options[random_below(&seed, parameter->option_count)];
    }
    RUN(estimates_ignore_their_batch_and_threads);
    RUN(all_levels_agree_with_portable_floats);
    RUN(rows_add_up_within_their_bounds);
    RUN(decoded_totals_are_bounded_and_shared_among_the_parts);
    RUN(a_blob_without_encoders_has_their_output_zero);
    RUN(inputs_are_bound_by_name);
    RUN(rows_relate_by_nesting_and_stride);
}

int main(void) {
    return run_on(source, 1, run_all);
}
