/* The trip counts of small kernels, and what they assume. */
#include "analysis.h"

static void counts_trips(void) {
    CHECK_TEXT(regions(INTS("for (int i = 5; i < 5; i++) a[i] = 0;")), "i=0");
    CHECK_TEXT(regions(INTS("for (int i = n; i < n + 8; i++) a[i] = 0;")), "i=8");
    CHECK_TEXT(regions(INTS("for (int i = b[0]; i < b[0] + 6; i += 2) a[i] = 0;")), "i=3");
    CHECK_TEXT(regions(INTS("for (int i = 0; i < n && i < 9; i++) a[i] = 0;")), "i~9");
    CHECK_TEXT(regions(INTS(EACH(i, 64) "if (a[i] == n) return; b[0] = 1;")), "i~64");
    CHECK(analysis.facts->regions[1].has_jump && analysis.facts->regions[1].trips_min == 1);
    CHECK_TEXT(
        regions(INTS("int i = 0; for (; i < 10; i += 4) a[i] = 0; for (; i < 15; i++) a[i] = 1;")),
        "i=3 i=3");
    CHECK_TEXT(regions(INTS("int m = 1; while (m < 20) m *= 2;" EACH(i, m) "a[i] = 0;")),
               "m=5 i=32");
    CHECK_TEXT(regions(FLOATS("for (float t = 0; t < 1; t += 0.25f) a[0] += t;")), "t=4");
    CHECK_TEXT(regions("const int len[3] = {2, 7, 4};" INTS(EACH(i, 3) EACH(j, len[i]) "a[j]++;")),
               "i=3 j~7");
    const progsg__facts *facts = facts_of(INTS(EACH(i, 100000) EACH(j, i) "a[0]++;"));
    CHECK_EQUAL(facts->regions[2].trips, 99999);
    CHECK_NEAR(facts->regions[2].trips_mean, 49999.5, 0.01);
    facts = facts_of(INTS("for (unsigned long long i = 0; i < ~0ull; i++) a[0]++;"));
    CHECK_NEAR(facts->regions[1].trips, 18446744073709551615.0, 4096);
    CHECK_TEXT(regions(INTS("for (unsigned long long i = ~0ull - 5; i < ~0ull; i++) a[0]++;")),
               "i=5");
    facts = facts_of(INTS("for (int i = 60; i > 3; i -= 4) a[i] = 0;"));
    CHECK(facts->regions[1].is_canonical && facts->regions[1].starts_constant);
    CHECK_EQUAL(facts->regions[1].step, -4);
}

static void lists_what_it_assumes(void) {
    static const char *const params[] = {"n=6", NULL};
    analysis.options.params = params;
    CHECK_TEXT(subscripts(INTS(EACH(i, n) EACH(j, n / 2) "a[i * n + j] = 0;")), "a[0+6i+1j]");
    CHECK_TEXT(assumed(), "argument 'n' is 6 (--param)");
    CHECK(analysis.facts->regions[2].trips == 3 && !analysis.facts->regions[2].is_constant);
    CHECK_TEXT(regions(INTS(EACH(i, n) "a[i] = 0;") "int main() { int a[64]; top(a, a, 7); }"),
               "i~7");
    CHECK_TEXT(assumed(), "argument 'n' is 7 (from the call)");
    CHECK_TEXT(regions("#include <assert.h>\n" INTS("assert(n <= 20);" EACH(i, n) "a[i] = 0;")),
               "i~20");
    CHECK_TEXT(assumed(), "loop 'i' runs up to 20 times (assert)");
    CHECK_TEXT(regions(INTS(EACH(i, n) "{\n#pragma HLS loop_tripcount min=2 max=9\na[i] = 0; }")),
               "i~9");
    CHECK_TEXT(assumed(), "loop 'i' runs up to 9 times (loop_tripcount)");
    CHECK_TEXT(regions(INTS(EACH(i, n) "for (int j = i + 1; j < n; j++) a[i] += b[j + 4];")),
               "i~60 j~59");
    CHECK_TEXT(assumed(), "argument 'n' is 60 (the most that fits in 'b')");
    CHECK_TEXT(regions(INTS(EACH(i, n / 3) "a[2 * i] = 0;")), "i~32");
    CHECK_TEXT(
        regions("void top(int a[64], int n, int m) {" EACH(i, n) EACH(j, m) "a[i * 16 + j] = 0; }"),
        "i~4 j~16");
    CHECK_TEXT(regions(INTS(EACH(i, n) EACH(j, n) "a[i * n + j] = b[j * n + i];")), "i~8 j~8");
    CHECK_TEXT(assumed(), "argument 'n' is 8 (the most that fits in 'a')");
    CHECK_TEXT(regions("void top(int a[64], int n, int m) {" EACH(i, n * m) "a[i] = 0; }"), "i~64");
    CHECK_TEXT(assumed(), "the bound of loop 'i' is 64 (the most that fits in 'a')");
    analysis.options.assume_trips = 5;
    CHECK_TEXT(regions(INTS(EACH(i, b[0]) EACH(j, i) "a[j] = 0;")), "i~5 j~4");
    CHECK_TEXT(assumed(), "loop 'i' runs 5 times (--assume-trips)");
}

static void counts_across_the_whole_of_64_bits(void) {
    static const struct {
        const char *header;
        double trips; /* 0: it never ends */
    } loops[] = {{"uint64_t i = UINT64_MAX; i > 0; i--", 18446744073709551615.0},
                 {"uint64_t i = UINT64_MAX; i != 5; i -= 2", 9223372036854775805.0},
                 {"uint64_t i = UINT64_MAX; UINT64_MAX - 999999 <= i; i--", 1000000},
                 {"uint64_t i = UINT64_MAX - 3000000; i < UINT64_MAX; i += 3", 1000000},
                 {"int64_t i = INT64_MIN; i < INT64_MAX; i++", 18446744073709551615.0},
                 {"int64_t i = INT64_MAX; !(i < 0); i -= 4", 2305843009213693952.0},
                 {"int64_t i = INT64_MAX; i < 0; i--", -1},
                 {"uint64_t i = UINT64_MAX; i >= 0; i--", 0},
                 {"uint64_t i = UINT64_MAX; i != 4; i -= 2", 0},
                 {"uint64_t i = UINT64_MAX - 3000001; i < UINT64_MAX; i += 6", 0}};
    for (int i = 0; i < PROGSG__COUNT(loops); i++) {
        snprintf(text, sizeof text, "#include <stdint.h>\nvoid top(int *a) { for (%s) a[0]++; }",
                 loops[i].header);
        const progsg__facts *facts = analyse(text);
        CHECK_EQUAL(!facts                                               ? 0
                    : facts->region_count > 1 && facts->regions[1].trips ? facts->regions[1].trips
                                                                         : -1,
                    loops[i].trips);
    }
}

static void counts_unusual_loops(void) {
    static const char *const loops[][2] = {
        {"for (int i = 0; i < 6; i++) for (int j = i; j != 8; j++) a[j]++;", "i=6 j~8"},
        {"for (int i = 0; i < 6; i++) for (int j = i; j != -1; j--) a[j]++;", "i=6 j~6"},
        {"for (int i = 0; i < 6; i++) for (int j = 0; j != 2 * i; j += 2) a[j]++;", "i=6 j~5"},
        {"for (int i = 1; i < 6; i++) { int j = 0; do a[j]++; while (++j < i); }", "i=5 j~5"},
        {"for (int i = 1; i < 6; i++) { int j = i; do a[j]++; while (--j != 0); }", "i=5 j~5"},
        {"assert(n >= 0 && n <= 20); for (int i = 0; i != n; i += 2) a[i]++;", "i~10"},
        {"assert(n == 7 && n != 3); for (int i = 0; i < n; i++) a[i]++;", "i~7"},
        {"for (int i = -3; i < 3; i++) for (int j = 0; j < abs(i); j++) a[j]++;", "i=6 j~3"},
        {"for (int i = 0; i < 9; i++) for (int j = 0; j < std::max(i, 4); j++) a[j]++;", "i=9 j~8"},
        {"for (int i = 0; i < 60; i += 16) for (int j = 0; j < (!(i + 16 > 60) ? 16 : 60 - i); "
         "j++) a[j]++;",
         "i=4 j~16"},
        {"for (float x = 0; x < 1; x += 0.125f) a[n]++;", "x=8"},
        {"for (int i = 0; i < 9 && a[0] && a[1] && a[2] && a[3] && a[4] && a[5] && a[6] && a[7] && "
         "a[8]; i++) b[i]++;",
         "i~9"},
        {"for (int i = 0; i < 8; i++) { for (int j = 0; j < 8; j++) if (a[j]) goto next; b[i]++; "
         "next:; }",
         "i=8 j~8"}};
    for (int i = 0; i < PROGSG__COUNT(loops); i++) {
        char source[512];
        snprintf(source, sizeof source, INTS("%s"), loops[i][0]);
        CHECK_TEXT(regions(source), loops[i][1]);
    }
}

static void bounds_last_tiles(void) {
    CHECK_TEXT(
        regions(INTS("int n = b[0] > 16 ? 16 : b[0], m = b[1] + 8 > b[2] ? b[2] - b[1] : 8;" EACH(
            i, n) "a[i] = 0;" EACH(j, m) "a[j] = 1;")),
        "i~16 j~8");
    analysis.options.assume_trips = 3;
    CHECK_TEXT(regions(INTS("int n = b[0]; while (n >= 8) n -= 8;" EACH(i, n) "a[i] = 0;")),
               "n~3 i~7");
}

static void reads_counts_from_tcl(void) {
    analysis.options.tcl = "set most 12\nset_directive_loop_tripcount -min=2 -max $most top/L";
    analysis.options.tcl_size = strlen(analysis.options.tcl);
    CHECK_TEXT(regions(INTS("L: " EACH(i, b[0]) "a[i] = 0;")), "L~12");
    CHECK_EQUAL(analysis.facts->regions[1].trips_min, 2);
}

int main(void) {
    RUN(counts_trips);
    RUN(lists_what_it_assumes);
    RUN(counts_across_the_whole_of_64_bits);
    RUN(counts_unusual_loops);
    RUN(bounds_last_tiles);
    RUN(reads_counts_from_tcl);
    return finish();
}
