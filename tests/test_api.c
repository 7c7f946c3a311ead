/* The packed header from end to end: defaults, errors as values, and the breakdown of a design. */
#include "handles.h"

static progsg_model *model;

static const char source[] = "static float peak(const float row[24]) {\n"
                             "    float sum = 0;\n"
                             "    columns: for (int x = 0; x < 24; x++) sum += row[x];\n"
                             "    return sum;\n"
                             "}\n"
                             "void levels(const float image[10][24], float out[10]) {\n"
                             "    for (int y = 0; y < 10; y++) out[y] = peak(image[y]);\n"
                             "}\n";

static void a_kernel_without_parameters_needs_no_point(void) {
    progsg_estimate estimates[40];
    handles in = open_handles(model, source, NULL, NULL);
    if (!CHECK(in.estimator && in.size == 0)) return;
    progsg_predict(in.estimator, NULL, 40, estimates);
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
    RUN(a_kernel_without_parameters_needs_no_point);
    RUN(options_and_errors_may_be_null);
    RUN(parts_follow_the_source_and_add_up);
    progsg_model_free(model);
    return finish();
}
