/* The flow rules: what each pragma builds, and what holds for every design. */
#include "../tools/src/design/features.h"
#include "spaces.h"

static sample s;
static progsg__job job;
static progsg__planner *planner;

static const progsg__plan *replan(void) {
    return progsg__planner_run(planner, &s.design);
}

/* The plan of the source as written. It lasts until the next call. */
static const progsg__plan *plan_for(const char *source, progsg_space_options options) {
    progsg__arena_free(job.keep);
    progsg__arena_free(job.scratch);
    job.keep = job.scratch = progsg__arena_make(NULL, 0);
    if (!LOAD(&s, source, options)) exit(1);
    planner =
        progsg__planner_create(&job, progsg__rules_prepare(&job, s.space->facts, &s.space->target));
    return replan();
}

static const progsg__plan *vitis(const char *source, int no_auto, int unsafe_math) {
    progsg_space_options options = {0};
    options.target = "vitis-2021.1";
    options.no_auto = no_auto;
    options.unsafe_math = unsafe_math;
    return plan_for(source, options);
}

static const progsg__plan *merlin(const char *source) {
    progsg_space_options options = {0};
    options.target = "merlin-2021.1";
    return plan_for(source, options);
}

static double cycles(void) {
    return planner->totals[PROGSG__CYCLES];
}

static const progsg__row *array_row(const char *name) {
    const progsg__facts *facts = s.space->facts;
    int32_t i = 0;
    while (i + 1 < facts->array_count && strcmp(facts->arrays[i].name, name) != 0) i++;
    CHECK_TEXT(facts->arrays[i].name, name);
    return &planner->plan.rows[facts->region_count + i];
}

#define HLS(text) "\n#pragma HLS " text "\n"
#define ACCEL(text) "\n#pragma ACCEL " text "\n"
#define SCALE(outside, inside)                                                                   \
    "void top(float a[1024], float b[1024]) {" outside "for (int i = 0; i < 1024; i++) {" inside \
    "b[i] = a[i] * 3; } }"
#define SUM(inside)                                                                             \
    "float top(float a[1024]) { float s = 0;" HLS(                                              \
        "array_partition variable=a cyclic factor=8") "for (int i = 0; i < 1024; i++) {" inside \
                                                      "s += a[i]; } return s; }"
#define ROWS(outer, inner, inside)                                                  \
    "void top(double a[100][80], double b[100][80]) {" outer                        \
    "for (int i = 0; i < 100; i++) {" inner "for (int j = 0; j < 80; j++) {" inside \
    "b[i][j] = a[i][j] * 3; } } }"

static void a_pipeline_starts_one_iteration_a_cycle(void) {
    const progsg__plan *plan = vitis(SCALE("", HLS("pipeline")), 1, 0);
    CHECK_EQUAL(plan->rows[1].interval, 1);
    CHECK_NEAR(cycles(), 1024 + 8, 8);
    CHECK_EQUAL(planner->totals[PROGSG__DSP], 3);
    CHECK(!plan->extrapolated);

    plan = vitis(SCALE("", HLS("pipeline II=3")), 1, 0);
    CHECK(plan->rows[1].interval == 3 && plan->rows[1].limit == PROGSG__LIMIT_REQUEST);

    plan = vitis(SCALE("", ""), 1, 0);
    CHECK(plan->rows[1].style == PROGSG__STYLE_SEQUENTIAL);
    CHECK_NEAR(cycles(), 1024 * plan->rows[1].depth, 4);

    plan = vitis(SCALE("", ""), 0, 0);
    CHECK(plan->rows[1].style == PROGSG__STYLE_PIPELINED && plan->extrapolated);
    CHECK(vitis(SCALE("", HLS("pipeline off")), 0, 0)->rows[1].style == PROGSG__STYLE_SEQUENTIAL);
}

#define BOTH(kind)                                      \
    HLS("array_partition variable=a " kind " factor=8") \
    HLS("array_partition variable=b " kind " factor=8")

static void ports_bound_the_interval_until_arrays_are_split(void) {
    const progsg__plan *plan = vitis(SCALE("", HLS("pipeline") HLS("unroll factor=16")), 1, 0);
    CHECK(plan->rows[1].interval == 8 && plan->rows[1].limit == PROGSG__LIMIT_PORTS);
    plan = vitis(SCALE(BOTH("cyclic"), HLS("pipeline") HLS("unroll factor=16")), 1, 0);
    CHECK_EQUAL(plan->rows[1].interval, 1);
    CHECK_EQUAL(planner->totals[PROGSG__DSP], 16 * 3);
    CHECK_NEAR(plan->least[PROGSG__DSP], 0.8 * 16 * 3, 1e-9);
    plan = vitis(SCALE(BOTH("block"), HLS("pipeline") HLS("unroll factor=16")), 1, 0);
    CHECK_EQUAL(plan->rows[1].interval, 8);
}

static void a_float_sum_is_a_chain_unless_math_is_unsafe(void) {
    const progsg__plan *plan = vitis(SUM(HLS("pipeline")), 1, 0);
    CHECK(plan->rows[1].interval == 6 && plan->rows[1].limit == PROGSG__LIMIT_RECURRENCE);
    CHECK_EQUAL(vitis(SUM(HLS("pipeline") HLS("unroll factor=8")), 1, 0)->rows[1].interval, 48);
    CHECK_EQUAL(vitis(SUM(HLS("pipeline") HLS("unroll factor=8")), 1, 1)->rows[1].interval, 6);
}

static void a_pipeline_unrolls_what_it_holds_and_flattens_what_holds_it(void) {
    const progsg__plan *plan = vitis(ROWS("", HLS("pipeline"), ""), 1, 0);
    CHECK(plan->rows[2].style == PROGSG__STYLE_UNROLLED && plan->rows[2].unroll == 80);
    CHECK_EQUAL(plan->rows[1].interval, 40);
    plan = vitis(ROWS("", "", HLS("pipeline")), 1, 0);
    CHECK(plan->rows[1].style == PROGSG__STYLE_FLATTENED);
    CHECK_NEAR(cycles(), 8000 + 10, 10);
    plan = vitis(ROWS("", "", HLS("pipeline") HLS("loop_flatten off")), 1, 0);
    CHECK(plan->rows[1].style == PROGSG__STYLE_SEQUENTIAL && cycles() > 8500);

    plan = vitis("void top(int a[9][9]) { for (int i = 0; i < 9; i++) {" HLS(
                     "pipeline") "for (int j = 0; j < i; j++) a[i][j] = 1; } }",
                 1, 0);
    CHECK_CONTAINS(plan->rows[1].refusal, "cannot be unrolled");
}

#define PASS(from, to) \
    "for (int i = 0; i < 1000; i++) {" HLS("pipeline") to "[i] = " from "[i] + 1; }"
#define ARRAYS "void top(int a[1000], int b[1000], int c[1000], int d[1000], int pick) {"

static void only_independent_parts_overlap(void) {
    vitis(ARRAYS PASS("a", "b") PASS("b", "c") "}", 1, 0);
    CHECK_NEAR(cycles(), 2010, 10);
    vitis(ARRAYS PASS("a", "b") PASS("c", "d") "}", 1, 0);
    CHECK_NEAR(cycles(), 1010, 10);
    vitis(ARRAYS "if (pick) " PASS("a", "b") " else " PASS("b", "a") "}", 1, 0);
    CHECK_NEAR(cycles(), 1010, 10);
}

static void dataflow_stages_overlap_through_streams(void) {
    CHECK(vitis(ARRAYS HLS("dataflow") "int w[1000];" PASS("a", "w") PASS("w", "b") "}", 1, 0)
              ->extrapolated);
    CHECK_NEAR(cycles(), 2010, 10);
    vitis("#include <hls_stream.h>\n" ARRAYS HLS(
              "dataflow") "hls::stream<int> w;"
                          "for (int i = 0; i < 1000; i++) {" HLS(
                              "pipeline") "w.write(a[i]); }"
                                          "for (int i = 0; i < 1000; i++) {" HLS(
                                              "pipeline") "b[i] = w.read(); } }",
          1, 0);
    CHECK_NEAR(cycles(), 1010, 10);
}

static void some_requests_cannot_lower_the_interval(void) {
    CHECK_EQUAL(vitis(SUM(HLS("pipeline") HLS("dependence variable=s inter false")), 1, 0)
                    ->rows[1]
                    .interval,
                6);
    const progsg__plan *plan = vitis(
        "int slow(int x) {" HLS("inline off")
            HLS("pipeline II=4") "return x * x; }" ARRAYS "for (int i = 0; i < 1000; i++) {" HLS(
                "pipeline") "b[i] = slow(a[i]); } }",
        1, 0);
    CHECK_EQUAL(plan->rows[1].interval, 4);
}

static void each_stream_of_an_array_has_its_own_port(void) {
    const progsg__plan *plan =
        vitis("#include <hls_stream.h>\nvoid top(hls::stream<int> in[4], int b[99]) {"
              "for (int i = 0; i < 99; i++) {" HLS(
                  "pipeline") "int sum = 0;"
                              "for (int k = 0; k < 4; k++) sum += in[k].read(); b[i] = sum; } }",
              1, 0);
    CHECK_EQUAL(plan->rows[1].interval, 1);
}

static void arrays_of_one_bundle_share_its_bus(void) {
#define ADD(bundle)                                                                          \
    ARRAYS HLS("interface m_axi port=a bundle=x")                                            \
        HLS("interface m_axi port=b bundle=" bundle) "for (int i = 0; i < 1000; i++) {" HLS( \
            "pipeline") "c[i] = a[i] + b[i]; } }"
    CHECK_EQUAL(vitis(ADD("x"), 1, 0)->rows[1].interval, 2);
    CHECK_EQUAL(vitis(ADD("y"), 1, 0)->rows[1].interval, 1);
}

static void merlin_copies_arguments_over_the_widest_aligned_bus(void) {
    const progsg__plan *plan = merlin(ROWS(ACCEL("pipeline flatten"), "", ""));
    CHECK(plan->rows[1].interval == 1 && plan->rows[2].unroll == 80);
    CHECK_EQUAL(planner->totals[PROGSG__DSP], 80 * 8);
    CHECK_EQUAL(array_row("a")->bus_bits, 512);
    CHECK_NEAR(array_row("a")->cost[PROGSG__CYCLES],
               8000.0 / 8 + planner->rules->traits.burst_cycles, 1);

    merlin(ROWS("", ACCEL("parallel factor=10"), ""));
    CHECK_EQUAL(array_row("a")->bus_bits, 128);
    merlin(ROWS(ACCEL("tile factor=4"), "", ""));
    CHECK(array_row("a")->home == 1 && array_row("a")->buffer_elements == 4 * 80);
}

static void merlin_unrolls_short_loops_unasked(void) {
#define SHORT(pragma)                                                   \
    "void top(int a[500][16]) { for (int i = 0; i < 500; i++) {" pragma \
    "for (int j = 0; j < 16; j++) a[i][j] += j; } }"
    const progsg__plan *plan = merlin(SHORT(""));
    CHECK(plan->rows[2].style == PROGSG__STYLE_UNROLLED);
    CHECK(plan->rows[1].style == PROGSG__STYLE_PIPELINED);
    CHECK(merlin(SHORT(ACCEL("parallel factor=1")))->rows[2].style == PROGSG__STYLE_PIPELINED);
}

static void merlin_refuses_parallel_copies_of_dependent_iterations(void) {
    const progsg__plan *plan = merlin("void top(double a[100][80], double y[80]) {" ACCEL(
        "parallel factor=2") "for (int i = 0; i < 100; i++) for (int j = 0; j < 80; j++) y[j] += "
                             "a[i][j]; }");
    CHECK_CONTAINS(plan->rows[1].refusal, "depend on each other");
}

static double compute_cycles(int32_t row) {
    return planner->plan.rows[row].cost[PROGSG__CYCLES];
}

#define DOTS(outer, inner)                                                 \
    "void top(double a[96][80], double x[80], double y[96]) {" outer       \
    "for (int i = 0; i < 96; i++) {" inner "for (int j = 0; j < 80; j++) " \
    "y[i] += a[i][j] * x[j]; } }"

static void merlin_restarts_a_pipeline_for_each_sum(void) {
    const progsg__plan *plan = merlin(DOTS("", ""));
    CHECK_EQUAL(plan->rows[2].interval, 5);
    CHECK(plan->rows[1].style == PROGSG__STYLE_SEQUENTIAL);
    CHECK_NEAR(compute_cycles(2), 96 * (80 * 5 + 15), 96 * 5);
    CHECK_EQUAL(merlin(DOTS("", ACCEL("parallel factor=8 reduction=y")))->rows[2].interval, 5);
}

static void merlin_gains_from_copies_that_are_whole_or_sink_into_a_pipeline(void) {
    merlin(DOTS(ACCEL("parallel factor=96"), ""));
    CHECK_NEAR(compute_cycles(2), 80 * 5 + 15, 5);
    merlin(DOTS(ACCEL("parallel factor=8"), ACCEL("parallel factor=4")));
    CHECK_NEAR(compute_cycles(2), 96.0 / 8 * 80 / 4 * 5 + 30, 10);

    /* Otherwise they are a tile of 8 rows, in a pipeline of 12 + 2 steps. */
    merlin(DOTS("", ""));
    double row = compute_cycles(2) / 96;
    merlin(DOTS(ACCEL("parallel factor=8"), ""));
    CHECK_NEAR(compute_cycles(2), (12 + 2) * 8 * row, row);
    CHECK(array_row("y")->home == 1 && array_row("a")->home == 0);
}

static void merlin_pays_for_tiles_that_split_bus_words(void) {
    merlin(DOTS(ACCEL("tile factor=8"), ""));
    CHECK(array_row("y")->cost[PROGSG__CYCLES] < 12 * 300);
    CHECK(array_row("a")->home == 1 && array_row("x")->home == 0);
    merlin(DOTS(ACCEL("tile factor=4"), ""));
    CHECK_NEAR(array_row("y")->cost[PROGSG__CYCLES], 24 * 2100, 24 * 300);
}

static void merlin_finds_the_rows_of_a_flat_array(void) {
    const progsg__plan *plan = merlin("void top(double a[1000], double b[1000]) {" ACCEL(
        "pipeline flatten") "for (int i = 0; i < 100; i++) for (int j = 0; j < 10; j++)"
                            "b[i * 10 + j] = a[i * 10 + j] * 3; }");
    CHECK_EQUAL(plan->rows[1].interval, 1);
    CHECK_EQUAL(array_row("a")->bus_bits, 128);
}

static void merlin_overlaps_the_transfers_of_neighbouring_pipelines(void) {
    merlin("void top(int a[8000], int b[8000], int c[8000], int d[8000]) {" ACCEL(
        "parallel factor=16") "for (int i = 0; i < 8000; i++) b[i] = a[i];"
                              "\n#pragma ACCEL parallel factor=16\n"
                              "for (int i = 0; i < 8000; i++) d[i] = b[i] + c[i]; }");
    /* One round of reads, two loops, and one round of writes. */
    CHECK_NEAR(cycles(), 4 * 500 + 2 * planner->rules->traits.burst_cycles, 30);
}

static void merlin_unrolls_only_light_loops_unasked(void) {
#define WEIGHED(op)                                                                             \
    "void top(double a[500][64]) { for (int i = 0; i < 500; i++) for (int j = 0; j < 64; j++) " \
    "a[i][j] = a[i][j] " op " 3; }"
    CHECK(merlin(WEIGHED("+"))->rows[2].style == PROGSG__STYLE_UNROLLED);
    CHECK(merlin(WEIGHED("-"))->rows[2].style == PROGSG__STYLE_PIPELINED);
}

static void a_guarded_or_aliased_sum_goes_through_memory(void) {
#define SOLVE(bound, body)                                                             \
    "void top(double a[70][70], double x[70]) { for (int i = 0; i < 70; i++) {" ACCEL( \
        "parallel factor=2") "for (int j = 0; j < " bound "; j++) " body " } }"
    CHECK_EQUAL(merlin(SOLVE("70", "x[i] += a[i][j];"))->rows[2].interval, 5);
    CHECK_EQUAL(merlin(SOLVE("70", "if (j < i) x[i] += a[i][j];"))->rows[2].interval, 2 * (5 + 4));
    CHECK_EQUAL(merlin(SOLVE("i", "x[i] += a[i][j] * x[j];"))->rows[2].interval, 2 * (5 + 5 + 4));
}

static void a_failed_pipeline_still_unrolls_what_it_can(void) {
    const progsg__plan *plan = merlin("void top(int a[99][99], int b[99][99]) {" ACCEL(
        "pipeline flatten") "for (int i = 0; i < 99; i++) for (int j = 0; j < i; j++)"
                            "for (int k = 0; k < 99; k++) b[i][j] += a[j][k]; }");
    CHECK_CONTAINS(plan->rows[1].refusal, "cannot be unrolled");
    CHECK(plan->rows[2].style == PROGSG__STYLE_PIPELINED && plan->rows[3].unroll == 99);
}

static void merlin_leaves_what_no_buffer_holds_on_the_bus(void) {
    const progsg__plan *plan = merlin("void top(float a[1 << 20], float b[1 << 20]) {"
                                      "for (int i = 0; i < 1 << 20; i++) b[i] = a[i] * 3; }");
    CHECK(plan->extrapolated && array_row("a")->buffer_elements == 0);
    CHECK_NEAR(cycles(), (1 << 20) + 150, 20);
}

static double least(const progsg__plan *plan) {
    return plan->least[PROGSG__CYCLES];
}

static void ports_steps_and_recurrences_bound_the_cycles(void) {
    CHECK_NEAR(least(merlin(ROWS(ACCEL("pipeline flatten"), "", ""))), 8000.0 / 8, 1e-6);
    CHECK_NEAR(least(merlin(ROWS("", ACCEL("parallel factor=4"), ""))), 100 * 80.0 / 4, 1e-6);
    CHECK_NEAR(least(vitis(SCALE("", HLS("unroll")), 1, 0)), 1024.0 / 2, 1e-6);
    /* No unrolling shortens a chain of sums, unless they may be reordered. */
    CHECK_NEAR(least(vitis(SUM(HLS("pipeline") HLS("unroll factor=8")), 1, 0)), 1023 * 6 / 2.0,
               1e-6);
    CHECK_NEAR(least(vitis(SUM(HLS("pipeline") HLS("unroll factor=8")), 1, 1)), 1024.0 / 8, 1e-6);
    CHECK_NEAR(least(merlin("void top(double a[1000]) {" ACCEL(
                   "parallel") "for (int i = 1; i < 1000; i++) a[i] = a[i - 1] * 3; }")),
               998 * 2, 1e-6);
}

static int assumes_no_auto(const char *source, int no_auto) {
    progsg_space_options options = {0};
    options.generate = 1;
    options.no_auto = no_auto;
    return LOAD(&s, source, options) && progsg_space_info(s.space).no_auto;
}

static void generated_spaces_leave_unreachable_loops_to_the_tool(void) {
#define COPYING(pragma, count)                                                                 \
    "void top(int a[8][64], int b[8]) { for (int i = 0; i < 8; i++) {\n" pragma "\nint t[64];" \
    "memcpy(t, a[i], " count " * sizeof(int)); b[i] = t[b[i]]; } }"
    CHECK(assumes_no_auto(COPYING("", "8"), 0));
    CHECK(assumes_no_auto(COPYING("#pragma HLS pipeline", "64"), 0));
    CHECK(assumes_no_auto(COPYING("", "64"), 1));
    CHECK(!assumes_no_auto("#define EACH(a) for (int i = 0; i < 99; i++) a[i]++\n"
                           "void top(int a[99]) { EACH(a); }",
                           0));
    CHECK(!assumes_no_auto(COPYING("", "64"), 0));
}

static void check_is_sane(const progsg__plan *plan) {
    float features[PROGSG__FEATURES] = {0};
    CHECK(plan->least[PROGSG__CYCLES] >= 1 && cycles() >= plan->least[PROGSG__CYCLES]);
    for (int32_t row = 0; row < progsg__row_count(s.space->facts); row++) {
        for (int i = 0; i < PROGSG__COSTS; i++)
            CHECK(plan->rows[row].cost[i] >= 0 && plan->rows[row].cost[i] <= 1e30);
        progsg__row_features(planner, &s.design, row, features);
        for (int i = 0; i < PROGSG__FEATURES; i++) CHECK(features[i] >= 0 && features[i] < 32);
    }
}

/* A plan depends on nothing that an earlier design left in the planner. */
static void random_designs_are_sane_and_repeat(void) {
    static const char *const sources[] = {
        ROWS("", "", ""),
        DOTS("", ""),
        "void top(float a[300][300], float b[300][300]) { for (int i = 1; i < 299; i++) for (int j "
        "= 1; j < 299; j++) b[i][j] = a[i - 1][j] + a[i + 1][j] + a[i][j - 1]; for (int i = 0; i < "
        "300; i++) for (int j = i; j < 300; j++) a[j][i] = b[i][j]; }",
        ARRAYS "for (int t = 0; t < 6; t++) { int w[1000]; if (pick) for (int i = 1; i < 999; i++)"
               " w[i] = a[i - 1] + a[i + 1] * t; for (int i = 0; i < 77; i++) b[c[i]] += w[i]; } }",
        "void top(float a[8][8]) { for (int i = 0; i < 0; i++) for (int j = 0; j < 8; j++) a[i][j] "
        "= 1; }",
        "int top(int x) { return x * x; }",
        "void top(char *a) { for (long i = 0; i < 1L << 40; i++) for (long j = 0; j < 1L << 40; "
        "j++)"
        " for (long k = 0; k < 1L << 40; k++) a[(i ^ j ^ k) & 63]++; }"};
    static const char *const targets[] = {"merlin-2018.3", "merlin-2020.2", "merlin-2021.1",
                                          "vitis-2021.1", "vitis-2025.1"};
    uint64_t seed = 1;
    for (int run = 0; run < PROGSG__COUNT(sources) * PROGSG__COUNT(targets); run++) {
        progsg_space_options options = {0};
        double first[PROGSG__COSTS];
        options.generate = 1;
        options.target = targets[run % PROGSG__COUNT(targets)];
        plan_for(sources[run / PROGSG__COUNT(targets)], options);
        memcpy(first, planner->totals, sizeof first);
        for (int design = 0; design < 100 && !checks_failed; design++) {
            for (int32_t p = 0; p < s.space->parameter_count; p++) {
                const progsg__parameter *parameter = &s.space->parameters[p];
                s.point[p] = parameter->options[random_below(&seed, parameter->option_count)];
            }
            refresh(&s);
            check_is_sane(replan());
        }
        SET(&s, "");
        replan();
        for (int i = 0; i < PROGSG__COSTS; i++) CHECK_EQUAL(planner->totals[i], first[i]);
    }
}

int main(void) {
    RUN(a_pipeline_starts_one_iteration_a_cycle);
    RUN(ports_bound_the_interval_until_arrays_are_split);
    RUN(a_float_sum_is_a_chain_unless_math_is_unsafe);
    RUN(a_pipeline_unrolls_what_it_holds_and_flattens_what_holds_it);
    RUN(only_independent_parts_overlap);
    RUN(dataflow_stages_overlap_through_streams);
    RUN(some_requests_cannot_lower_the_interval);
    RUN(each_stream_of_an_array_has_its_own_port);
    RUN(arrays_of_one_bundle_share_its_bus);
    RUN(merlin_copies_arguments_over_the_widest_aligned_bus);
    RUN(merlin_unrolls_short_loops_unasked);
    RUN(merlin_refuses_parallel_copies_of_dependent_iterations);
    RUN(merlin_restarts_a_pipeline_for_each_sum);
    RUN(merlin_gains_from_copies_that_are_whole_or_sink_into_a_pipeline);
    RUN(merlin_pays_for_tiles_that_split_bus_words);
    RUN(merlin_finds_the_rows_of_a_flat_array);
    RUN(merlin_overlaps_the_transfers_of_neighbouring_pipelines);
    RUN(merlin_unrolls_only_light_loops_unasked);
    RUN(a_guarded_or_aliased_sum_goes_through_memory);
    RUN(a_failed_pipeline_still_unrolls_what_it_can);
    RUN(merlin_leaves_what_no_buffer_holds_on_the_bus);
    RUN(ports_steps_and_recurrences_bound_the_cycles);
    RUN(generated_spaces_leave_unreachable_loops_to_the_tool);
    RUN(random_designs_are_sane_and_repeat);
    progsg__arena_free(job.keep);
    progsg__arena_free(job.scratch);
    unload(&s);
    return finish();
}
