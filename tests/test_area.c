/* Area, its lower bounds, and the pragmas that Merlin refuses. */
#include "../tools/src/design/features.h"
#include "spaces.h"

static sample s;
static progsg__job job;
static progsg__planner *planner;

/* Plans the source as written. The plan lasts until the next call. */
static const progsg__plan *plan_for(const char *source, const char *target, int no_auto) {
    progsg_space_options options = {0};
    options.target = target;
    options.no_auto = no_auto;
    progsg__arena_free(job.keep);
    progsg__arena_free(job.scratch);
    job.keep = job.scratch = progsg__arena_make(NULL, 0);
    if (!LOAD(&s, source, options)) exit(1);
    planner =
        progsg__planner_create(&job, progsg__rules_prepare(&job, s.space->facts, &s.space->target));
    const progsg__plan *plan = progsg__planner_run(planner, &s.design);
    for (int cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++)
        CHECK(plan->least[cost] >= 0 && plan->least[cost] <= planner->totals[cost]);
    return plan;
}

static const progsg__plan *merlin(const char *source) {
    return plan_for(source, "merlin-2021.1", 0);
}

static const progsg__plan *vitis(const char *source) {
    return plan_for(source, "vitis-2021.1", 1);
}

static double total(int cost) {
    return planner->totals[cost];
}

static double blocks_of(const char *name) {
    const progsg__facts *facts = s.space->facts;
    int32_t i = 0;
    while (i + 1 < facts->array_count && strcmp(facts->arrays[i].name, name) != 0) i++;
    CHECK_TEXT(facts->arrays[i].name, name);
    return planner->plan.rows[facts->region_count + i].cost[PROGSG__BRAM];
}

/* The reason for the first refusal, or "". */
static const char *refusal(const char *source) {
    const progsg__plan *plan = merlin(source);
    for (int32_t r = 0; r < s.space->facts->region_count; r++)
        if (plan->rows[r].refusal) return plan->rows[r].refusal;
    return "";
}

#define HLS(text) "\n#pragma HLS " text "\n"
#define ACCEL(text) "\n#pragma ACCEL " text "\n"
#define PARALLEL(factor) ACCEL("parallel factor=" #factor)
#define NEST(outer, before, inner, body)                                               \
    "void top(double a[96][80], double b[96][96], double v[96], double w[80]) {" outer \
    "for (int i = 0; i < 96; i++) {" before inner "for (int j = 0; j < 80; j++) {" body "} } }"
#define SCALE "b[i][j] = a[i][j] * 3;"

static void parallel_copies_need_separate_intervals_of_addresses(void) {
    CHECK_TEXT(refusal(NEST(PARALLEL(4), "", "", SCALE)), "");
    CHECK_CONTAINS(refusal(NEST(PARALLEL(4), "", "", "w[j] += a[i][j];")), "depend on each other");
    /* Columns share no element, but Merlin cannot tell. */
    CHECK_CONTAINS(refusal(NEST(PARALLEL(8), "", "", "b[j][i] += v[i];")), "depend on each other");
    /* Once the inner loop is unrolled, the outer one is fine-grained. */
    CHECK_TEXT(refusal(NEST(PARALLEL(4), "", PARALLEL(80), "w[j] += a[i][j];")), "");
}

static void a_coarse_pipeline_needs_two_stages_that_update_nothing_in_common(void) {
    CHECK_CONTAINS(refusal(NEST(ACCEL("pipeline"), "", "", SCALE)), "single stage");
    CHECK_TEXT(refusal(NEST(ACCEL("pipeline"), "double k = v[i];", "", "b[i][j] = a[i][j] * k;")),
               "");
    CHECK_CONTAINS(refusal(NEST(ACCEL("pipeline"), "v[i] = 0;", "", "v[i] += a[i][j];")),
                   "update the same");
    /* A remainder is a second stage. */
    CHECK_TEXT(refusal(NEST(ACCEL("pipeline"), "", PARALLEL(32), SCALE)), "");
    CHECK_CONTAINS(refusal(NEST(ACCEL("pipeline"), "", PARALLEL(32), "b[i][j] += a[i][j];")),
                   "update the same");
}

#define SCRATCH(parameter, local)                                             \
    "void top(double a[96][80]" parameter                                     \
    ") {" local PARALLEL(96) "for (int i = 0; i < 96; i++) {"                 \
                             "for (int j = 0; j < 80; j++) row[j] = a[i][j];" \
                             "for (int j = 0; j < 80; j++) a[i][j] = row[79 - j]; } }"

static void a_scratch_array_is_private_unless_it_is_an_argument(void) {
    CHECK_TEXT(refusal(SCRATCH("", "double row[80];")), "");
    CHECK_CONTAINS(refusal(SCRATCH(", double row[80]", "")), "depend on each other");
}

static void strips_and_remainders_are_pipelined_unasked(void) {
    CHECK_TEXT(refusal(NEST(ACCEL("tile factor=8"), "", "", SCALE)), "");
    CHECK_CONTAINS(refusal(NEST(ACCEL("tile factor=7"), "", "", SCALE)), "single stage");
    CHECK_CONTAINS(refusal(NEST(ACCEL("tile factor=4"), "", "", "v[i] += a[i][j];")), "bus word");
    CHECK_TEXT(refusal(NEST(ACCEL("tile factor=8"), "", "", "v[i] += a[i][j];")), "");
}

static void copies_have_cores_only_when_they_run_at_once(void) {
    merlin(NEST("", "", PARALLEL(4), SCALE));
    CHECK_EQUAL(total(PROGSG__DSP), 4 * 8);
    merlin(NEST(PARALLEL(8), "", PARALLEL(1), SCALE));
    CHECK_EQUAL(total(PROGSG__DSP), 8);
    merlin(NEST(PARALLEL(96), "", PARALLEL(1), SCALE));
    CHECK_NEAR(total(PROGSG__DSP), 96 * 8, 96);
    merlin(NEST(PARALLEL(8), "", PARALLEL(4), SCALE));
    CHECK_EQUAL(total(PROGSG__DSP), 8 * 4 * 8);
}

#define WEIGHTED                                                                                   \
    "void top(double a[64][32], double x[32], double y[64], double k) {" ACCEL(                    \
        "pipeline flatten") "for (int i = 0; i < 64; i++) { double sum = 0;"                       \
                            "for (int j = 0; j < 32; j++) sum += k * a[i][j] * x[j]; y[i] = sum; " \
                            "} }"

static void a_reordered_sum_multiplies_by_a_common_factor_once(void) {
    const progsg__plan *plan = merlin(WEIGHTED);
    CHECK_EQUAL(total(PROGSG__DSP), (32 + 1) * 8 + 32 * 3);
    CHECK_NEAR(plan->least[PROGSG__DSP], 0.7 * total(PROGSG__DSP), 1e-9);
    CHECK(plan->least[PROGSG__LUT] > 32 * 200 && plan->least[PROGSG__FF] > 32 * 200);
    CHECK_EQUAL(plan->least[PROGSG__BRAM], 3 * 2);
}

#define COPY(size, pragma)                                                                     \
    "void top(double a[" #size "], double b[" #size "]) {" pragma "for (int i = 0; i < " #size \
    "; i++) b[i] = a[i] * 3; }"

/* A bus of 512 bits takes 30 blocks, and splits its buffer into eight banks. */
static void a_banks_depth_decides_where_it_goes(void) {
    merlin(COPY(512, PARALLEL(1)));
    CHECK_NEAR(blocks_of("a"), 30, 1);
    merlin(COPY(4096, PARALLEL(1)));
    CHECK_EQUAL(blocks_of("a"), 30 + 8 * 2);
    merlin(COPY(8192, PARALLEL(1)));
    CHECK_EQUAL(blocks_of("a"), 30 + 8 * 4);
    merlin(COPY(16384, PARALLEL(1)));
    CHECK_NEAR(blocks_of("a"), 30, 2);
    merlin(COPY(131072, PARALLEL(1)));
    CHECK_EQUAL(blocks_of("a"), 30 + 8 * 32);
    /* Thirty-two accesses need sixteen banks with two ports. */
    merlin(COPY(8192, PARALLEL(32)));
    CHECK_EQUAL(blocks_of("a"), 30 + 16 * 2);
}

#define PRODUCT(type, factor)                                       \
    "void top(" type " a[256], " type " b[256], " type " c[256]) {" \
    "for (int i = 0; i < 256; i++) {" HLS("pipeline") "c[i] = a[i] * " factor "; } }"

static void a_multiplier_costs_by_its_type_and_its_constant(void) {
    static const struct {
        const char *source;
        double slices;
    } cases[] = {{PRODUCT("short", "b[i]"), 1}, {PRODUCT("int", "b[i]"), 3},
                 {PRODUCT("float", "b[i]"), 3}, {PRODUCT("double", "b[i]"), 8},
                 {PRODUCT("int", "17"), 0},     {PRODUCT("int", "-63"), 0},
                 {PRODUCT("int", "12345"), 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const progsg__plan *plan = vitis(cases[i].source);
        CHECK_EQUAL(total(PROGSG__DSP), cases[i].slices);
        CHECK_NEAR(plan->least[PROGSG__DSP], 0.8 * cases[i].slices, 1e-9);
    }
}

#define ROUNDS(factor, body)                                                                      \
    "static void step(int a[64][64], int i) { for (int j = 1; j < 64; j++) a[i][j] ^= a[i][0]; }" \
    "void top(int a[64][64]) { for (int i = 0; i < 64; i++) {" HLS("unroll factor=" #factor) body \
        "} }"
#define STEP "for (int j = 1; j < 64; j++) a[i][j] ^= a[i][0];"

static void unrolling_copies_an_inner_loop_but_not_a_function(void) {
    double once = vitis(ROUNDS(1, STEP))->rows[2].cost[PROGSG__LUT];
    CHECK_NEAR(vitis(ROUNDS(16, STEP))->rows[2].cost[PROGSG__LUT], 16 * once, once);
    once = vitis(ROUNDS(1, "step(a, i);"))->rows[3].cost[PROGSG__LUT];
    CHECK(once > 0);
    CHECK_EQUAL(vitis(ROUNDS(16, "step(a, i);"))->rows[3].cost[PROGSG__LUT], once);
}

static void a_local_memory_bounds_the_blocks(void) {
    const progsg__plan *plan = vitis("void top(int a[2048], int b[2048]) { int held[2048];" HLS(
        "array_partition variable=held cyclic factor=4") "for (int i = 0; i < 2048; i++)"
                                                         "held[i] = a[i];"
                                                         "for (int i = 0; i < 2048; i++)"
                                                         "b[i] = held[2047 - i]; }");
    CHECK_EQUAL(blocks_of("held"), 4);
    CHECK_EQUAL(plan->least[PROGSG__BRAM], 2);
}

#define PASSES(width)                                                    \
    "void top(float a[4][16][" #width "]) { for (int t = 0; t < 4; t++)" \
    "for (int i = 0; i < 16; i++) for (int j = 0; j < " #width           \
    "; j++) {" HLS("unroll") "a[t][i][j] *= 3; } }"

static void a_short_loop_with_a_huge_body_is_not_unrolled_unasked(void) {
    CHECK_EQUAL(plan_for(PASSES(8), "vitis-2025.1", 0)->rows[2].style, PROGSG__STYLE_UNROLLED);
    CHECK_EQUAL(plan_for(PASSES(1024), "vitis-2025.1", 0)->rows[2].style, PROGSG__STYLE_PIPELINED);
}

int main(void) {
    RUN(a_short_loop_with_a_huge_body_is_not_unrolled_unasked);
    RUN(parallel_copies_need_separate_intervals_of_addresses);
    RUN(a_coarse_pipeline_needs_two_stages_that_update_nothing_in_common);
    RUN(a_scratch_array_is_private_unless_it_is_an_argument);
    RUN(strips_and_remainders_are_pipelined_unasked);
    RUN(copies_have_cores_only_when_they_run_at_once);
    RUN(a_reordered_sum_multiplies_by_a_common_factor_once);
    RUN(a_banks_depth_decides_where_it_goes);
    RUN(a_multiplier_costs_by_its_type_and_its_constant);
    RUN(unrolling_copies_an_inner_loop_but_not_a_function);
    RUN(a_local_memory_bounds_the_blocks);
    progsg__arena_free(job.keep);
    progsg__arena_free(job.scratch);
    unload(&s);
    return finish();
}
