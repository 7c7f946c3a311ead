/* A model that doubts every design of a kernel: the search judges them against the default one. */
#include "handles.h"

#include "shifted.h"

static progsg_model *model;
static handles in;
static progsg_estimate plain;

static progsg_estimate estimate_of(const char *key, int32_t *point) {
    progsg_estimate estimate;
    CHECK(progsg_point_parse(in.space, key, point, NULL));
    progsg_predict(in.estimator, point, 1, &estimate);
    return estimate;
}

/* Raises the odds of failing until the default design's p_valid is under `most`. */
static void open_doubting(double most) {
    int32_t point[MOST_PARAMETERS];
    for (int step = 0;; step++) {
        model = shifted_model(OUT_FAILURE, (float)step / 2);
        in = open_scaling(model);
        plain = estimate_of("", point);
        if (plain.p_valid < most) return;
        close_handles(&in);
        progsg_model_free(model);
    }
}

static void close_doubting(void) {
    close_handles(&in);
    progsg_model_free(model);
}

static void a_doubted_kernel_still_gets_a_shortlist(void) {
    const double doubts[] = {0.4, 1e-3, 1e-30};
    for (int i = 0; i < 3; i++) {
        open_doubting(doubts[i]);
        progsg_shortlist *found = progsg_explore(in.estimator, NULL, NULL);
        CHECK(found->count > 0 && !found->nearest_point);
        CHECK(found->count && found->estimates[0].cycles <= plain.cycles);
        progsg_shortlist_free(found);
        close_doubting();
    }
}

static void a_design_needs_half_of_the_default_ones_chance(void) {
    static const char *const pipelines[] = {"off", "NA", "flatten"};
    int32_t point[MOST_PARAMETERS];
    int listed = 0, left_out = 0;
    progsg_explore_options options = {0};
    options.budget.lut = options.budget.ff = options.budget.dsp = options.budget.bram = 1e12;
    options.among = point;
    options.among_count = 1;
    open_doubting(1e-3);
    for (int i = 0; i < 3 * 5 * 7; i++) {
        char key[64];
        snprintf(key, sizeof key, "A-%d.B-%d.P-%s", 1 << i % 5, 1 << i / 5 % 7, pipelines[i / 35]);
        progsg_estimate estimate = estimate_of(key, point);
        progsg_shortlist *found = progsg_explore(in.estimator, &options, NULL);
        CHECK_EQUAL(found->count, estimate.p_valid >= plain.p_valid / 2);
        listed += found->count && estimate.p_valid < 0.5;
        left_out += !found->count;
        progsg_shortlist_free(found);
    }
    CHECK(listed > 0 && left_out > 0);
    close_doubting();
}

/* Real runs say whether the doubt is right, so the usual one half applies again. */
static void measurements_end_the_leniency(void) {
    static const char failed[] = "{\"A-1.B-1.P-off\": {\"perf\": 0}}";
    progsg_text text = {failed, sizeof failed - 1, NULL};
    open_doubting(1e-30);
    CHECK(progsg_learn(in.estimator, text, NULL, NULL));
    progsg_shortlist *found = progsg_explore(in.estimator, NULL, NULL);
    CHECK(found->count == 0 && found->nearest_point && found->nearest.p_valid < 0.5);
    progsg_shortlist_free(found);
    close_doubting();
}

/* A model that doubts nothing stands for one that is wrong about a refusal. */
static void a_refused_pragma_never_comes_first(void) {
    static const char source[] = "#pragma ACCEL kernel\n"
                                 "void spread(double grid[48][64], double gain[64]) {\n"
                                 "#pragma ACCEL PARALLEL FACTOR=auto{A}\n"
                                 "    for (int x = 0; x < 64; x++) {\n"
                                 "        for (int y = 1; y < 48; y++)\n"
                                 "            grid[y][x] = grid[y - 1][x] * gain[x];\n"
                                 "#pragma ACCEL PIPELINE off\n"
                                 "        for (int y = 0; y < 48; y++) gain[x] += grid[y][x];\n"
                                 "    }\n"
                                 "}\n";
    int32_t point[MOST_PARAMETERS];
    model = shifted_model(OUT_FAILURE, -60);
    in = open_handles(model, source, NULL, NULL);
    progsg_estimate refused = estimate_of("A-64", point);
    progsg_shortlist *found = progsg_explore(in.estimator, NULL, NULL);
    CHECK(refused.refusals == 1 && refused.p_valid > 0.99);
    CHECK(found->count && found->estimates[0].refusals == 0);
    progsg_shortlist_free(found);
    close_doubting();
}

int main(void) {
    RUN(a_refused_pragma_never_comes_first);
    RUN(a_doubted_kernel_still_gets_a_shortlist);
    RUN(a_design_needs_half_of_the_default_ones_chance);
    RUN(measurements_end_the_leniency);
    return finish();
}
