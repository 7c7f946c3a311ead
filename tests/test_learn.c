/* progsg_learn and progsg_import, with a stand-in for the tool that errs by loop. */
#include "handles.h"

enum { DESIGNS = 160, MOST_PARTS = 32, SIZE = 4 };

static const char source[] = "#pragma ACCEL kernel\n"
                             "void two(float a[512], float b[64][64]) {\n"
                             "#pragma ACCEL PARALLEL FACTOR=auto{A}\n"
                             "    for (int i = 0; i < 512; i++) a[i] = a[i] * 3 + 1;\n"
                             "#pragma ACCEL PIPELINE auto{B}\n"
                             "#pragma ACCEL PARALLEL FACTOR=auto{C}\n"
                             "    for (int i = 0; i < 64; i++)\n"
                             "#pragma ACCEL PARALLEL FACTOR=auto{D}\n"
                             "        for (int j = 0; j < 64; j++) b[i][j] = b[i][j] * a[j];\n"
                             "}\n";
#define PLAIN "\"A-1.B-off.C-1.D-1\""

static progsg_model *model;
static handles made;
static int32_t points[DESIGNS][SIZE];
static progsg_estimate before[DESIGNS], after[DESIGNS];
static double truth[DESIGNS];
static char json[1 << 21];

static progsg_text text_of(const char *data) {
    progsg_text text = {data, strlen(data), "runs.json"};
    return text;
}

static progsg_learned learn(const char *text) {
    progsg_learned learned = {-1, -1, -1};
    if (!CHECK(progsg_learn(made.estimator, text_of(text), &learned, &made.error)))
        puts(made.error.message);
    progsg_predict(made.estimator, points[0], DESIGNS, after);
    return learned;
}

static progsg_estimate estimate_of(const char *key) {
    int32_t point[SIZE];
    progsg_estimate estimate;
    CHECK(progsg_point_parse(made.space, key, point, NULL));
    progsg_predict(made.estimator, point, 1, &estimate);
    return estimate;
}

/* The stand-in takes twice as long in all, and five times as long again in the second nest. */
static void make_designs(void) {
    for (int i = 0; i < DESIGNS; i++) {
        int code = i * 37 % DESIGNS;
        char key[64];
        progsg_part parts[MOST_PARTS];
        snprintf(key, sizeof key, "A-%d.B-%s.C-%d.D-%d", 1 << code % 4, code / 4 % 2 ? "NA" : "off",
                 1 << code / 8 % 4, 1 << code / 32);
        progsg_point_parse(made.space, key, points[i], NULL);
        int count = progsg_explain(made.estimator, points[i], parts, MOST_PARTS, NULL);
        truth[i] = parts[0].cycles;
        for (int p = 0; p < count; p++)
            if (parts[p].line == 7 && parts[p].depth == 1) truth[i] += 4 * parts[p].cycles;
        truth[i] = floor(2 * truth[i]);
    }
    progsg_predict(made.estimator, points[0], DESIGNS, before);
}

/* The first count designs, backwards if step is negative, with three times the model's LUTs. */
static const char *measurements(int count, int step, const double *cycles) {
    char *at = json, key[64];
    *at++ = '{';
    for (int n = 0; n < count; n++) {
        int i = step < 0 ? count - 1 - n : n;
        progsg_point_key(made.space, points[i], key, sizeof key);
        at += sprintf(at, "%s\"%s\": {\"perf\": %.0f, \"res_util\": {\"total-LUT\": %.0f}}",
                      n ? "," : "", key, cycles[i], 3 * before[i].area.lut);
    }
    sprintf(at, "}");
    return json;
}

static double mean_error(const progsg_estimate *estimates, int first) {
    double sum = 0;
    for (int i = first; i < DESIGNS; i++) sum += fabs(log(estimates[i].cycles / truth[i]));
    return sum / (DESIGNS - first);
}

static void test_corrects_other_designs(void) {
    learn(measurements(24, 1, truth));
    CHECK(mean_error(before, 24) > 0.69);
    CHECK(mean_error(after, 24) < 0.1);
    for (int i = 0; i < DESIGNS; i++) {
        CHECK_EQUAL(after[i].measured, i < 24 ? PROGSG_RUN_FINISHED : PROGSG_RUN_NONE);
        CHECK_NEAR(after[i].area.lut / before[i].area.lut, 3, 0.5);
        CHECK_EQUAL(after[i].area.dsp, before[i].area.dsp);
        if (i < 24) CHECK(after[i].cycles_low == truth[i] && after[i].cycles_high == truth[i]);
    }
    progsg_part parts[MOST_PARTS];
    double sum = 0;
    int count = progsg_explain(made.estimator, points[30], parts, MOST_PARTS, NULL);
    for (int p = 0; p < count; p++) sum += parts[p].depth == 1 ? parts[p].cycles : 0;
    CHECK_EQUAL(parts[0].cycles, after[30].cycles);
    CHECK(sum <= parts[0].cycles * 1.000001 && sum > 0.8 * parts[0].cycles);
}

static double mean_reach(void) {
    double sum = 0;
    for (int i = 80; i < DESIGNS; i++) sum += log(after[i].cycles_high / after[i].cycles);
    return sum / (DESIGNS - 80);
}

static void test_interval_narrows(void) {
    learn(measurements(5, 1, truth));
    double wide = mean_reach();
    learn(measurements(80, 1, truth));
    CHECK(mean_reach() > 0 && mean_reach() < wide / 2);
}

static void test_resists_an_outlier(void) {
    static double spoilt[DESIGNS];
    memcpy(spoilt, truth, sizeof spoilt);
    spoilt[7] *= 1000;
    learn(measurements(40, 1, spoilt));
    CHECK_EQUAL(after[7].cycles, spoilt[7]);
    CHECK(mean_error(after, 40) < 0.1);
}

static void test_order_and_batch_do_not_matter(void) {
    learn(measurements(30, 1, truth));
    progsg_estimate forwards = after[77], alone;
    learn(measurements(30, -1, truth));
    progsg_predict(made.estimator, points[77], 1, &alone);
    CHECK(same_estimate(&forwards, &alone));
    CHECK_EQUAL(learn(" {}\n").designs, 0);
    CHECK(same_estimate(&after[77], &before[77]));
}

static void test_learns_failures(void) {
    static double cycles[DESIGNS];
    double chances[2] = {0}, counts[2] = {0};
    for (int i = 0; i < DESIGNS; i++) cycles[i] = points[i][0] == 8 ? 0 : truth[i];
    CHECK_EQUAL(learn(measurements(40, 1, cycles)).failed, 10);
    for (int i = 40; i < DESIGNS; i++)
        chances[cycles[i] > 0] += after[i].p_valid, counts[cycles[i] > 0]++;
    CHECK(chances[0] / counts[0] < 0.3 && chances[1] / counts[1] > 0.7);
}

static void test_published_conventions(void) {
    CHECK_EQUAL(learn("{" PLAIN ": {\"perf\": 99, \"valid\": true}}").failed, 1);
    CHECK_EQUAL(estimate_of("").p_valid, 0);
    learn("{" PLAIN ": {\"perf\": 99, \"exact\": true, \"res_util\": {\"total-LUT\": 0}}}");
    CHECK(estimate_of("").cycles == 99 && estimate_of("").area.lut == 0);
    learn("{" PLAIN ": {\"perf\": 100, \"valid\": false, \"res_util\": {\"total-LUT\": 0, "
          "\"util-DSP\": 0.5}}}");
    progsg_estimate plain = estimate_of("");
    CHECK(plain.cycles == 100 && plain.p_valid == 1);
    CHECK(plain.area.lut > 0 && plain.area.lut <= 11822);
    CHECK(plain.area.dsp >= 3420 && plain.area.dsp <= 3488);
    learn("{" PLAIN ": {\"perf\": 100, \"res_util\": {\"total-LUT\": 50, \"total-DSP\": 0}}}");
    CHECK_EQUAL(estimate_of("").area.dsp, 0);
    CHECK_EQUAL(learn("{\"lv1:A-1.B-off.C-1.D-1\": {\"perf\": 0, \"valid\": true}}").designs, 0);
    CHECK_EQUAL(
        learn("{\"lv2:A-1.B-off.C-1.D-1\": {\"perf\": 500}," PLAIN ": {\"perf\": 0}}").designs, 1);
    CHECK_EQUAL(estimate_of("").cycles, 500);
}

static void test_refuses_and_keeps_what_it_had(void) {
    static const char *const cases[][2] = {
        {"[]", "one JSON object"},
        {"{" PLAIN ": 5}", "\"perf\""},
        {"{" PLAIN ": {\"perf\": -5}}", "\"perf\" must be a number"},
        {"{" PLAIN ": {\"perf\": 1e99}}", "\"perf\" must be a number"},
        {"{" PLAIN ": {\"perf\": 500, \"res_util\": {\"total-FF\": \"3\"}}}", "\"total-FF\" must"},
        {"{" PLAIN ": {\"perf\": 500, \"top\": \"one\"}}", "--top one, not two"},
        {"{\"A-1.B-off.C-1\": {\"perf\": 500}}", "no value for D"},
        {"{\"A-1.B-off.C-1.D-1.E-1\": {\"perf\": 500}}", "'A-1.B-off.C-1.D-1.E-1' is not a design"},
        {"{" PLAIN ": {\"perf\": 500}", "the file ends"}};
    learn("{" PLAIN ": {\"perf\": 777}}");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        CHECK(!progsg_learn(made.estimator, text_of(cases[i][0]), NULL, &made.error));
        CHECK_CONTAINS(made.error.message, cases[i][1]);
        CHECK_TEXT(made.error.file, "runs.json");
    }
    CHECK_EQUAL(estimate_of("").cycles, 777);
}

static const char *many(int count) {
    char *at = json;
    for (int i = 0; i < count; i++)
        at += sprintf(at, "%c\"A-%d.B-off.C-%d.D-1\": {\"perf\": %d}", i ? ',' : '{', 1 + i % 500,
                      1 + i / 500, i % 2 ? 1000 + i : 0);
    sprintf(at, "}");
    return json;
}

static void test_limits(void) {
    progsg_learned learned = learn(many(20000));
    CHECK(learned.designs == 20000 && learned.failed == 10000 && learned.fitted == 512);
    CHECK_EQUAL(estimate_of("A-500.C-40").cycles, 20999);
    CHECK(!progsg_learn(made.estimator, text_of(many(20001)), NULL, &made.error));
    CHECK_EQUAL(made.error.status, PROGSG_OVER_LIMIT);
}

static void test_loop_finds_the_best(void) {
    progsg_explore_options options = {0};
    double best = 1e300;
    for (int i = 0; i < 12; i++) best = fmin(best, truth[i]);
    learn(measurements(12, 1, truth));
    options.among = points[0];
    options.among_count = DESIGNS;
    options.keep = 4;
    options.budget.lut = 1e9;
    progsg_shortlist *found = progsg_explore(made.estimator, &options, NULL);
    if (!CHECK(found && found->count == 4 && found->measured_point)) return;
    CHECK_EQUAL(found->evaluated, DESIGNS);
    CHECK_NEAR(found->measured.cycles / best, 1, 0.05);
    double proposed = 1e300;
    for (int i = 0; i < DESIGNS; i++) {
        best = fmin(best, truth[i]);
        for (int d = 0; d < found->count; d++)
            if (memcmp(points[i], found->points + d * SIZE, sizeof points[i]) == 0 &&
                CHECK(i >= 12))
                proposed = fmin(proposed, truth[i]);
    }
    CHECK(fmin(proposed, found->measured.cycles) < 1.2 * best);
    progsg_shortlist_free(found);
}

static void test_only_bold_passes_the_budget(void) {
    progsg_explore_options options = {0};
    learn(measurements(12, 1, truth));
    options.among = points[50];
    options.among_count = 1;
    options.budget.lut = 0.9 * after[50].area.lut;
    for (options.bold = 0; options.bold < 2; options.bold++) {
        progsg_shortlist *found = progsg_explore(made.estimator, &options, NULL);
        CHECK(found && found->count == options.bold);
        progsg_shortlist_free(found);
    }
}

/* A report that is cut short anywhere gives the true numbers, or an error. */
static void test_cut_reports(void) {
    static const char *const names[] = {"runs/merlin.rpt", "runs/csynth.xml", "runs/csynth.rpt",
                                        "runs/filter_bank_csynth.rpt"};
    static char report[4096], whole[2048], cut[2048];
    for (int i = 0; i < 4; i++) {
        handles own =
            open_handles(model,
                         i ? "void filter_bank(int *a) { a[0] = 1; }"
                           : "#pragma ACCEL kernel\nvoid beamform(int a[4]) { a[0] = 1; }",
                         NULL, NULL);
        FILE *file = fopen(names[i], "rb");
        if (!CHECK(file && own.space)) return;
        progsg_run run = {0};
        run.report.data = report;
        run.report.size = fread(report, 1, sizeof report, file);
        fclose(file);
        CHECK(progsg_import(own.space, text_of(""), &run, 1, 0, whole, sizeof whole, NULL));
        CHECK_EQUAL(run.cycles, i ? 73 : 123456);
        *strstr(whole, "total-URAM") = 0; /* which a report may lack */
        while (run.report.size--)
            if (progsg_import(own.space, text_of(""), &run, 1, 0, cut, sizeof cut, NULL))
                CHECK_CONTAINS(cut, whole);
        close_handles(&own);
    }
}

typedef struct scarce_heap {
    long left, live;
} scarce_heap;

static void *scarce_alloc(void *user, size_t size) {
    scarce_heap *heap = (scarce_heap *)user;
    if (heap->left-- == 0) return NULL;
    heap->live++;
    return malloc(size);
}

static void scarce_release(void *user, void *block, size_t size) {
    (void)size;
    ((scarce_heap *)user)->live--;
    free(block);
}

static void test_out_of_memory(void) {
    scarce_heap heap = {-1, 0};
    progsg_parse_options parsing = {0};
    parsing.allocator = (progsg_allocator){scarce_alloc, scarce_release, &heap};
    handles own = open_handles(model, source, &parsing, NULL);
    progsg_text text = text_of(measurements(6, 1, truth));
    long held = heap.live, failures = 0;
    for (heap.left = 0; !progsg_learn(own.estimator, text, NULL, &own.error);
         heap.left = ++failures)
        if (!CHECK(own.error.status == PROGSG_OUT_OF_MEMORY && heap.live == held)) break;
    CHECK(failures > 0);
    close_handles(&own);
    CHECK_EQUAL(heap.live, 0);
}

int main(void) {
    model = progsg_model_load_file(WEIGHTS, NULL, &made.error);
    if (model) made = open_handles(model, source, NULL, NULL);
    if (!made.estimator) {
        puts(made.error.message);
        return 1;
    }
    make_designs();
    RUN(test_corrects_other_designs);
    RUN(test_interval_narrows);
    RUN(test_resists_an_outlier);
    RUN(test_order_and_batch_do_not_matter);
    RUN(test_learns_failures);
    RUN(test_published_conventions);
    RUN(test_refuses_and_keeps_what_it_had);
    RUN(test_limits);
    RUN(test_loop_finds_the_best);
    RUN(test_only_bold_passes_the_budget);
    RUN(test_cut_reports);
    RUN(test_out_of_memory);
    close_handles(&made);
    progsg_model_free(model);
    return finish();
}
