/* Each allocation of each call fails in turn, and the handles that the call used are none the
 * worse. test_damage.c does the same for the readers of text. */
#include "handles.h"
#include "heap.h"

static const char source[] = "void total(const int a[8], int *sum) {\n"
                             "    for (int i = 0; i < 8; i++) *sum += a[i];\n"
                             "}\n";

static progsg_model *model;
static handles in;
static progsg_estimator *second;            /* of the same space */
static int32_t points[2 * MOST_PARAMETERS]; /* the default design, then another */
static char runs[1024];                     /* both, measured */
static progsg_error error;

/* What the calls below are given. */
static const char *path;
static progsg_explore_options search;
static progsg_emit_options emitting;

/* ---- The calls ---- */

static progsg_status load_model(void) {
    progsg_model_options options = {counted_allocator, 0};
    progsg_model_free(progsg_model_load_file(path, &options, &error));
    return error.status;
}

static progsg_status parse_file(void) {
    progsg_parse_options options = {0};
    options.allocator = counted_allocator;
    progsg_kernel_free(progsg_parse_file(path, &options, &error));
    return error.status;
}

static progsg_status create_space(void) {
    progsg_space_options options = {0};
    options.target = progsg_space_info(in.space).target;
    options.generate = 1;
    progsg_space_free(progsg_space_create(in.kernel, &options, &error));
    return error.status;
}

static progsg_status create_estimator(void) {
    progsg_estimator_options options = {2};
    progsg_estimator_free(progsg_estimator_create(model, in.space, &options, &error));
    return error.status;
}

static progsg_status emit(void) {
    progsg_emit(in.space, points + in.size, &emitting, NULL, 0, &error);
    return error.status;
}

static progsg_status explain(void) {
    progsg_part parts[4];
    progsg_explain(in.estimator, points, parts, 4, &error);
    return error.status;
}

static progsg_status embed(void) {
    progsg_embeddings_free(progsg_embed(in.estimator, points, &error));
    return error.status;
}

/* The design fails, so that its causes are sought too. */
static progsg_status check(void) {
    progsg_check_options options = {0};
    progsg_verdict verdict;
    options.max_cycles = 1;
    options.before = second;
    options.before_point = points + in.size;
    options.tolerance = options.area_tolerance = -1;
    if (progsg_check(in.estimator, points, &options, &verdict, &error))
        CHECK(verdict.failure_count > 0);
    return error.status;
}

static progsg_status explore(void) {
    progsg_shortlist_free(progsg_explore(in.estimator, &search, &error));
    return error.status;
}

static progsg_status explore_reranked(void) {
    progsg_shortlist_free(progsg_explore_reranked(in.estimator, second, 2, &search, &error));
    return error.status;
}

static progsg_status learn(void) {
    progsg_text text = {runs, strlen(runs), "runs.json"};
    progsg_learn(in.estimator, text, NULL, &error);
    return error.status;
}

/* ---- Handles ---- */

static void record_runs(void) {
    char keys[2][256];
    for (int i = 0; i < 2; i++) progsg_point_key(in.space, points + i * in.size, keys[i], 256);
    snprintf(
        runs, sizeof runs,
        "{\"%s\": {\"perf\": 900, \"res_util\": {\"total-LUT\": 4000}}, \"%s\": {\"perf\": 0}}",
        keys[0], keys[1]);
}

static void open_all(const char *weights, const char *target) {
    progsg_parse_options parsing = {0};
    progsg_space_options choices = {0};
    parsing.allocator = counted_allocator;
    choices.target = target;
    choices.generate = 1;
    model = progsg_model_load_file(weights, NULL, NULL);
    in = open_handles(model, source, &parsing, &choices);
    if (!CHECK_TEXT(in.error.message, "")) exit(1);
    second = progsg_estimator_create(model, in.space, NULL, NULL);
    progsg_point_default(in.space, points);
    CHECK(progsg_point_parse(in.space, "__PARA__L0-4", points + in.size, NULL));
    record_runs();
}

static void close_all(void) {
    progsg_estimator_free(second);
    close_handles(&in);
    progsg_model_free(model);
    CHECK_EQUAL(counted_heap.live, 0);
}

/* Afterwards the estimator answers as it did after a call that succeeded. */
static void sweep(progsg_status (*call)(void)) {
    progsg_estimate before[2], after[2];
    call();
    progsg_predict(in.estimator, points, 2, before);
    fail_each_allocation(call);
    progsg_predict(in.estimator, points, 2, after);
    CHECK(same_estimate(&before[0], &after[0]) && same_estimate(&before[1], &after[1]));
}

static progsg_explore_options brief_search(void) {
    progsg_explore_options options = {0};
    options.keep = 2;
    options.max_evaluations = 6;
    return options;
}

/* ---- Tests ---- */

static void reading_a_file_survives_each_failure(void) {
    path = WEIGHTS;
    fail_each_allocation(load_model);
    path = PAPER_WEIGHTS;
    fail_each_allocation(load_model);
    path = "including.c";
    fail_each_allocation(parse_file);
}

static void estimators_survive_each_failure(void) {
    for (int i = 0; i < 3; i++) {
        open_all(i < 2 ? WEIGHTS : PAPER_WEIGHTS, i ? "merlin-2021.1" : "vitis-2021.1");
        sweep(create_space);
        sweep(create_estimator);
        sweep(explain);
        sweep(embed);
        sweep(check);
        close_all();
    }
}

/* A script takes no memory. */
static void each_form_of_output_survives_each_failure(void) {
    open_all(WEIGHTS, "vitis-2021.1");
    for (int form = PROGSG_FORM_SOURCE; form <= PROGSG_FORM_DIRECTIVES; form++) {
        emitting.form = (progsg_form)form;
        sweep(emit);
    }
    close_all();
}

static void each_kind_of_search_survives_each_failure(void) {
    progsg_explore_options ways[6];
    open_all(WEIGHTS, "vitis-2021.1");
    for (int i = 0; i < 6; i++) ways[i] = brief_search();
    ways[1].exhaustive = 1;
    ways[2].pareto = 1;
    ways[3].goal_cycles = 1; /* nothing fits */
    ways[4].lock = "__PARA__L0-2";
    ways[5].among = points;
    ways[5].among_count = 2;
    for (int i = 0; i < 6; i++) {
        search = ways[i];
        sweep(explore);
    }
    search = brief_search();
    sweep(explore_reranked);
    close_all();
}

static void what_was_learned_survives_each_failure(void) {
    open_all(WEIGHTS, "merlin-2021.1");
    sweep(learn);
    sweep(explain);
    search = brief_search();
    search.bold = 1;
    sweep(explore);
    close_all();
}

static void prediction_allocates_nothing(void) {
    for (int i = 0; i < 2; i++) {
        progsg_estimate estimates[2];
        open_all(i ? PAPER_WEIGHTS : WEIGHTS, "merlin-2021.1");
        for (int has_learned = 0; has_learned < 2; has_learned++) {
            if (has_learned) CHECK_EQUAL(learn(), PROGSG_OK);
            long calls = counted_heap.calls;
            progsg_predict(in.estimator, points, 2, estimates);
            CHECK_EQUAL(counted_heap.calls, calls);
        }
        close_all();
    }
}

int main(void) {
    RUN(reading_a_file_survives_each_failure);
    RUN(estimators_survive_each_failure);
    RUN(each_form_of_output_survives_each_failure);
    RUN(each_kind_of_search_survives_each_failure);
    RUN(what_was_learned_survives_each_failure);
    RUN(prediction_allocates_nothing);
    return finish();
}
