/* The packed header from end to end: memory, errors as values, and the breakdown of a design. */
#include "handles.h"
#include "heap.h"

static progsg_model *model;

static const char source[] = "static float peak(const float row[24]) {\n"
                             "    float sum = 0;\n"
                             "    columns: for (int x = 0; x < 24; x++) sum += row[x];\n"
                             "    return sum;\n"
                             "}\n"
                             "void levels(const float image[10][24], float out[10]) {\n"
                             "    for (int y = 0; y < 10; y++) out[y] = peak(image[y]);\n"
                             "}\n";

static progsg_status load_model(progsg_allocator allocator, const char *unused) {
    progsg_model_options options = {0};
    progsg_error error;
    (void)unused;
    options.allocator = allocator;
    progsg_model_free(progsg_model_load_file(WEIGHTS, &options, &error));
    return error.status;
}

/* Every fallible call that follows from a kernel, up to the first that fails. */
static progsg_status explore_and_emit(progsg_allocator allocator, const char *target) {
    progsg_parse_options parsing = {0};
    progsg_space_options choices = {0};
    progsg_explore_options search = {0};
    progsg_part parts[8];
    char text[2048];
    parsing.allocator = allocator;
    choices.target = target;
    choices.generate = 1;
    search.keep = 1;
    search.max_evaluations = 8;
    handles in = open_handles(model, source, &parsing, &choices);
    progsg_shortlist *found =
        in.estimator ? progsg_explore(in.estimator, &search, &in.error) : NULL;
    const int32_t *point = !found ? NULL : found->count ? found->points : found->nearest_point;
    progsg_check_options limits = {0};
    progsg_verdict verdict;
    limits.max_cycles = 1;
    if (found && progsg_explain(in.estimator, point, parts, 8, &in.error) &&
        progsg_check(in.estimator, point, &limits, &verdict, &in.error))
        progsg_emit(in.space, point, NULL, text, sizeof text, &in.error);
    progsg_shortlist_free(found);
    close_handles(&in);
    return in.error.status;
}

/* With a block for every push there are too many allocations to fail each, so it takes steps. */
static void sweep(progsg_status (*work)(progsg_allocator, const char *), const char *argument) {
    test_heap heap = {0, -1, 0, 0};
    progsg_allocator allocator = {heap_alloc, heap_release, &heap};
    CHECK(work(allocator, argument) == PROGSG_OK && heap.live == 0 && heap.calls > 0);
    for (long at = 0, calls = heap.calls; at < calls; at += 1 + calls / 200)
        for (int stays_failed = 0; stays_failed < 2; stays_failed++) {
            test_heap failing = {0, at, 0, stays_failed};
            heap = failing;
            CHECK_EQUAL(work(allocator, argument), PROGSG_OUT_OF_MEMORY);
            CHECK_EQUAL(heap.live, 0);
        }
}

static void each_failed_allocation_is_an_error_and_leaks_nothing(void) {
    sweep(load_model, NULL);
    sweep(explore_and_emit, "vitis-2021.1");
    sweep(explore_and_emit, "merlin-2021.1");
}

static void prediction_allocates_nothing(void) {
    test_heap heap = {0, -1, 0, 0};
    progsg_parse_options parsing = {0};
    progsg_allocator allocator = {heap_alloc, heap_release, &heap};
    progsg_estimate estimates[40];
    parsing.allocator = allocator;
    handles in = open_handles(model, source, &parsing, NULL);
    long before = heap.calls;
    if (!CHECK(in.estimator && in.size == 0)) return;
    progsg_predict(in.estimator, NULL, 40, estimates);
    CHECK_EQUAL(heap.calls, before);
    CHECK(same_estimate(&estimates[0], &estimates[39]));
    CHECK(estimates[0].cycles_low <= estimates[0].cycles);
    CHECK(estimates[0].cycles <= estimates[0].cycles_high);
    close_handles(&in);
}

static void options_and_errors_may_be_null(void) {
    progsg_explore_options wrong = {0};
    handles in = open_handles(model, source, NULL, NULL);
    if (!CHECK(in.space && in.estimator)) return;
    progsg_shortlist *found = progsg_explore(in.estimator, NULL, NULL);
    CHECK(found && found->evaluated == 1 && found->stop == PROGSG_STOP_COMPLETE);
    progsg_shortlist_free(found);
    progsg_shortlist_free(NULL);
    wrong.keep = 1001;
    CHECK(!progsg_explore(in.estimator, &wrong, NULL));
    CHECK(!progsg_explore(in.estimator, &wrong, &in.error) && in.error.status == PROGSG_BAD_INPUT);
    close_handles(&in);
}

static void parts_follow_the_source_and_add_up(void) {
    static const char *const wanted[] = {"kernel levels 6 0", "loop y 7 1",      "call peak 7 2",
                                         "loop columns 3 3",  "array image 6 1", "array out 6 1"};
    progsg_parse_options parsing = {0};
    progsg_space_options choices = {0};
    progsg_part parts[7];
    progsg_estimate estimate;
    int32_t point[MOST_PARAMETERS] = {0};
    parsing.name = "levels.c";
    choices.generate = 1;
    handles in = open_handles(model, source, &parsing, &choices);
    if (!CHECK(in.space && in.estimator)) return;
    for (int p = 0; p < in.size; p++) {
        progsg_point_default(in.space, point);
        progsg_choice choice = progsg_point_choice(in.space, point, p);
        CHECK(choice.is_default);
        if (choice.line != 3 || strcmp(choice.directive, "pipeline") != 0) continue;
        char key[64];
        snprintf(key, sizeof key, "%s-on", choice.id);
        CHECK(progsg_point_parse(in.space, key, point, NULL));
        CHECK_TEXT(progsg_point_choice(in.space, point, p).value, "on");
        CHECK_TEXT(choice.name, "columns");
        break;
    }
    parts[1].line = -1;
    CHECK(progsg_explain(in.estimator, point, parts, 1, NULL) == 6 && parts[1].line == -1);
    if (!CHECK_EQUAL(progsg_explain(in.estimator, point, parts, 7, NULL), 6)) return;
    for (int i = 0; i < 6; i++) {
        char text[64];
        snprintf(text, sizeof text, "%s %s %d %d", parts[i].kind, parts[i].name, parts[i].line,
                 parts[i].depth);
        CHECK_TEXT(text, wanted[i]);
        CHECK_TEXT(parts[i].file, "levels.c");
    }
    CHECK_TEXT(parts[3].style, "pipelined");
    CHECK_TEXT(parts[3].limit, "recurrence");
    CHECK_TEXT(parts[3].culprit, "sum");
    CHECK(parts[3].trips == 24 && parts[3].interval > 1);
    progsg_predict(in.estimator, point, 1, &estimate);
    CHECK_EQUAL(parts[0].cycles, estimate.cycles);
    CHECK(parts[3].cycles <= parts[2].cycles && parts[2].cycles <= parts[1].cycles);
    CHECK(parts[1].cycles + parts[4].cycles + parts[5].cycles <= estimate.cycles * (1 + 1e-9));
    close_handles(&in);
}

int main(void) {
    model = progsg_model_load_file(WEIGHTS, NULL, NULL);
    if (!CHECK(model)) return 1;
    RUN(each_failed_allocation_is_an_error_and_leaks_nothing);
    RUN(prediction_allocates_nothing);
    RUN(options_and_errors_may_be_null);
    RUN(parts_follow_the_source_and_add_up);
    progsg_model_free(model);
    return finish();
}
