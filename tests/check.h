/* The test harness. A test program lists its tests with RUN and returns finish(). */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int tests_passed, tests_failed, checks_failed;

static inline int check_at(int ok, const char *what, const char *file, int line) {
    if (!ok) printf("%s:%d: failed: %s\n", file, line, what);
    checks_failed += !ok;
    return ok;
}

static inline int check_near_at(double got, double want, double tolerance, const char *what,
                                const char *file, int line) {
    int ok = check_at(fabs(got - want) <= tolerance, what, file, line);
    if (!ok) printf("    got %.10g, wanted %.10g\n", got, want);
    return ok;
}

static inline int check_text_at(const char *got, const char *want, int whole, const char *what,
                                const char *file, int line) {
    int ok = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);
    if (!ok) printf("    got \"%s\", wanted \"%s\"\n", got ? got : "(null)", want);
    return check_at(ok, what, file, line);
}

#define CHECK(condition) check_at(!!(condition), #condition, __FILE__, __LINE__)
#define CHECK_NEAR(got, want, tolerance) \
    check_near_at((double)(got), (double)(want), tolerance, #got, __FILE__, __LINE__)
#define CHECK_EQUAL(got, want) CHECK_NEAR(got, want, 0)
#define CHECK_TEXT(got, want) check_text_at(got, want, 1, #got, __FILE__, __LINE__)
#define CHECK_CONTAINS(got, part) check_text_at(got, part, 0, #got, __FILE__, __LINE__)

static inline void run_test(void (*test)(void), const char *name) {
    checks_failed = 0;
    test();
    if (checks_failed) printf("FAILED %s\n", name);
    ++*(checks_failed ? &tests_failed : &tests_passed);
}

#define RUN(test) run_test(test, #test)

static inline int finish(void) {
    printf("%d ok, %d not ok\n", tests_passed, tests_failed);
    return tests_failed != 0;
}

/* A seeded number below bound, the same on every platform. */
static inline int random_below(uint64_t *state, int bound) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int)((*state >> 33) % (uint64_t)bound);
}

#endif
