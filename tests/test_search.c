/* The search, against every point of small spaces. Nothing here depends on the weights' values. */
#include "handles.h"

static progsg_model *model;

static const char merlin_source[] =
    "#pragma ACCEL kernel\n"
    "void spread(double grid[48][64], double gain[64]) {\n"
    "#pragma ACCEL PIPELINE auto{P}\n"
    "#pragma ACCEL TILE FACTOR=auto{T}\n"
    "#pragma ACCEL PARALLEL FACTOR=auto{A}\n"
    "    for (int y = 0; y < 48; y++) {\n"
    "#pragma ACCEL PARALLEL FACTOR=auto{B}\n"
    "        for (int x = 0; x < 64; x++) grid[y][x] *= gain[x];\n"
    "    }\n"
    "#pragma ACCEL PARALLEL FACTOR=auto{C}\n"
    "    for (int x = 0; x < 64; x++) gain[x] = gain[x] * 0.9 + 1;\n"
    "}\n";

#define PARAMETER(id, plain, list) "\"" id "\": {\"default\": " plain ", \"options\": \"" list "\"}"
static const char merlin_config[] = "{\"design-space.definition\": {"              //
    PARAMETER("P", "\"off\"", "[x for x in ['off','','flatten']]") ","             //
    PARAMETER("T", "1", "[x for x in [1,2,4,8]]") ","                              //
    PARAMETER("A", "1", "[x for x in [1,2,3,4,6,8,12,16] if x*T<=48]") ","         //
    PARAMETER("B", "1", "[x for x in [1,2,4,8,16,32,64] if x==1 or P!='flatten']") //
    "," PARAMETER("C", "1", "[x for x in [1,2,4,8,16,32,64]]") "}}";

/* 28 pairs of T and A, 15 of P and B, and 7 values of C. */
enum { MERLIN_POINTS = 28 * 15 * 7 };

static const char vitis_source[] = "void weigh(int cell[12][16], int weight[16]) {\n"
                                   "    for (int y = 0; y < 12; y++)\n"
                                   "        for (int x = 0; x < 16; x++) cell[y][x] *= weight[x];\n"
                                   "}\n";

static handles open_space(int is_merlin) {
    progsg_space_options choices = {0};
    choices.generate = !is_merlin;
    choices.config = is_merlin ? merlin_config : NULL;
    choices.config_size = is_merlin ? strlen(merlin_config) : 0;
    handles made = open_handles(model, is_merlin ? merlin_source : vitis_source, NULL, &choices);
    if (!CHECK_TEXT(made.error.message, "")) exit(1);
    return made;
}

static int value_of(const handles *in, const int32_t *point, const char *id) {
    for (int p = 0; p < in->size; p++) {
        progsg_choice choice = progsg_point_choice(in->space, point, p);
        if (strcmp(choice.id, id) != 0) continue;
        return strcmp(choice.value, "flatten") == 0 ? -1 : (int)strtol(choice.value, NULL, 10);
    }
    return 0;
}

static double size_of(const handles *in, const progsg_estimate *estimate) {
    progsg_area all = progsg_space_info(in->space).capacity, used = estimate->area;
    return used.lut / all.lut + used.ff / all.ff + used.dsp / all.dsp + used.bram / all.bram;
}

/* What the header says that ranking minimises. */
static double rank_of(const handles *in, const progsg_estimate *estimate) {
    return estimate->cycles * pow(1.01, log2(size_of(in, estimate))) / pow(estimate->p_valid, 0.25);
}

/* Searches, and checks what holds for every shortlist. */
static progsg_shortlist *explore(const handles *in, const progsg_explore_options *options) {
    progsg_error error;
    progsg_shortlist *found = progsg_explore(in->estimator, options, &error);
    if (!CHECK_TEXT(error.message, "") || !found) exit(1);
    CHECK(!found->count == (found->nearest_point != NULL));
    for (int i = 0; i < found->count; i++) {
        const int32_t *point = found->points + i * in->size;
        progsg_estimate fresh;
        progsg_predict(in->estimator, point, 1, &fresh);
        CHECK(same_estimate(&fresh, &found->estimates[i]));
        CHECK(fresh.p_valid >= 0.5 && round(fresh.area.lut) <= found->budget.lut &&
              round(fresh.area.dsp) <= found->budget.dsp);
        CHECK(value_of(in, point, "A") * value_of(in, point, "T") <= 48);
        CHECK(value_of(in, point, "P") >= 0 || value_of(in, point, "B") == 1);
        for (int j = 0; j < i; j++) CHECK(!same_estimate(&fresh, &found->estimates[j]));
        if (i && !options->goal_cycles) CHECK(fresh.cycles >= found->estimates[i - 1].cycles);
    }
    return found;
}

static void exhaustive_finds_the_best_of_all_points(void) {
    static const char *const pipelines[] = {"off", "NA", "flatten"};
    static const int factors[] = {1, 2, 3, 4, 6, 8, 12, 16};
    handles in = open_space(1);
    progsg_explore_options options = {0};
    options.exhaustive = 1;
    progsg_shortlist *found = explore(&in, &options);
    CHECK(found->stop == PROGSG_STOP_COMPLETE && found->count == 10);
    CHECK_EQUAL(found->evaluated, MERLIN_POINTS);
    CHECK_EQUAL(found->budget.dsp, 5472);

    double least = 1e300;
    for (int n = 0; n < 3 * 4 * 8 * 7 * 7; n++) {
        int p = n % 3, t = 1 << n / 3 % 4, a = factors[n / 12 % 8], b = 1 << n / 96 % 7;
        char key[80];
        int32_t point[MOST_PARAMETERS];
        progsg_estimate estimate;
        if (a * t > 48 || (p == 2 && b > 1)) continue;
        snprintf(key, sizeof key, "A-%d.B-%d.C-%d.P-%s.T-%d", a, b, 1 << n / 672, pipelines[p], t);
        CHECK(progsg_point_parse(in.space, key, point, NULL));
        progsg_predict(in.estimator, point, 1, &estimate);
        progsg_area used = estimate.area, budget = found->budget;
        if (estimate.p_valid >= 0.5 && used.lut <= budget.lut && used.ff <= budget.ff &&
            used.dsp <= budget.dsp && used.bram <= budget.bram)
            least = fmin(least, rank_of(&in, &estimate));
    }
    CHECK_NEAR(rank_of(&in, found->estimates) / least, 1, 0.02); /* a simpler spelling may win */
    progsg_shortlist_free(found);
    close_handles(&in);
}

/* With no budget to speak of, and with one that rules out the best design. */
static void greedy_matches_exhaustive(void) {
    for (int is_merlin = 0; is_merlin < 2; is_merlin++) {
        handles in = open_space(is_merlin);
        progsg_explore_options options = {0};
        options.lock = is_merlin ? NULL : "__PART__A0_D1-off";
        for (int tight = 0; tight < 2; tight++) {
            options.exhaustive = 1;
            options.max_evaluations = 0;
            progsg_shortlist *best = explore(&in, &options);
            options.exhaustive = 0;
            options.max_evaluations = best->evaluated / 3;
            for (options.seed = 0; options.seed < 2; options.seed++) {
                progsg_shortlist *found = explore(&in, &options);
                CHECK(found->evaluated <= options.max_evaluations);
                if (CHECK(found->count && best->count))
                    CHECK_NEAR(rank_of(&in, found->estimates) / rank_of(&in, best->estimates), 1,
                               0.01);
                progsg_shortlist_free(found);
            }
            options.budget.dsp = best->estimates[0].area.dsp * 0.6;
            progsg_shortlist_free(best);
        }
        close_handles(&in);
    }
}

static void goal_gives_the_smallest_design_that_meets_it(void) {
    handles in = open_space(0);
    progsg_explore_options options = {0};
    options.max_evaluations = 1500;
    progsg_shortlist *fastest = explore(&in, &options);
    options.goal_cycles = 8 * fastest->estimates[0].cycles;
    progsg_shortlist *found = explore(&in, &options);
    CHECK(found->count > 1);
    for (int i = 0; i < found->count; i++)
        CHECK(round(found->estimates[i].cycles) <= options.goal_cycles);
    CHECK(size_of(&in, found->estimates) < size_of(&in, fastest->estimates));
    progsg_shortlist_free(fastest);
    progsg_shortlist_free(found);
    close_handles(&in);
}

static void pareto_trades_cycles_for_area(void) {
    handles in = open_space(0);
    progsg_explore_options options = {0};
    options.pareto = 1;
    options.keep = 4;
    options.max_evaluations = 1500;
    progsg_shortlist *found = explore(&in, &options);
    CHECK_EQUAL(found->count, 4);
    for (int i = 1; i < found->count; i++)
        CHECK(size_of(&in, &found->estimates[i]) < size_of(&in, &found->estimates[i - 1]));
    progsg_shortlist_free(found);
    close_handles(&in);
}

static void threads_change_nothing(void) {
    for (int kind = 0; kind < 4; kind++) {
        handles in = open_space(kind % 2);
        progsg_explore_options options = {0};
        progsg_shortlist *found[2];
        options.exhaustive = kind == 3;
        options.pareto = kind == 2;
        options.max_evaluations = 2100;
        for (int i = 0; i < 2; i++) {
            progsg_estimator_options threads = {1 + 2 * i};
            progsg_estimator_free(in.estimator);
            in.estimator = progsg_estimator_create(model, in.space, &threads, NULL);
            found[i] = explore(&in, &options);
        }
        size_t bytes = (size_t)(found[0]->count * in.size) * sizeof(int32_t);
        CHECK_EQUAL(found[0]->evaluated, found[1]->evaluated);
        CHECK(found[0]->count == found[1]->count &&
              !memcmp(found[0]->points, found[1]->points, bytes));
        progsg_shortlist_free(found[0]);
        progsg_shortlist_free(found[1]);
        close_handles(&in);
    }
}

static void locks_hold_or_fail(void) {
    handles in = open_space(1);
    progsg_explore_options options = {0};
    progsg_error error;
    options.lock = "B-4.T-1";
    for (options.max_evaluations = 50; options.max_evaluations < 1000;
         options.max_evaluations *= 10) {
        progsg_shortlist *found = explore(&in, &options);
        CHECK(found->count > 0);
        for (int i = 0; i < found->count; i++)
            CHECK_EQUAL(value_of(&in, found->points + i * in.size, "B"), 4);
        if (options.max_evaluations == 500) CHECK_EQUAL(found->evaluated, 2 * 8 * 7);
        progsg_shortlist_free(found);
    }
    static const char *const wrong[] = {"B-4.P-flatten", "B-5", "Q-1"};
    for (int i = 0; i < 3; i++) {
        options.lock = wrong[i];
        CHECK(!progsg_explore(in.estimator, &options, &error) && error.status == PROGSG_BAD_INPUT);
    }
    close_handles(&in);
}

static int cancel_at_300(void *user, const progsg_progress *progress) {
    int64_t *last = (int64_t *)user;
    CHECK(progress->evaluated >= *last && *last < 300);
    *last = progress->evaluated;
    return progress->evaluated >= 300;
}

static void stops_are_reported(void) {
    handles in = open_space(0);
    for (int exhaustive = 0; exhaustive < 2; exhaustive++) {
        progsg_explore_options limited = {0}, timed = {0}, cancelled = {0};
        int64_t last = 0;
        limited.exhaustive = timed.exhaustive = cancelled.exhaustive = exhaustive;
        limited.max_evaluations = 1;
        timed.max_seconds = 1e-9;
        cancelled.progress = cancel_at_300;
        cancelled.user = &last;
        progsg_shortlist *found[] = {explore(&in, &limited), explore(&in, &timed),
                                     explore(&in, &cancelled)};
        CHECK(found[0]->stop == PROGSG_STOP_EVALUATIONS && found[0]->evaluated == 1);
        CHECK(found[1]->stop == PROGSG_STOP_TIME && found[1]->evaluated > 0);
        CHECK(found[2]->stop == PROGSG_STOP_CANCELLED && found[2]->count > 0);
        for (int i = 0; i < 3; i++) progsg_shortlist_free(found[i]);
    }
    close_handles(&in);
}

static void nearest_is_named_when_nothing_fits(void) {
    handles in = open_space(0);
    progsg_explore_options options = {0};
    progsg_estimate plain;
    int32_t point[MOST_PARAMETERS];
    options.budget.lut = -1;
    options.max_evaluations = 300;
    progsg_shortlist *found = explore(&in, &options);
    progsg_point_default(in.space, point);
    progsg_predict(in.estimator, point, 1, &plain);
    CHECK(found->count == 0 && found->budget.lut == 0);
    CHECK(found->nearest.area.lut <= 1.01 * plain.area.lut);
    progsg_shortlist_free(found);
    close_handles(&in);
}

/* Under a pipelined outer loop, the inner loop is unrolled whatever its own pragma says. */
static void spellings_of_one_circuit_are_listed_once(void) {
    static const char config[] =
        "{\"design-space.definition\": {" PARAMETER("U", "1", "[1,2,4]") "}}";
    progsg_space_options choices = {0};
    choices.config = config;
    choices.config_size = strlen(config);
    handles in = open_handles(model,
                              "void f(int a[8][4]) {\n"
                              "    for (int i = 0; i < 8; i++) {\n"
                              "#pragma HLS pipeline\n"
                              "        for (int j = 0; j < 4; j++) {\n"
                              "#pragma HLS unroll factor=auto{U}\n"
                              "            a[i][j] += j;\n"
                              "        }\n"
                              "    }\n"
                              "}\n",
                              NULL, &choices);
    progsg_explore_options options = {0};
    if (!CHECK(in.estimator)) return;
    progsg_shortlist *found = explore(&in, &options);
    CHECK(found->evaluated == 3 && found->count == 1);
    progsg_shortlist_free(found);
    close_handles(&in);
}

int main(void) {
    model = progsg_model_load_file(WEIGHTS, NULL, NULL);
    if (!CHECK(model)) return 1;
    RUN(exhaustive_finds_the_best_of_all_points);
    RUN(greedy_matches_exhaustive);
    RUN(goal_gives_the_smallest_design_that_meets_it);
    RUN(pareto_trades_cycles_for_area);
    RUN(threads_change_nothing);
    RUN(locks_hold_or_fail);
    RUN(stops_are_reported);
    RUN(nearest_is_named_when_nothing_fits);
    RUN(spellings_of_one_circuit_are_listed_once);
    progsg_model_free(model);
    return finish();
}
