/* Sources that the parser refuses: unsupported, mistaken, past a limit or damaged. */
#include "trees.h"

static void test_refusals(void) {
    static const char *const cases[][3] = {
        {"void f(int, float, int *); void g() { f(0, 0, 0); }", "g();",
         "1:39: this call of 'f' is recursion"},
        {"", "p = (int *)malloc(4);", "2:44: dynamic allocation"},
        {"", "p = new int[4];", "dynamic allocation"},
        {"void g() {}", "void (*h)() = g;", "pointer to a function"},
        {"void g() {} void h(int a) {}", "h(g);", "pointer to a function"},
        {"struct s { int a; }; s operator+(s a, s b) { return a; }", "s v; v - v;",
         "this operator on a struct"},
        {"int g(int);", "g(n);", "'g' is called but not defined"},
        {"", "n = rand();", "'rand' is called but not defined"},
        {"", "std::vector<int> v;", "'std::vector' cannot be modelled"},
        {"", "for (int v : p) {}", "anything but an array"},
        {"", "ap_uint<8> v = \"12z\";", "the number in this string"},
        {"", "hls::vector<int, 4> v; n = v < v;", "operation on a vector"},
        {"", "[[hls::unroll(4)]] for (;;) {}", "write it as '#pragma HLS'"},
        {"", "L: __attribute__((xcl_pipeline_loop(1))) while (n) {}", "write it as '#pragma HLS'"},
        {"", "int a[4] __attribute__((xcl_array_partition(complete, 1)));", "as an attribute"},
        {"typedef int b __attribute__((mode(QI)));", "b v;", "this attribute's type"},
        {"", "int *v __attribute__((vector_size(16)));", "this vector"},
        {"", "auto [a, b] = std::make_pair(1, 2);", "a structured binding"},
        {"", "int a[4] = {[0 ... 3] = 1};", "a range of elements"},
        {"", "n = _Generic(x, float: 1);", "_Generic cannot"},
        {"", "switch (n) { while (n) { case 1:; } }", "not directly in a switch"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        CHECK_CONTAINS(body("k.cpp", cases[i][0], cases[i][1]), cases[i][2]);
        CHECK(last.error.status == PROGSG_UNSUPPORTED && last.error.line &&
              strcmp(last.error.file, "k.cpp") == 0);
    }
    CHECK_CONTAINS(body("k.c", "#include <complex.h>", "float complex *z;"), "a complex type");
    CHECK_TEXT(in_c("float complex;"), "{complex:f32}");
}

static void test_errors(void) {
    static const char *const cases[][2] = {{"n = 1\n  n = 2;", "3:3: expected ';' before 'n'"},
                                           {"m = 1;", "2:33: 'm' is not declared"},
                                           {"n = (1;", "expected ')'"},
                                           {"if (n) {", "this '{' is never closed"},
                                           {"} n = 1;", "closes nothing"},
                                           {"n = \"a;\n", "quotation mark"},
                                           {"n = n \xE2\x80\x93 1;", "not an ASCII character"},
                                           {"n[1] = 0;", "cannot be indexed"},
                                           {"p[x] = 0;", "an integer is needed"},
                                           {"x %= 2;", "cannot be an operand"},
                                           {"n = p;", "a pointer is given"},
                                           {"const int k = 1; k = 2;", "assigns to a constant"},
                                           {"int a, a;", "declared twice"},
                                           {"enum e { A }; enum e { B };", "defined twice"},
                                           {"break;", "not inside a loop"},
                                           {"goto z;", "no label 'z'"},
                                           {"int a[-1];", "negative"},
                                           {"int a[];", "size of 'a'"},
                                           {"n = 09;", "not a valid constant"},
                                           {"n.v = 1;", "no field 'v'"},
                                           {"x = sqrt();", "takes 1 arguments, not 0"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        CHECK_CONTAINS(in_c(cases[i][0]), cases[i][1]);
        CHECK_EQUAL(last.error.status, PROGSG_BAD_SOURCE);
    }
    CHECK_TEXT(c("int x = 3\nvoid f() {}"), "2:1: expected ';' before 'void'");
    CHECK_TEXT(c("struct s { int a; }\nvoid f() {}"), "2:1: expected ';' before 'void'");
    const char *headers = "#include \"a.h\"\n#include <stdio.h>\n#include <b.h>";
    CHECK_TEXT(body("k.c", headers, "n = 1;"), "{(n = 1)}");
    CHECK_CONTAINS(body("k.c", headers, "T v;"),
                   "'T' is not declared; a.h, b.h could not be found");
    CHECK_CONTAINS(body("k.c", headers, "n = SCALE(1);"), "-I");
}

/* before, count times open, middle, count times close, after */
static const char *repeated(const char *before, const char *open, const char *middle,
                            const char *close, const char *after, int count) {
    static char source[1 << 16];
    progsg__writer out = progsg__writer_make(source, sizeof source);
    progsg__write(&out, "void f(int n) { %s", before);
    for (int i = 0; i < count; i++) progsg__write(&out, "%s", open);
    progsg__write(&out, "%s", middle);
    for (int i = 0; i < count; i++) progsg__write(&out, "%s", close);
    progsg__write(&out, "%s }", after);
    return c(source);
}

static void test_limits(void) {
    static const char *const shapes[][5] = {{"n = ", "(", "n", ")", ";"},
                                            {"n = ", "- ", "n", "", ";"},
                                            {"n = ", "n + ", "n", "", ";"},
                                            {"", "n = ", "n", "", ";"},
                                            {"n = ", "n ? n : ", "n", "", ";"},
                                            {"n = ", "abs(", "n", ")", ";"},
                                            {"", "{", "", "}", ""},
                                            {"", "if (n); else ", ";", "", ""},
                                            {"", "for (;;)", ";", "", ""},
                                            {"int ", "(", "a", ")", ";"},
                                            {"int a = ", "{", "1", "}", ";"}};
    for (int i = 0; i < PROGSG__COUNT(shapes); i++) {
        const char *const *s = shapes[i];
        CHECK_CONTAINS(repeated(s[0], s[1], s[2], s[3], s[4], 150), "f(n:i32)");
        CHECK_CONTAINS(repeated(s[0], s[1], s[2], s[3], s[4], 2000), "the limit is");
        CHECK_EQUAL(last.error.status, PROGSG_OVER_LIMIT);
    }
    CHECK_CONTAINS(repeated("n = ", "n * n + ", "n", "", ";", 500), "f(n:i32)");
    CHECK_CONTAINS(repeated("int ", "*", "a", "", ";", 100), "this type nests too deeply");
    CHECK_CONTAINS(in_c("int a[1L << 40][1L << 40];"), "larger than the limit");
    CHECK_CONTAINS(body("k.c", "typedef A B; typedef B A;", "A v;"), "rests on itself");
    CHECK_CONTAINS(body("k.cpp", "constexpr int g() { while (1) {} }", "enum { E = g() };"),
                   "constant is needed");
}

static const char rich[] =
    "#include <ap_int.h>\n#define SQ(x) ((x) * (x))\n#define CAT(a, b) a##b\n#if defined(SQ) && 2 "
    "> 1\n"
    "namespace m { constexpr int lg(int n) { return n ? 1 + lg(n >> 1) : 0; } }\n#endif\n"
    "typedef struct s { int a[2], b : 3; union { float r; }; } s; enum e { A = 1, B };\n"
    "const s t[] = {{{1}, .r = 2}, 3}; template <int N> void u() {} using w = ap_uint<m::lg(9)>;\n"
    "int g(int &v, int k = 'a'); int g(int &v, int k) { return v++ + k; } int g(s) { return "
    "sizeof(s); }\n"
    "#pragma ACCEL kernel\nvoid f(int n, float a[n][B], hls::stream<w> &o) { char z[] = \"q\\n\";\n"
    "#pragma ACCEL parallel factor=auto{P} reduction = a\n"
    "L: for (int CAT(i, 0) = 0; i0 < n; ++i0) { _Pragma(\"HLS unroll factor=B/2\") w v = "
    "o.read();\n"
    "switch (v(1, 0)) { case A: goto E; default: a[i0][0] += SQ(sqrtf(t->r)) ? g(n) : "
    "(float)g(t[1]); }\n"
    "std::array<hls::vector<float, 2>, 2> y; std::complex<float> c(1, 2); w h(\"1\", 2);\n"
    "for (auto &x : y) if (int k = ({ h.reverse(); })) x *= (c / c).real() + x[k]; (h, v) = 3;\n"
    "do o << v[1]; while (!n); } E: memset(z, 0, 1); } int main() { int n = 4; f(n, 0, 0); }\n";

static void check_survives(const char *source, size_t size) {
    last = reading_of("k.cpp", "");
    last.source = source;
    last.size = size;
    show(&last);
    CHECK(last.unit ? last.unit->function_count > 0
                    : last.error.status != PROGSG_OK && *last.error.message);
}

static void test_damage(void) {
    static const char *const pieces[] = {"(",      ")",        "{",   "}",   "[",  "]",    "<",
                                         ">",      ",",        ";",   "=",   "*",  "&",    ":",
                                         "#",      "\"",       "\n",  ".",   "0",  " s ",  " auto ",
                                         " void ", " struct ", " f ", " w ", "\\", "\xA0", "::"};
    char source[sizeof rich + 64];
    uint64_t seed = 1;
    CHECK_CONTAINS(cpp(rich), "f(n:i32=4, a:[n][2]f32, o:*stream u4)");
    for (size_t size = 0; size < sizeof rich; size++) check_survives(rich, size);
    for (int i = 0; i < 2500; i++) {
        int at = random_below(&seed, (int)sizeof rich - 8), cut = random_below(&seed, 6);
        snprintf(source, sizeof source, "%.*s%s%s", at, rich,
                 pieces[random_below(&seed, PROGSG__COUNT(pieces))], rich + at + cut);
        check_survives(source, strlen(source));
    }
}

int main(void) {
    RUN(test_refusals);
    RUN(test_errors);
    RUN(test_limits);
    RUN(test_damage);
    return finish();
}
