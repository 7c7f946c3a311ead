/* The lexer and the preprocessor: files as saved, macros, conditionals, includes and limits. */
#include "check.h"
#include "syntax_text.h"

static const char *const *files; /* path, text, ..., NULL */

static int read_listed(void *user, const char *path, const char **text, size_t *size) {
    (void)user;
    for (const char *const *at = files; at && *at; at += 2) {
        if (strcmp(at[0], path) != 0) continue;
        *text = at[1];
        *size = strlen(at[1]);
        return 1;
    }
    return 0;
}

static reading lexemes_of(const char *source) {
    reading r = reading_of("src/k.c", source);
    r.wants_lexemes = 1;
    r.options.read = read_listed;
    return r;
}

static const char *lexemes(const char *source) {
    reading r = lexemes_of(source);
    return show(&r);
}

static double real(const char *text, size_t used) {
    double value = -1;
    CHECK_EQUAL(progsg__number_real(text, strlen(text), &value), used);
    return value;
}

static void test_reals(void) {
    CHECK_EQUAL(real("0.1", 3), 0.1);
    CHECK_EQUAL(real("12.5e-3f", 7), 12.5e-3);
    CHECK_EQUAL(real(".5.5", 2), 0.5);
    CHECK_EQUAL(real("3e", 1), 3);
    CHECK_EQUAL(real("0x1.8p3", 7), 12);
    CHECK_EQUAL(real("0xg", 1), 0);
    CHECK_EQUAL(real("0.30000000000000000000000000", 28), 0.3);
    CHECK_EQUAL(real("1e99999999999999", 16), DBL_MAX);
    CHECK_EQUAL(real("1e-99999999999999", 17), 0);
    CHECK_NEAR(real("6.02214076e230", 14) / 6.02214076e230, 1, 1e-15);
    CHECK_EQUAL(real("-1", 0), -1);
    CHECK_EQUAL(real(".", 0), -1);
}

static void test_lexemes(void) {
    CHECK_TEXT(lexemes("a+++b<<=c...d->e::f"), "a ++ + b <<= c ... d -> e :: f");
    CHECK_TEXT(lexemes("1e+5 0x1p-3f .5 1'000 1+2"), "1e+5 0x1p-3f .5 1'000 1 + 2");
    CHECK_TEXT(lexemes("\"a/*\\\"\" '\\'' L\"w\" R\"x(\")\n)x\" b"),
               "\"a/*\\\"\" '\\'' L\"w\" R\"x(\")\n)x\" b");
    CHECK_TEXT(lexemes("a/**/b/* * / */c // d\ne"), "a b c e");
    CHECK_TEXT(lexemes("#if 0\ndon't\n#endif\nx"), "x");
    CHECK_TEXT(lexemes("a\n  /* b"), "2:3: this comment is never closed; add '*/'");
}

static void test_files_as_saved(void) {
    CHECK_TEXT(lexemes("#define A 1\r\nA\r\n__LINE__"), "1 3");
    CHECK_TEXT(lexemes("#define A 1\rA // c\r__LINE__"), "1 3");
    CHECK_TEXT(lexemes("\xEF\xBB\xBF#define A 1\nA"), "1");
    CHECK_TEXT(lexemes("a /* caf\xE9 */ b // \xFF\nc"), "a b c");
    CHECK_TEXT(lexemes("in\\\nt a +\\\r\n= 1\\ \n2 // x\\\ny\n/\\\n* *\\\n/ __LINE__"),
               "int a += 12 8");
    CHECK_TEXT(lexemes("int\xC2\xA0x\xE2\x80\x8B;\xA0y\x1A"), "int x ; y");
    CHECK_TEXT(lexemes("a\n#define B"), "a");
    reading r = lexemes_of("\xFF\xFEi\0n\0t\0");
    r.size = 8;
    CHECK_CONTAINS(show(&r), "UTF-16");
    r.source += 2;
    r.size = 6;
    CHECK_CONTAINS(show(&r), "UTF-16");
    r.source = "int\n a\0b";
    r.size = 8;
    CHECK_CONTAINS(show(&r), "2:3: the file holds a zero byte");
}

static void test_macros(void) {
    CHECK_TEXT(lexemes("#define A A B\n#define B A\nA B"), "A A A B");
    CHECK_TEXT(lexemes("#define F(x) x G\n#define G(x) F(x)\nF(1)(2)(3) F"), "1 2 G ( 3 ) F");
    CHECK_TEXT(lexemes("#define F(x) [x]\nF(F(1)) F((a,b)) F() F\n(\n2)"),
               "[ [ 1 ] ] [ ( a , b ) ] [ ] [ 2 ]");
    CHECK_TEXT(lexemes("#define F (x) x\nF(1)"), "( x ) x ( 1 )");
    CHECK_TEXT(lexemes("#define S(x) #x\n#define T(x) S(x)\n#define N 4\nS( a  +\n\"\\n\" '\"') "
                       "S(N) T(N+ N) S()"),
               "\"a + \\\"\\\\n\\\" '\\\"'\" \"N\" \"4+ 4\" \"\"");
    CHECK_TEXT(
        lexemes(
            "#define P(a,b,c) a##b##c\n#define xy 7\nP(x,y,) P(,,) P(1,,2) P(<,<,=) P(a b,c d,e)"),
        "7 12 <<= a bc de");
    CHECK_TEXT(lexemes("#define V(a,...) a(__VA_ARGS__)\nV(f) V(f,1,(2,3))"),
               "f ( ) f ( 1 , ( 2 , 3 ) )");
    CHECK_TEXT(lexemes("#define V(a,r...) f(a,##r)\nV(1) V(1,2)"), "f ( 1 ) f ( 1 , 2 )");
    CHECK_TEXT(lexemes("#define A 1\n#undef A\nA\n#define A 2\n#define A 3\nA"), "A 3");
    CHECK_TEXT(lexemes("#define F(x) x\nF(\n#if 1\na\n#else\nb\n#endif\n)"), "a");
    CHECK_TEXT(lexemes("__FILE__ __COUNTER__ __COUNTER__ __SYNTHESIS__ __cplusplus"),
               "\"src/k.c\" 0 1 1 __cplusplus");
    CHECK_TEXT(lexemes("#define F(a,b) a\n F(1)"), "2:2: macro 'F' takes 2 arguments, not 1");
    CHECK_CONTAINS(lexemes("#define F() a\nF(1)"), "takes 0 arguments, not 1");
    CHECK_CONTAINS(lexemes("#define F(a) a\nF(1"), "never closed");
    CHECK_CONTAINS(lexemes("#define F(a) a##+\nF(x)"), "pasting 'x' and '+'");
    CHECK_CONTAINS(lexemes("#define F(a) #b"), "'#' must stand before");
    CHECK_CONTAINS(lexemes("#define F(a,a)"), "twice");
}

static int holds(const char *condition) {
    char source[256];
    snprintf(
        source, sizeof source,
        "#include <limits.h>\n#define D defined(D)\n#define TWO 2\n#if %s\ny\n#else\nn\n#endif",
        condition);
    const char *text = lexemes(source);
    return strcmp(text, "y") == 0 ? 1 : strcmp(text, "n") == 0 ? 0 : -1;
}

static void test_conditionals(void) {
    CHECK_EQUAL(holds("1 + TWO * 3 == 7 && 'a' == 97 && 010 == 8 && -7 / 2 == -3"), 1);
    CHECK_EQUAL(holds("defined TWO && !defined(X) && !X && D"), 1);
    CHECK_EQUAL(holds("-1 < 0u"), 0);
    CHECK_EQUAL(holds("-1 < 0xFFFFFFFF && (1 ? -1 : 0u) > 0"), 1);
    CHECK_EQUAL(holds("1 || 1 / 0"), 1);
    CHECK_EQUAL(holds("UINT_MAX == 0xFFFFFFFF && INT_MIN < 0"), 1);
    CHECK_EQUAL(holds("__has_include(<math.h>) && !__has_include(\"none.h\")"), 1);
    CHECK_EQUAL(holds("1 / 0"), -1);
    CHECK_EQUAL(holds("1.5"), -1);
    CHECK_EQUAL(holds("1 2"), -1);
    CHECK_EQUAL(holds(""), -1);
    CHECK_TEXT(
        lexemes(
            "#if 0\n#if 1/0\n#bad\n#else\na\n#endif\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif"),
        "b");
    CHECK_TEXT(
        lexemes("#ifndef A\na\n#endif\n#ifdef A\nb\n#endif\n#\n#line 9\n# 1 \"x\"\n#warning w"),
        "a");
    CHECK_TEXT(lexemes("\n#error no  size"), "2:1: #error no size");
    CHECK_CONTAINS(lexemes("#if 1\na"), "1:2: this conditional is never closed");
    CHECK_CONTAINS(lexemes("#endif"), "#endif has no #if");
    CHECK_CONTAINS(lexemes("#if 1\n#else\n#else\n#endif"), "#else follows #else");
    CHECK_CONTAINS(lexemes("#defin A"), "#defin is not");
}

static void test_includes(void) {
    static const char *const listed[] = {"src/a.h",
                                         "#pragma once\na\n#include \"sub/b.h\"",
                                         "src/sub/b.h",
                                         "b\n#include \"../a.h\"\n#include \"./c.c\"",
                                         "src/sub/c.c",
                                         "c __FILE__",
                                         "inc/d.h",
                                         "d",
                                         "../up/e.h",
                                         "e",
                                         "/abs/f.h",
                                         "f",
                                         "inc/ap_int.h",
                                         "template",
                                         "inc/math.h",
                                         "wrong",
                                         "src/time.h",
                                         "own",
                                         "src/loop.h",
                                         "#include \"loop.h\"",
                                         "src/open.h",
                                         "#if 1",
                                         NULL};
    static const char *const dirs[] = {"none", "inc/", NULL};
    files = listed;
    CHECK_TEXT(lexemes("#include \"a.h\"\n#include \"a.h\""), "a b c \"src/sub/c.c\"");
    CHECK_TEXT(lexemes("#include \"../../up/e.h\"\n#include \"/abs//f.h\"\n#include \"sub\\c.c\""),
               "e f c \"src/sub/c.c\"");
    reading r = lexemes_of("#define H <d.h>\n#include H\n#include \"d.h\"\n#include \"ap_int.h\"\n"
                           "#include <math.h>\n#include \"time.h\"\n#include \"absent.h\"\nz");
    r.options.include_dirs = dirs;
    CHECK_TEXT(show(&r), "d d own z");
    CHECK_CONTAINS(lexemes("#include \"loop.h\""), "includes nest too deeply");
    r = lexemes_of("#include \"open.h\"\n#endif");
    CHECK_CONTAINS(show(&r), "never closed");
    CHECK_TEXT(r.error.file, "src/open.h");
    CHECK_CONTAINS(lexemes("#include a.h"), "expected a header's name");
}

static void test_options(void) {
    const char *defines[] = {"A", "B=2 + 3", "C=", "F(x)=x x", NULL};
    reading r = lexemes_of("A B C F(y) __cplusplus");
    r.options.defines = defines;
    r.options.name = "k.cpp";
    CHECK_TEXT(show(&r), "1 2 + 3 y y 201402L");
    defines[0] = "3=4";
    CHECK_CONTAINS(show(&r), "-D takes NAME or NAME=VALUE, not '3=4'");
    CHECK_EQUAL(r.error.status, PROGSG_BAD_INPUT);
}

static void test_limits(void) {
    static char source[8192];
    progsg__writer out = progsg__writer_make(source, sizeof source);
    progsg__write(&out, "#define M0\n");
    for (int i = 1; i < 60; i++) progsg__write(&out, "#define M%d M%d M%d\n", i, i - 1, i - 1);
    progsg__write(&out, "M59");
    CHECK_CONTAINS(lexemes(source), "61:1: macros expand to too many tokens");
    out = progsg__writer_make(source, sizeof source);
    progsg__write(&out, "#define F(x) x\n");
    for (int i = 0; i < 600; i++) progsg__write(&out, "%s", i < 300 ? "F(" : ")");
    CHECK_CONTAINS(lexemes(source), "macro arguments nest too deeply");
    reading r = lexemes_of("");
    r.size = (size_t)PROGSG__MAX_FILE_BYTES + 1;
    CHECK_CONTAINS(show(&r), "larger than the limit of 16 MiB");
    CHECK_EQUAL(r.error.status, PROGSG_OVER_LIMIT);
}

int main(void) {
    RUN(test_reals);
    RUN(test_lexemes);
    RUN(test_files_as_saved);
    RUN(test_macros);
    RUN(test_conditionals);
    RUN(test_includes);
    RUN(test_options);
    RUN(test_limits);
    return finish();
}
