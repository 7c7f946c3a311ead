/* Which function is the kernel, and the values of its arguments. */
#include "trees.h"

static const char *top(const char *source) {
    const char *text = cpp(source);
    return last.unit ? last.unit->functions[0]->name : text;
}

static void test_top(void) {
    CHECK_TEXT(top("void h() {} void k() { h(); } int main() { k(); h(); }"), "k");
    CHECK_TEXT(top("void a() {}\n#pragma ACCEL kernel\nvoid k() {} void b() { k(); }"), "k");
    CHECK_EQUAL(last.unit->is_marked, 1);
    CHECK_TEXT(top("#pragma ACCEL kernel name=x\nvoid k(); void a() {} void k() {}"), "k");
    CHECK_TEXT(top("void a() {} void k() {} int main() { a();\n#pragma ACCEL kernel\nk(); }"), "k");
    CHECK_TEXT(top("void a() {} void k() {\n#pragma HLS top\na(); } void b() {}"), "k");
    CHECK_TEXT(top("void fill() {} void k() {\n#pragma scop\n} int main() { fill(); k(); }"), "k");
    CHECK_TEXT(top("void init_all() {} void k() {} void show(int n) { puts(\"\"); } void run() { "
                   "malloc(1); k(); }"),
               "k");
    CHECK_TEXT(top("void h() {} void k(int n) { h(); printf(\"\"); }"), "k");
    CHECK_TEXT(top("void a() {} void k(int *p) {\n#pragma HLS interface m_axi port=p\n}"), "k");
    CHECK_EQUAL(last.unit->assumption_count, 0);
    CHECK_TEXT(top("void a() {} void h() {\n#pragma HLS inline\n} void k() { h(); }"
                   "int main() { a(); k(); }"),
               "k");
    CHECK_TEXT(top("int t[2]; void init() { t[0] = 1; } void k() { t[1] = 2; puts(\"\"); }"
                   "long now() { return clock(); } int main() { init(); now(); k(); }"),
               "k");
    CHECK_TEXT(last.unit->assumptions[0].text,
               "the top function is 'k', not 'init' (--top chooses)");
    CHECK_TEXT(top("void end() {} void f() { end(); }"), "f"); /* names in the built-in code */
    CHECK_TEXT(top("void sum() {} void transform() { sum(); }"), "transform");
    CHECK_TEXT(top("void k_ref() {} void k() {}"), "k");
    CHECK_CONTAINS(top("void a() {} void k() {\n#pragma HLS pipeline\n}"), "--top: a, k");
    CHECK_CONTAINS(top("void check_parity() {} void k() {}"), "--top: check_parity, k");
    CHECK_CONTAINS(top("void h() {} void k(int n) { h(); malloc(n); }"), "dynamic allocation");
    CHECK_TEXT(top("int main() { return 0; }"), "main");
    CHECK_TEXT(top("void h() {} void a() { h(); } void b() {} int main() {}"),
               "0:0: more than one function could be the kernel; choose one with --top: a, b");
    CHECK_EQUAL(last.error.status, PROGSG_NEEDS_INPUT);
    CHECK_CONTAINS(top("int x;"), "defines no function");
    CHECK_TEXT(top("int g() { return 1; } struct s { int m() { return g(); } };"
                   "int k() { return s().m() + std::make_pair(1, 2).first; }"),
               "k");
    last = reading_of("k.cpp", "namespace a { void k(int) {} } namespace b { void k() {} }");
    last.options.top = "b::k";
    CHECK_TEXT(show(&last), "k() {}");
    last.options.top = "k";
    CHECK_CONTAINS(show(&last), "defined more than once");
    last.options.top = "z";
    CHECK_CONTAINS(show(&last), "no function 'z' is defined; choose one with --top: k, k");
}

static const char *arguments(const char *statements) {
    static char source[512];
    snprintf(
        source, sizeof source,
        "const int G = 7; void k(int n, int m) {} void init(int &r) {} int main(int argc) { %s }",
        statements);
    return cpp(source);
}

static void test_arguments(void) {
    CHECK_TEXT(arguments("Thing t(new int[3]); int a = 4, b; b = a * 2; k(b, G);"),
               "k(n:i32=8, m:i32=7) {}");
    CHECK_TEXT(arguments("k(1, 2); if (argc) k(1, 3);"), "k(n:i32=1, m:i32) {}");
    CHECK_TEXT(arguments("const size_t a = 3; for (int i = 0; i < a; i++) k(a, i);"),
               "k(n:i32=3, m:i32) {}");
    static const char *const unknown[] = {
        "int a = 4; if (argc) a = 5; k(a, argc);",
        "int a = 4; scanf(\"\", &a); int G = atoi(0); k(a, G);",
        "int a = 4, b = 5; std::cin >> a; init(b); k(a, b);",
        "int a, b = 1; if (argc) a = 5; k(a, b); b *= 2;",
        "int a = 1; int &r = a; r++; float h = 1; k(a, h / 2 * 2);"};
    for (int i = 0; i < PROGSG__COUNT(unknown); i++)
        CHECK_TEXT(arguments(unknown[i]), "k(n:i32, m:i32) {}");
    const char *params[] = {"m=0x10", "n = -3", NULL};
    arguments("k(1, 2);");
    last.options.params = params;
    CHECK_TEXT(show(&last), "k(n:i32=-3, m:i32=16) {}");
    CHECK(last.unit->arguments[0].from_option);
    static const char *const wrong[][2] = {{"z=1", "no such integer parameter; it has n, m"},
                                           {"n", "NAME=VALUE"},
                                           {"n=1.5", "whole number"},
                                           {"n=", "whole number"},
                                           {"n=4294967296", "fits"}};
    for (int i = 0; i < PROGSG__COUNT(wrong); i++) {
        params[0] = wrong[i][0];
        CHECK_CONTAINS(show(&last), wrong[i][1]);
        CHECK_EQUAL(last.error.status, PROGSG_BAD_INPUT);
    }
}

int main(void) {
    RUN(test_top);
    RUN(test_arguments);
    return finish();
}
