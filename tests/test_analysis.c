/* The operations, arrays and dependences of small kernels. */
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

static void reads_words_from_narrow_elements(void) {
#define BYTES(body) "void top(char a[8], int b[2], int n) {" body "}"
    CHECK_TEXT(subscripts(BYTES("b[0] = ((short *)a)[2];")), "a[4] a[5] b[0]");
    CHECK_TEXT(subscripts(BYTES("short s = n; memcpy(a + 3, &s, 2);")), "a[3] a[4]");
    CHECK_TEXT(subscripts(BYTES("memcpy(a, b, 8);")), "b[0+1i] a[0+4i] a[1+4i] a[2+4i] a[3+4i]");
    CHECK_TEXT(regions(BYTES("memcpy(b, a, 8);")), "b=2");
    CHECK_CONTAINS(refusal(BYTES("a[0] = ((char *)b)[1];"), PROGSG_UNSUPPORTED), "another size");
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

static void models_algorithms(void) {
    CHECK_TEXT(regions(INTS("int t[8]; std::iota(std::begin(t), std::end(t), n);"
                            "std::reverse(a, a + 64);"
                            "b[0] = std::accumulate(t, t + 8, 0) + *std::max_element(a, a + 20);")),
               "iota at=8 reverse at=32 accumulate at=8 max_element at=19");
    CHECK_TEXT(ops(FLOATS("a[0] = std::inner_product(a, a + 64, b, x);")),
               "phi load load mul add store");
    CHECK_TEXT(ops(FLOATS("std::transform(a, a + 64, b, [x](float v) { return v / x; });")),
               "load div store");
    CHECK_TEXT(regions("void reverse(int *a, int n) { " EACH(own, n) "a[own] = 0; }" INTS(
                   "int end = 6; reverse(a, end);")),
               "reverse own=6");
}

static void leaves_constexpr_tables_to_the_compiler(void) {
    CHECK_TEXT(regions("struct table { int v[64]; constexpr table() : v() { " EACH(
                   k, 64) "v[k] = k; } };"
                          "constexpr table make() { return table(); }" INTS(
                              "constexpr table s; constexpr auto t = make(); " EACH(
                                  i, 32) "a[i] = s.v[i] + t.v[i];")),
               "i=32");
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
    RUN(finds_dependences);
    RUN(finds_reductions);
    RUN(reads_words_from_narrow_elements);
    RUN(models_methods_of_bits_and_vectors);
    RUN(keeps_swapped_buffers_apart);
    RUN(follows_swapped_buffers);
    RUN(wraps_single_bits);
    RUN(models_library_classes);
    RUN(models_algorithms);
    RUN(leaves_constexpr_tables_to_the_compiler);
    return finish();
}
