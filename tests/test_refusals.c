/* Kernels that cannot be analysed, and the reason that each is given. */
#include "analysis.h"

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
    RUN(explains_what_hardware_cannot_do);
    RUN(names_mistakes_in_declarations);
    RUN(refuses_clearly);
    RUN(keeps_to_its_limits);
    return finish();
}
