/* The facts of small kernels. */
#include "analysis.h"

static void folds_and_shares(void) {
    CHECK_TEXT(ops(FLOATS("float h = 1.0f / 4; a[0] = x * (h * 4) + sqrtf(h);")), "add store");
    CHECK_TEXT(ops(FLOATS("a[0] = powf(x, 2); a[1] = x / 8; a[2] = x / 3;")),
               "mul store mul store div store");
    CHECK_TEXT(ops(FLOATS("a[0] = sinf(x) + cosf(x) + sinf(x) * expf(1);")),
               "trig trig add mul add store");
    CHECK_TEXT(ops(INTS("a[0] = n * 8 + n % 4 + n * 3;")), "wire wire add mul add store");
    CHECK_TEXT(ops(INTS("a[0] = b[1] * n + n * b[1];")), "load mul add store");
    CHECK_TEXT(ops(INTS("int unused = b[0] * n; int t[4]; t[n] = 1; a[0] = 1;")), "store");
    CHECK_TEXT(ops("const int t[3] = {4, 1, 9};" INTS("a[0] = n * t[1];")), "store");
    CHECK_TEXT(ops(INTS("int on = 0; if (on) a[0] = n * n; else a[1] = 2;")), "store");
}

static void forwards_memory(void) {
    CHECK_TEXT(ops(INTS("a[0] = n; a[0] += 3; b[0] = a[0];")), "add store store");
    CHECK_TEXT(ops(INTS("b[0] = a[1]; a[n] = 0; b[1] = a[1];")), "load store store load store");
    CHECK_TEXT(ops(INTS("b[0] = a[1]; a[2] = 0; b[1] = a[1];")), "load store store store");
    CHECK_TEXT(ops(INTS("a[0] = 1; b[0] = a[n]; a[0] = 2;")), "store load store store");
    const progsg__facts *facts = facts_of(INTS("a[n] = 1; a[2] = 2; b[0] = a[3];"));
    CHECK_EQUAL(facts->ops[facts->accesses[2].op].after, facts->accesses[0].op);
}

static void converts_branches(void) {
    CHECK_TEXT(ops(INTS("if (n > 0) a[0] = 1;")), "compare store?");
    CHECK_TEXT(ops(INTS("if (n > 0) a[0] = 1; else a[0] = 2;")), "compare select store");
    CHECK_TEXT(ops(INTS("int t; if (n > 0) t = 5; else t = 7; a[0] = t;")), "compare select store");
    CHECK_TEXT(ops(INTS("if (n > 0) return; a[0] = 1;")), "compare store?");
    CHECK_TEXT(ops(INTS("if (n > 0) goto end; a[0] = 1; end: a[1] = 1;")), "compare store? store");
    CHECK_TEXT(ops(INTS("switch (n) { case 1: a[0] = 1; break; case 2: a[1] = 1; } a[2] = 1;")),
               "compare compare store? store? store");
    CHECK_TEXT(ops("int f(int v) { if (v < 0) return 3; return v; }" INTS("a[0] = f(n);")),
               "compare select store");
    CHECK_TEXT(regions("void f(int on, int *p) { if (on)" EACH(i, 4) "p[i] = 0; }" INTS(
                   "f(0, a); f(1, b); f(n, a);")),
               "f i=4 f if i=4");
    const progsg__facts *facts =
        facts_of(INTS("if (n) {" EACH(i, 4) "a[i] = 0; } else {" EACH(j, 5) "b[j] = 0; }"));
    CHECK(facts->regions[3].kind == PROGSG__REGION_ARM && facts->regions[3].first_arm == 1);
    CHECK(!facts->accesses[0].is_guarded);
}

static void keeps_scalars(void) {
    CHECK_TEXT(ops("void f(int *p, int &q) { *p += q; }" INTS("int s = n; f(&s, n); a[0] = s;")),
               "add store");
    CHECK_TEXT(ops("struct P { int x, y; }; P f(P p) { p.x *= p.y; return p; }" INTS(
                   "P p = {n, n}; P q = f(p); a[0] = q.x;")),
               "mul store");
    CHECK_TEXT(ops("int top(int n) { static int sum; sum += n; return n * n; }"), "add mul");
    CHECK_TEXT(
        ops("void top(int *out, float x) { union { float f; int i; } u; u.f = x; *out = u.i; }"),
        "wire store");
}

static void each_stream_access_moves_another_word(void) {
    const progsg__facts *facts = facts_of(
        "void top(hls::stream<int> &in, hls::stream<int> &out) { for (int i = 0; i < 8; i++) {"
        "int v = in.read() + in.read(); if (v) out << v; else out << 1; } }");
    const progsg__access *at = facts->accesses;
    if (!CHECK_EQUAL(facts->access_count, 4)) return;
    CHECK(at[0].varies == 1 && at[3].varies == 1 && at[0].flat.irregular == 1);
    CHECK(at[0].flat.unknown != at[1].flat.unknown && at[2].flat.unknown == at[3].flat.unknown);
}

static void packs_structs_into_streams(void) {
    CHECK_TEXT(ops("#include <hls_stream.h>\nstruct P { char x, y; }; void top(hls::stream<P> &in, "
                   "hls::stream<P> &out) { P p = in.read(); p.x *= p.y; out.write(p); }"),
               "load wire wire mul wire wire store");
    CHECK_EQUAL(analysis.facts->arrays[0].bits, 16);
}

static void narrows_integers(void) {
    const progsg__facts *facts =
        facts_of("void top(short a[9], int b[9]) {" EACH(i, 9) "{"
                                                               "b[i] = a[i] * a[0] + i * 3; } }");
    int widths[2] = {0, 0};
    for (int i = 0; i < facts->op_count; i++)
        if (facts->ops[i].code == PROGSG__OP_MUL)
            widths[facts->ops[i].is_index] = facts->ops[i].bits;
    CHECK_EQUAL(widths[0], 32);
    CHECK_EQUAL(widths[1], 5);
}

static void follows_subscripts(void) {
    CHECK_TEXT(subscripts(INTS("int k = 1;" EACH(i, 4) EACH(j, 8) "a[k++] = 0;")), "a[1+8i+1j]");
    CHECK_TEXT(subscripts(INTS("for (int *p = a + 60; p >= a; p -= 4) p[1] = 0;")), "a[61-4i]");
    CHECK_TEXT(subscripts(INTS(EACH(i, 8) "a[b[i] + 2 * i] = 0;")), "b[0+1i] a[0+2i+?]");
    CHECK_TEXT(subscripts(INTS(EACH(i, 8) EACH(j, 8) "a[i << 3 | j] = 0;")), "a[0+8i+1j]");
    CHECK_TEXT(subscripts(INTS("for (unsigned i = 0; i < 8; i++) if (i) a[i - 1] = 0;")),
               "a[-1+1i]");
    CHECK_TEXT(subscripts(INTS("unsigned char i = 16; while (i--) a[i] = 0;")), "a[15-1i]");
    CHECK_TEXT(subscripts(INTS("for (size_t i = 9; i-- > 0;) a[i] = 0;")), "a[8-1i]");
    CHECK_TEXT(subscripts(INTS("unsigned char k = 250;" EACH(i, 9) "a[k++] = 0;")), "a[0+?]");
    CHECK_TEXT(subscripts(GRID(EACH(i, 16) "m[i][15 - i] = 0;")), "m[0+1i][15-1i]");
    CHECK_TEXT(
        subscripts(GRID("float *p = (float *)m;" EACH(i, 15) EACH(j, 8) "p[i * 16 + j + 17] = 0;")),
        "m[1+1i][1+1j]");
    CHECK_TEXT(subscripts(GRID("float(*p)[8] = (float(*)[8])v;" EACH(i, 4) "p[i][3] = 0;")),
               "v[3+8i]");
    CHECK_TEXT(subscripts("void f(float *row) { row[2] = 0; }" GRID(EACH(i, 4) "f(m[i + 1]);")),
               "m[1+1i][2]");
    CHECK_TEXT(ops(INTS("int *p = n ? a : b; p[1] = 0;")),
               "compare select compare store? compare store?");
}

static void finds_arrays(void) {
    CHECK_TEXT(
        arrays("void top(int *p, int *unused, int *one) {" EACH(i, 10) "*one += p[2 * i]; }"),
        "port p[19], port one[1]");
    CHECK_TEXT(arrays("void top(int *p) {" EACH(i, 8) "for (int j = i; j < 8; j++) p[j] = i; }"),
               "port p[8]");
    CHECK_TEXT(
        arrays("void top(int *p) {\n#pragma HLS interface m_axi port=p depth=50\np[0] = 1; }"),
        "port p[50]");
    CHECK_TEXT(arrays("struct S { int n; char key[32]; }; void top(S *s, S t[4]) {"
                      "s->key[s->n] = t[1].key[2]; }"),
               "port t.key[4][32], port s.key[32], port s.n[1]");
    CHECK_TEXT(arrays("int kept[4];" INTS("int t[3] = {1, 2, 3}, u[8] = {0}; u[n] = t[n];"
                                          "kept[n] = u[1];")),
               "table t[3], local u[8], static kept[4]");
    CHECK_TEXT(arrays("#include <hls_stream.h>\nvoid top(hls::stream<int> &in, int *out) {"
                      "*out = in.read() + in.read(); }"),
               "stream in[1], port out[1]");
    CHECK_EQUAL(analysis.facts->arrays[0].access_count, 2);
    CHECK_TEXT(arrays("void top(int *p) { for (int s = 8; s; s /= 2) for (int k = 0; k < 16; k += "
                      "2 * s)" EACH(j, s) "p[k + j + s] = 0; }"),
               "port p[16]");
    CHECK_TEXT(arrays("void top(int *p, int at[6]) {" EACH(i, 6) "p[at[i]] = 0; }"),
               "port p[6], port at[6]");
    CHECK_CONTAINS(assumed(), "'p' has an extent of 6");
}

static void copies_become_loops(void) {
    CHECK_TEXT(regions(INTS("int t[40] = {1}; t[n]++; memcpy(a, t, sizeof t); memset(b, 0, 80);")),
               "t=40 a=40 b=20");
    CHECK(analysis.facts->regions[2].is_copy && !analysis.facts->regions[2].loop);
    CHECK_TEXT(ops(INTS("int t[2] = {n}; a[0] = t[n];")), "store store load store");
    CHECK_TEXT(subscripts(GRID(EACH(i, 4) "memcpy(m[i], v + 32 * i, 64);")),
               "v[0+32i+1j] m[0+1i][0+1j]");
}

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

static void finds_dependences(void) {
    CHECK_TEXT(flows(INTS(EACH(i, 60) "a[i + 3] = a[i];")), "i:a 3");
    CHECK_TEXT(flows(INTS(EACH(i, 30) "a[2 * i] = a[2 * i + 1] + a[2 * i + 2];")), "");
    CHECK_TEXT(flows(INTS(EACH(i, 32) "a[i + 32] = a[i];")), "");
    CHECK_TEXT(flows(INTS(EACH(i, 64) "a[b[i]]++;")), "i:a 1+");
    CHECK_TEXT(flows(INTS(EACH(i, 8) "a[n + i]++;")), "");
    CHECK_TEXT(flows(GRID(EACH(i, 16) EACH(j, 16) "v[i * 16 + j] *= 2;")), "");
    CHECK_TEXT(flows(GRID(EACH(i, 15) EACH(j, 16) "v[(i + 1) * 16 + j] = v[i * 16 + j];")),
               "i:v 1");
    CHECK_TEXT(flows(GRID(EACH(i, 16) "for (int j = i; j < 16; j++) m[j][i] = m[i][j];")), "");
    CHECK_TEXT(flows(GRID(EACH(i, 16) EACH(j, 16) "m[j][i] = m[i][j];")), "i:m 1+");
    CHECK_TEXT(flows(GRID(EACH(t, 2) EACH(i, 16) EACH(j, 8) "v[i * 16 + t * 8 + j] += 1;")), "");
    CHECK_TEXT(flows(GRID(EACH(i, 16) "{" EACH(j, 16) "v[j] = m[i][j];" EACH(
                   k, 15) "m[i][k] = v[k + 1]; }")),
               "i:v 1+ covered");
    CHECK_TEXT(
        flows(GRID(EACH(i, 16) "{" EACH(j, 15) "v[j] = m[i][j];" EACH(k, 16) "m[i][k] = v[k]; }")),
        "i:v 1+");
    CHECK_TEXT(
        flows(GRID(EACH(i, 16) "{ float t[4];" EACH(j, 4) "t[j] = v[j]; m[i][0] = t[i & 3]; }")),
        "");
}

static void finds_reductions(void) {
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) EACH(j, 8) "if (a[j] > 0) x -= a[i]; b[0] = x;")),
               "i:x 1 reduces, j:x 1 reduces");
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) "if (a[i] > x) x = a[i]; b[0] = x;")), "i:x 1 reduces");
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) "if (a[i] > b[0]) b[0] = a[i];")), "i:b 1 reduces");
    CHECK_TEXT(flows(INTS(EACH(i, 8) "n ^= a[i]; b[0] = n;")), "i:n 1 reduces");
    CHECK_TEXT(flows(GRID(EACH(i, 16) EACH(j, 16) "v[i] *= m[i][j];")), "j:v 1 reduces");
    CHECK_TEXT(flows(GRID(EACH(i, 16) EACH(j, 16) "v[j] += m[i][j];")), "i:v 1 reduces");
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) "b[i] = x += a[i];")), "i:x 1");
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) "x = x * 2 + a[i]; b[0] = x;")), "i:x 1");
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) "x = a[i] - x; b[0] = x;")), "i:x 1");
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) "if (x < 9) x += a[i]; b[0] = x;")), "i:x 1");
    CHECK_TEXT(flows(FLOATS(EACH(i, 8) "x = a[i]; b[0] = x;")), "");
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

static void reads_words_from_narrow_elements(void) {
#define BYTES(body) "void top(char a[8], int b[2], int n) {" body "}"
    CHECK_TEXT(subscripts(BYTES("b[0] = ((short *)a)[2];")), "a[4] a[5] b[0]");
    CHECK_TEXT(subscripts(BYTES("short s = n; memcpy(a + 3, &s, 2);")), "a[3] a[4]");
    CHECK_TEXT(subscripts(BYTES("memcpy(a, b, 8);")), "b[0+1i] a[0+4i] a[1+4i] a[2+4i] a[3+4i]");
    CHECK_TEXT(regions(BYTES("memcpy(b, a, 8);")), "b=2");
    CHECK_CONTAINS(refusal(BYTES("a[0] = ((char *)b)[1];"), PROGSG_UNSUPPORTED), "another size");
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

static void models_methods_of_bits_and_vectors(void) {
    static const char *const cases[][2] = {
        {"*out = v.reduce_add();", "wire wire add wire add wire add store"},
        {"v = n; *out = v[0];", "wire wire wire wire wire store"},
        {"*out = x.concat(x);", "wire logic store"},
        {"*out = x.test(n) + x.get_bit(0);", "shift wire add store"},
        {"x.set(1), x.clear(2), x.set(3, n); *out = x;", "wire wire compare wire store"},
        {"*out = x.and_reduce() + x.nand_reduce();", "logic compare add store"},
        {"*out = x.range((n << 3) + 3, n << 3);", "wire shift store"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        char source[512];
        snprintf(source, sizeof source,
                 "void top(int *out, hls::vector<int, 4> v, ap_uint<8> x, int n) { %s }",
                 cases[i][0]);
        CHECK_TEXT(ops(source), cases[i][1]);
    }
}

static void explains_what_hardware_cannot_do(void) {
    static const char *const cases[][2] = {
        {"static int t[4], *p = t; *p++ = n;", "keeps its target between runs"},
        {"a[0] = a < b;", "not in the same array"},
        {"a[0] = (long)b;", "an address is used as a number"},
        {"int *p = 0; *p = 1;", "does not point to"},
        {"int x = 0, *p = &x; p[n] = 1;", "is one value"},
        {"int t[2][2], *p = n ? a : t[0]; *p = 1;", "different numbers of dimensions"},
        {"struct s { int v; } x, y, *p = n ? &x : &y; p->v = 1;", "several structs"},
        {"struct s { int v, w; }; ((s *)a)->v = 1;", "a struct of another type"},
        {"hls::stream<int> x, y; (n ? x : y).write(1);", "several streams"},
        {"int x; memcpy(&x, a, 8);", "assign it instead"},
        {"int t[9][1][1][1][1][1], *p = a; for (int i = 0; i < 9; i++) *p = 1, p = ****(t[i]);",
         "dimensions"},
        {"hls::vector<int, 4> v; a[0] = v < v;", "apply it to each lane"},
        {"hls::vector<int, 4> v = {1, 2, 3, 4};", "assign each lane"},
        {"std::complex<std::complex<int> > c;", "use a plain array"},
        {"std::array<int, 0> c;", "use a plain array"},
        {"std::array<int, 2> c; c.swap(c);", "the method 'swap'"},
        {"std::complex<int> c; c.arg();", "the method 'arg'"},
        {"hls::stream<int> s; s.write(1, 2);", "the method 'write'"},
        {"ap_uint<8> x(\"1g\", 16);", "write it as a literal"},
        {"a[0] = std::numeric_limits<int>::epsilon();", "write its value"},
        {"throw 1;", "use plain C statements"},
        {"for (int x : {1, 2}) a[x] = 0;", "write it with a counter"},
        {"std::swap(a[n++], b[0]);", "a side effect"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        char source[512];
        snprintf(source, sizeof source, INTS("%s"), cases[i][0]);
        CHECK_CONTAINS(refusal(source, PROGSG_UNSUPPORTED), cases[i][1]);
    }
}

static void names_mistakes_in_declarations(void) {
    static const char *const cases[][2] = {
        {"struct s { void v; } x;", "no constant size"},
        {"struct s { int v[n]; } x;", "no constant size"},
        {"struct s { float v : 2; } x;", "a bit-field is an integer"},
        {"struct s { int v : 33; } x;", "no wider than its type"},
        {"struct s { int v : -1; } x;", "a bit-field is an integer"},
        {"struct s { int *; } x;", "a field's name"},
        {"struct s {}; struct s {};", "defined twice"},
        {"struct s : int {};", "several bases"},
        {"enum e : float { A };", "must be an integer"},
        {"struct;", "a name or '{'"},
        {"double _Complex z;", "a struct of two numbers"},
        {"auto t[2] = {1, 2};", "an element type"},
        {"typedef auto t;", "a type in place of 'auto'"},
        {"typedef int f(int);", "a pointer to a function"},
        {"auto x;", "an initialiser"},
        {"int &r;", "an initialiser"},
        {"int t[];", "is not known"},
        {"int t[-1];", "is negative"},
        {"int;; int *;", "a name"},
        {"a[0] = sizeof(int x);", "with no name after it"},
        {"a[0] = sizeof(void);", "no known size"},
        {"float &r = n;", "of its own type"},
        {"int *p = &(n + 1);", "not a computed value"},
        {"ap_int<0> x;", "this width must be"},
        {"ap_int<99999> x;", "this width must be"},
        {"hls::stream<void> s;", "have no size"},
        {"hls::vector<int, 300> v;", "too many lanes"},
        {"a[0] = ap_int<4>::other;", "write its value"},
        {"a[0] = int;", "not a type"},
        {"a[0] = int(1, 2, 3);", "a constructor"},
        {"a[0] = n[n];", "cannot be indexed"},
        {"a[0] = a[1.5];", "an integer is needed"},
        {"a[0] = a * 2;", "cannot be an operand"},
        {"a[0] = 1.5 % 2;", "cannot be an operand"},
        {"a[0] = sqrt(1, 2);", "takes 1 arguments"},
        {"memset(n, 0, 4);", "an array or a pointer"},
        {"char t[2] = \"abc\";", "longer than its array"},
        {"int t[2] = {[2] = 1};", "names no element"},
        {"while () n++;", "a condition"},
        {"if (int &r = n) n++;", "declare it before"},
        {"case 1: n++;", "not directly in a switch"},
        {"switch (n) { default: continue; }", "not inside a loop"},
        {"goto end; end: end:;", "defined twice"},
        {"for (; ({ n; });) n--;", "make it a function"},
        {"for (int x : a) n += x;", "write it with a counter"},
        {"for (; std::complex<int>(n, 1).real();) n--;", "in a loop's header"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        char source[512];
        snprintf(source, sizeof source, INTS("%s"), cases[i][0]);
        analyse(source);
        CHECK_CONTAINS(analysis.error.message, cases[i][1]);
    }
}

static void keeps_swapped_buffers_apart(void) {
#define SWEEP "for (int i = 1; i < 63; i++) to[i] = from[i - 1];"
#define STEPS(body) FLOATS("float *from = a, *to = b; for (int t = 0; t < 4; t++) {" body "}")
    CHECK_TEXT(flows(STEPS(SWEEP "std::swap(from, to);")), "t:to 1, t:from 1, t:a 1+, t:b 1+");
    CHECK_TEXT(flows(STEPS("from = t & 1 ? b : a; to = t & 1 ? a : b;" SWEEP)), "t:a 1+, t:b 1+");
    CHECK_CONTAINS(flows(STEPS(SWEEP "from = to;")), "i:b 1");
    CHECK_CONTAINS(flows(STEPS("from = t & 1 ? b : a; to = t & 2 ? a : b;" SWEEP)), "i:a 1");
}

static void follows_swapped_buffers(void) {
    CHECK_TEXT(arrays("void top(int *a, int *b) { int *from = a, *to = b;" EACH(t, 4) "{" EACH(
                   i, 8) "to[i] = from[i + 1]; std::swap(from, to); } }"),
               "port a[9], port b[9]");
}

static void wraps_single_bits(void) {
    CHECK_TEXT(regions(INTS("int n = 6; ap_uint<1> low = n, flag = 1; flag++;" EACH(
                   i, 4 + low + flag) "a[i] = 0;")),
               "i=4");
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

static void models_library_classes(void) {
    CHECK_TEXT(ops("void top(std::complex<float> *a) { a[0] = a[1] * a[2]; }"),
               "load load load load mul mul add mul mul add store store");
    CHECK_TEXT(ops("void top(hls::vector<float, 2> *a) { a[0] = a[1] * 3; }"),
               "load wire mul wire wire mul wire store");
    CHECK_TEXT(arrays("void top(hls::vector<float, 16> a[4], std::array<int, 8> &b) { a[0][1] = "
                      "b.back(); }"),
               "port a[4], port b.items[8]");
    CHECK_TEXT(regions("void top(std::array<int, 40> &a, int b[64]) { a.fill(1); for (int v : a) "
                       "b[0] += v; std::copy(b + 2, b + 32, a.begin()); }"),
               "a.items=40 v=40 a.items=30");
}

static void refuses_clearly(void) {
    CHECK_CONTAINS(refusal(INTS("L: " EACH(i, b[0]) "a[i] = 0;"), PROGSG_NEEDS_INPUT),
                   "loop 'L' has a trip count that only a run can tell; give --assume-trips N");
    CHECK_CONTAINS(
        refusal("void top(int *a, int n) {" EACH(i, n) "a[i] = 0; }", PROGSG_NEEDS_INPUT),
        "give --param n=VALUE");
    CHECK_CONTAINS(refusal("void top(int *a, unsigned char *n) {" EACH(i, *n) "a[i] = 0; }",
                           PROGSG_NEEDS_INPUT),
                   "--assume-trips");
    CHECK_CONTAINS(
        refusal(INTS("for (unsigned char i = 0; i < 256; i++) a[0]++;"), PROGSG_NEEDS_INPUT),
        "loop 'i'");
    CHECK_CONTAINS(refusal(INTS("again: if (a[0]--) goto again;"), PROGSG_UNSUPPORTED),
                   "backwards");
    CHECK_CONTAINS(refusal(INTS("struct { int *p; } s = {a};" EACH(i, 4) "{ *s.p = 0; s.p = b; }"),
                           PROGSG_UNSUPPORTED),
                   "moves to another array");
    CHECK_CONTAINS(refusal("void top(int *a, int n, int m) {" EACH(i, n) EACH(j, m) "a[i] += j; }",
                           PROGSG_NEEDS_INPUT),
                   "give --param n=VALUE --param m=VALUE");
    CHECK_CONTAINS(refusal("void top(int **p) { p[0][0] = 1; }", PROGSG_UNSUPPORTED),
                   "holds pointers");
    CHECK_CONTAINS(refusal(INTS("((char *)a)[1] = 0;"), PROGSG_UNSUPPORTED), "another size");
    CHECK_CONTAINS(refusal(INTS("int *p; *p = 0;"), PROGSG_UNSUPPORTED), "does not point");
}

static void keeps_to_its_limits(void) {
    CHECK_CONTAINS(refusal("void top(int a[2][2][2][2][2][2][2]) { }", PROGSG_OVER_LIMIT),
                   "6 dimensions");
#define FOUR(x) x x x x
    CHECK_EQUAL(facts_of(INTS(FOUR(FOUR(EACH(i, 2))) "a[i]++;"))->region_count, 17);
    CHECK_CONTAINS(refusal(INTS(FOUR(FOUR(EACH(i, 2))) EACH(i, 2) "a[i]++;"), PROGSG_OVER_LIMIT),
                   "16 loops inside one another");
    for (int has_loop = 0; has_loop < 2; has_loop++) {
        progsg__writer out = progsg__writer_make(text, sizeof text);
        progsg__write(&out, "void f0(int *p) { %s p[0]++; }", has_loop ? EACH(i, 2) : "");
        for (int i = 1; i <= 40; i++)
            progsg__write(&out, "void f%d(int *p) { f%d(p); f%d(p); }", i, i - 1, i - 1);
        progsg__write(&out, INTS("f40(a);"));
        CHECK_CONTAINS(refusal(text, PROGSG_OVER_LIMIT), has_loop ? "4096 loops" : "operations");
    }
}

int main(void) {
    RUN(folds_and_shares);
    RUN(forwards_memory);
    RUN(converts_branches);
    RUN(keeps_scalars);
    RUN(each_stream_access_moves_another_word);
    RUN(packs_structs_into_streams);
    RUN(narrows_integers);
    RUN(follows_subscripts);
    RUN(finds_arrays);
    RUN(copies_become_loops);
    RUN(counts_trips);
    RUN(lists_what_it_assumes);
    RUN(finds_dependences);
    RUN(finds_reductions);
    RUN(counts_across_the_whole_of_64_bits);
    RUN(reads_words_from_narrow_elements);
    RUN(counts_unusual_loops);
    RUN(models_methods_of_bits_and_vectors);
    RUN(explains_what_hardware_cannot_do);
    RUN(names_mistakes_in_declarations);
    RUN(keeps_swapped_buffers_apart);
    RUN(follows_swapped_buffers);
    RUN(wraps_single_bits);
    RUN(bounds_last_tiles);
    RUN(reads_counts_from_tcl);
    RUN(models_library_classes);
    RUN(refuses_clearly);
    RUN(keeps_to_its_limits);
    return finish();
}
