/* The search in two levels, with a ranker that takes every design to be larger. */
#include "handles.h"

#include "shifted.h"

static handles in;
static progsg_estimator *ranker;
static progsg_error error;

static progsg_shortlist *rerank(int candidates, const progsg_explore_options *options) {
    progsg_shortlist *found =
        progsg_explore_reranked(in.estimator, ranker, candidates, options, &error);
    if (!CHECK_TEXT(error.message, "") || !found) exit(1);
    return found;
}

static int holds(const progsg_shortlist *list, const int32_t *point) {
    for (int i = 0; i < list->count; i++)
        if (!memcmp(list->points + i * in.size, point, (size_t)in.size * sizeof *point)) return 1;
    return 0;
}

static void the_ranker_scores_the_pickers_candidates(void) {
    for (int candidates = 0; candidates <= 6; candidates += 3) {
        progsg_explore_options options = {0};
        options.keep = candidates ? candidates : 1000;
        options.budget.lut = 1e12;
        progsg_shortlist *picked = progsg_explore(in.estimator, &options, NULL);
        options.keep = 4;
        progsg_shortlist *found = rerank(candidates, &options);
        CHECK(found->count > 0 && found->count <= PROGSG__MIN(4, picked->count));
        CHECK_EQUAL(found->evaluated, picked->evaluated + picked->count);
        CHECK_EQUAL(found->stop, picked->stop);
        for (int i = 0; i < found->count; i++) {
            progsg_estimate estimate;
            progsg_predict(ranker, found->points + i * in.size, 1, &estimate);
            CHECK(same_estimate(&estimate, &found->estimates[i]));
            CHECK(holds(picked, found->points + i * in.size));
            CHECK(!i || found->estimates[i - 1].cycles <= estimate.cycles);
        }
        progsg_shortlist_free(found);
        progsg_shortlist_free(picked);
    }
}

static void the_ranker_has_the_last_word_on_what_fits(void) {
    progsg_explore_options options = {0};
    progsg_shortlist *picked = progsg_explore(in.estimator, NULL, NULL);
    progsg_estimate ranked;
    progsg_predict(ranker, picked->points, 1, &ranked);
    options.budget.lut = ranked.area.lut - 2;
    CHECK(picked->estimates[0].area.lut < options.budget.lut);
    progsg_shortlist *found = rerank(0, &options);
    CHECK(found->count > 0 && !holds(found, picked->points));
    progsg_shortlist_free(found);
    progsg_shortlist_free(picked);

    options.budget.lut = 1;
    found = rerank(0, &options);
    if (CHECK(found->count == 0 && found->nearest_point)) {
        progsg_predict(ranker, found->nearest_point, 1, &ranked);
        CHECK(same_estimate(&ranked, &found->nearest));
    }
    progsg_shortlist_free(found);
}

static int count_up(void *user, const progsg_progress *progress) {
    int64_t *last = (int64_t *)user;
    CHECK(*last <= progress->evaluated && progress->evaluated <= progress->max_evaluations);
    *last = progress->evaluated;
    return 0;
}

static int cancel(void *user, const progsg_progress *progress) {
    return !user && progress;
}

static void limits_are_the_pickers_and_are_reported(void) {
    int64_t last = 0;
    progsg_explore_options options = {0};
    options.max_evaluations = 40;
    options.progress = count_up;
    options.user = &last;
    progsg_shortlist *found = rerank(0, &options);
    CHECK(found->count > 0 && found->evaluated > 40 && last <= found->evaluated);
    CHECK_EQUAL(found->stop, PROGSG_STOP_EVALUATIONS);
    progsg_shortlist_free(found);

    options.progress = cancel;
    options.user = NULL;
    found = rerank(0, &options);
    CHECK(found->count > 0 || found->nearest_point);
    CHECK_EQUAL(found->stop, PROGSG_STOP_CANCELLED);
    progsg_shortlist_free(found);
}

static void check_refused(progsg_estimator *second, int candidates, int keep, const char *why) {
    progsg_explore_options options = {0};
    options.keep = keep;
    CHECK(!progsg_explore_reranked(in.estimator, second, candidates, &options, &error));
    CHECK_EQUAL(error.status, PROGSG_BAD_INPUT);
    CHECK_CONTAINS(error.message, why);
}

static void mistakes_are_refused(void) {
    progsg_model *model = shifted_model(OUT_CYCLES, 0);
    handles other = open_scaling(model);
    check_refused(other.estimator, 0, 0, "two estimators of one space");
    check_refused(NULL, 0, 0, "two estimators of one space");
    check_refused(ranker, 1001, 0, "candidates must be from 1 to 1000");
    check_refused(ranker, -1, 0, "candidates must be from 1 to 1000");
    check_refused(ranker, 0, 1001, "keep must be");
    close_handles(&other);
    progsg_model_free(model);
}

static void both_levels_learn(void) {
    static const char runs[] = "{\"A-1.B-8.P-off\": {\"perf\": 1500, \"res_util\": "
                               "{\"total-LUT\": 9000, \"total-FF\": 9000, \"total-DSP\": 88, "
                               "\"total-BRAM\": 60}}}";
    progsg_text text = {runs, sizeof runs - 1, NULL};
    CHECK(progsg_learn(in.estimator, text, NULL, NULL));
    check_refused(ranker, 0, 0, "give both the measurements");
    CHECK(progsg_learn(ranker, text, NULL, NULL));
    progsg_shortlist *found = rerank(0, NULL);
    CHECK(found->count > 0 && found->measured_point && !holds(found, found->measured_point));
    CHECK_EQUAL(found->measured.cycles, 1500);
    progsg_shortlist_free(found);
}

int main(void) {
    progsg_model *fast = shifted_model(OUT_LUT, 0), *wary = shifted_model(OUT_LUT, 0.3f);
    in = open_scaling(fast);
    ranker = progsg_estimator_create(wary, in.space, NULL, NULL);
    RUN(the_ranker_scores_the_pickers_candidates);
    RUN(the_ranker_has_the_last_word_on_what_fits);
    RUN(limits_are_the_pickers_and_are_reported);
    RUN(mistakes_are_refused);
    RUN(both_levels_learn);
    progsg_estimator_free(ranker);
    close_handles(&in);
    progsg_model_free(wary);
    progsg_model_free(fast);
    return finish();
}
