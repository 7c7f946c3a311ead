/* Trip counts and sizes of spaces near and above 2^64 do not wrap. */
#include "handles.h"

static progsg_model *model;

/* The first loop has these trips, and the kernel takes cycles in step with its iterations. */
static void check_counts(const char *loops, double trips, double iterations) {
    char source[512];
    progsg_part parts[2];
    snprintf(source, sizeof source, "void f(volatile int *p) { %s *p += 1; }", loops);
    handles in = open_handles(model, source, NULL, NULL);
    if (CHECK_TEXT(in.error.message, "") &&
        CHECK(progsg_explain(in.estimator, NULL, parts, 2, NULL) >= 2)) {
        CHECK_NEAR(parts[1].trips / trips, 1, 1e-9);
        CHECK(parts[0].cycles > iterations / 10 && parts[0].cycles < 1e4 * iterations);
    }
    close_handles(&in);
}

static void trip_counts_do_not_wrap(void) {
    double all = ldexp(1, 64);
    check_counts("for (unsigned i = 0; i < 4294967295u; i++)", 4294967295.0, 4294967295.0);
    check_counts("for (long long i = 0; i < 9223372036854775807; i++)", all / 2, all / 2);
    check_counts("for (unsigned long long i = 0; i < 18446744073709551615u; i++)", all, all);
    check_counts("for (unsigned long long i = 18446744073709551615u; i > 0; i--)", all, all);
    check_counts("for (long long i = -9223372036854775807; i < 9223372036854775807; i++)", all,
                 all);
    check_counts("for (long long i = 0; i < 1LL << 32; i++)"
                 "for (long long j = 0; j < 1LL << 32; j++)"
                 "for (long long k = 0; k < 1LL << 32; k++)",
                 ldexp(1, 32), ldexp(1, 96));
}

/* 32 loops with four factors each make 2^64 points, which is 0 in 64 bits. */
static void space_sizes_do_not_wrap(void) {
    static char source[4096], config[4096];
    char *code = source + sprintf(source, "#pragma ACCEL kernel\nvoid f(int a[8]) {\n");
    char *json = config + sprintf(config, "{\"design-space.definition\": {");
    for (int i = 0; i < 32; i++) {
        code += sprintf(code,
                        "#pragma ACCEL PARALLEL FACTOR=auto{P%d}\n"
                        "for (int i = 0; i < 8; i++) a[i]++;\n",
                        i);
        json += sprintf(json, "%s\"P%d\": {\"default\": 1, \"options\": \"[1, 2, 4, 8]\"}",
                        i ? "," : "", i);
    }
    sprintf(code, "}");
    sprintf(json, "}}");
    progsg_space_options choices = {0};
    choices.config = config;
    choices.config_size = strlen(config);
    handles in = open_handles(model, source, NULL, &choices);
    if (!CHECK_TEXT(in.error.message, "")) return;
    CHECK_EQUAL(progsg_space_info(in.space).size, ldexp(1, 64));
    for (int exhaustive = 0; exhaustive < 2; exhaustive++) {
        progsg_explore_options options = {0};
        options.exhaustive = exhaustive;
        options.max_evaluations = 20;
        progsg_shortlist *found = progsg_explore(in.estimator, &options, NULL);
        CHECK(found && found->evaluated == 20 && found->stop == PROGSG_STOP_EVALUATIONS);
        progsg_shortlist_free(found);
    }
    close_handles(&in);
}

int main(void) {
    model = progsg_model_load_file(WEIGHTS, NULL, NULL);
    if (!CHECK(model)) return 1;
    RUN(trip_counts_do_not_wrap);
    RUN(space_sizes_do_not_wrap);
    progsg_model_free(model);
    return finish();
}
