/* The parser: types, constants, statements, C++, pragmas, the top function, errors and limits. */
#include "check.h"
#include "syntax_text.h"

static reading last;

static const char *tree(const char *name, const char *source) {
    last = reading_of(name, source);
    return show(&last);
}

static const char *c(const char *source) {
    return tree("k.c", source);
}

static const char *cpp(const char *source) {
    return tree("k.cpp", source);
}

/* Only the body of f, or the error. */
static const char *body(const char *name, const char *before, const char *statements) {
    static char source[4096];
    snprintf(source, sizeof source, "%s\nvoid f(int n, float x, int *p) {%s}", before, statements);
    last = reading_of(name, source);
    last.options.top = "f";
    const char *text = show(&last);
    return last.unit ? strstr(text, ") ") + 2 : text;
}

static const char *in_c(const char *statements) {
    return body("k.c", "", statements);
}

static const char *in_cpp(const char *statements) {
    return body("k.cpp", "", statements);
}

static double constant(const char *before, const char *expression) {
    char statement[256];
    snprintf(statement, sizeof statement, "double v = %s;", expression);
    const char *text = body("k.cpp", before, statement);
    const progsg__stmt *first = last.unit ? last.unit->functions[0]->body->body : NULL;
    if (first && first->variable->init->kind == PROGSG__EXPR_FLOAT)
        return first->variable->init->real;
    printf("    not constant: %s\n", text);
    return -12345;
}

#define CHECK_CONSTANT(expression) CHECK_EQUAL(constant("", #expression), expression)

static void test_constants(void) {
    CHECK_EQUAL(constant("", "7 / -2 + 7 % -2 * 10"), 7);
    CHECK_CONSTANT(0u - 1);
    CHECK_CONSTANT(0xFFFFFFFF + 2);
    CHECK_CONSTANT(4294967295 + 2);
    CHECK_CONSTANT((unsigned char)300 + (signed char)200 + '\n' + '\x41' + '\101');
    CHECK_CONSTANT((1 << 4 | 3) ^ (~5 & 017));
    CHECK_CONSTANT((int)2.9 + 1 / 2.0 + 0.1f);
    CHECK_CONSTANT(3 > 2 ? 1 : 2.5);
    CHECK_CONSTANT(sizeof(short[3][5]) + sizeof "ab" + sizeof 1.0f);
    CHECK_CONSTANT(ceil(log2(1000.0)) + pow(2, 5) + abs(-3));
    CHECK_EQUAL(constant("", "(-1 < 0u) + (-1L < 0u) * 2 + (bool)2 * 4 + (bool)0.5 * 8"), 14);
    CHECK_EQUAL(constant("#include <stdint.h>", "UINT8_MAX + INT32_C(1) + std::min(3, 4) + 0b11"),
                262);
    CHECK_EQUAL(
        constant("", "std::numeric_limits<short>::max() + std::numeric_limits<int8_t>::min()"),
        32639);
    CHECK_EQUAL(constant("constexpr struct { int n[2]; } T[] = {{1, 2}, {3, 4}};",
                         "sizeof(char[T[1].n[0]])"),
                3);
    CHECK_EQUAL(constant("", "M_PI_2"), 3.141592653589793 / 2);
    CHECK_EQUAL(
        constant("enum { A, B = 5, C }; enum class E : char { C = 9, D };", "A + C + (int)E::D"),
        16);
    CHECK_EQUAL(
        constant(
            "struct s { char a; double b; int c : 3, d : 30; union { short e; char g[5]; }; };",
            "sizeof(s)"),
        32);
    CHECK_EQUAL(
        constant("constexpr int lg(int n) { return n < 2 ? 0 : 1 + lg(n / 2); }", "lg(1024)"), 10);
    CHECK_EQUAL(constant("constexpr int s(int n) { int t = 0; for (int i = 0;; i++) { if (i > n) "
                         "break; t += i; } return t; }",
                         "s(10)"),
                55);
    CHECK_EQUAL(constant("namespace a { const int N = 1; namespace b { const int M = N + 1; } } "
                         "const int N = 10;",
                         "N + a::b::M"),
                12);
    CHECK_EQUAL(constant("extern const int N; const int K = 2, N = K * 3;", "N"), 6);
    CHECK_TEXT(in_c("n = 1 / 0; n = 1 << 70; n = (int)1e19;"),
               "{(n = (1 / 0)); (n = (1 << 70)); (n = <i32>10000000000000000000.00)}");
}

static void test_conversions(void) {
    CHECK_TEXT(in_c("char c; c += n * x; c++; --c;"),
               "{c:i8; (c += (<f32>n * x)); (c ++ 1); (c -= 1)}");
    CHECK_TEXT(in_c("x = x * 0.5 + sqrt(x) + sqrtf(n);"),
               "{(x = <f32>(((<f64>x * 0.50) + SQRT(<f64>x)) + <f64>SQRT(<f32>n)))}");
    CHECK_TEXT(in_cpp("x = sqrt(x) + std::abs(x) + hls::exp(x);"),
               "{(x = ((SQRT(x) + ABS(x)) + EXP(x)))}");
    CHECK_TEXT(in_c("n = n && !x ? 1[p] : *p++;"),
               "{(n = ((n != 0) && !(x != 0.00f)) ? (*(p + 1) : *(p ++ 1)))}");
    CHECK_TEXT(in_c("int a[4][2]; p = &a[1][0]; n = p - a[0];"),
               "{a:[4][2]i32; (p = (<*i32>*(<*[2]i32>a + 1) + 0)); (n = <i32>(p - "
               "<*i32>*(<*[2]i32>a + 0)))}");
    CHECK_TEXT(
        in_c("int a[4]; memcpy((void *)a, (const char *)p, sizeof a); assert(n < 9 && \"why\");"),
        "{a:[4]i32; MEMCPY(<*i32>a, p, 16); ASSERT((n < 9))}");
}

static void test_declarations(void) {
    CHECK_TEXT(c("typedef float row[4]; void f(row *a, int (*b)[3], int *c[2], unsigned long long "
                 "d, long double e) {}"),
               "f(a:*[4]f32, b:*[3]i32, c:[2]*i32, d:u64, e:f64) {}");
    CHECK_TEXT(c("void f(int n, double a[restrict static n][n + 1]) { n = sizeof *a; }"),
               "f(n:i32, a:[n][(n + 1)]f64) {(n = <i32>(<u64>(n + 1) * 8))}");
    CHECK_TEXT(c("f(a, n, m) float a[]; short n; { register i = n; }"),
               "f(a:[]f32, n:i16, m:i32) {i:i32 = <i32>n}");
    CHECK_TEXT(c("static inline __attribute__((noinline)) void f(int *__restrict__ a "
                 "__attribute__((unused))) {}"),
               "f(a:*i32) {}");
    CHECK_TEXT(c("typedef int bool; int class; void f(int new, bool this) { int using = new * this "
                 "+ class; }"),
               "f(new:i32, this:i32) {using:i32 = ((new * this) + class)}");
    CHECK_TEXT(body("k.c", "typedef int T;",
                    "T T = 1; T *= 2; { typedef float n; n y; } int g(int); extern int e; e = 1;"),
               "{T:i32 = 1; (T *= 2); y:f32; static e:i32; (e = 1)}");
    CHECK_TEXT(
        body("k.c",
             "typedef struct node node; struct node { node *next; struct in { int v; } in; };",
             "node a, b; struct in i = a.next->in; a = b;"),
        "{a:struct; b:struct; i:struct = *a.next.in; (a = b)}");
}

static void test_initialisers(void) {
    const char *types = "struct s { int a[2]; float b; }; union u { int i; float r; };";
    CHECK_TEXT(in_c("int t[8] = {0}, u[] = {1, 2,}, v = {3}; static char s[] = \"a\" \"b\";"),
               "{t:[8]i32 = {0}; u:[2]i32 = {1, 2}; v:i32 = 3; static s:[3]i8 = {97, 98, 0}}");
    CHECK_TEXT(in_c("int m[][2] = {1, 2, {3}, 4};"), "{m:[3][2]i32 = {{1, 2}, {3}, {4}}}");
    CHECK_TEXT(in_c("int m[] = {[2] = 5, 6, [0] = 1};"), "{m:[4]i32 = {1, 0, 5, 6}}");
    CHECK_TEXT(
        body("k.c", types, "struct s v = {.b = 1, .a[1] = 2, .a[0] = 3}, w[] = {v, 1, 2, 3};"),
        "{v:struct = {{3, 2}, 1.00f}; w:[2]struct = {v, {{1, 2}, 3.00f}}}");
    CHECK_TEXT(body("k.c", types, "union u v = {.r = 1}; v = (union u){2};"),
               "{v:struct = {0, 1.00f}; (temporary):struct = {2}; (v = (temporary))}");
    CHECK_CONTAINS(in_c("int t[1] = {1, 2};"), "more values than");
    CHECK_CONTAINS(in_c("int t[1] = {[1] = 2};"), "names no element");
    CHECK_CONTAINS(in_c("int t[2] = {[0][0] = 2};"), "names no element");
}

static void test_statements(void) {
    CHECK_TEXT(
        in_c("a: b: while (n--) { do p++; while (*p); if (n) continue; else break; } return;"),
        "{while b:((n -- 1) != 0){do (*p != 0){(p ++ 1)}; if (n != 0){continue}{break}}; return }");
    CHECK_TEXT(in_c("switch (n) { case 1: { n = 2; case 1 + 1: break; } default: ; }"),
               "{switch n{case 1; (n = 2); case 2; break; case }}");
    CHECK_TEXT(in_c("unused: goto end; n = 1; end:"), "{goto end:; (n = 1); end:}");
    CHECK_TEXT(in_c("do { n = 1; } while (0); (void)n; for (;;);"), "{(n = 1); for {}}");
    CHECK_TEXT(in_cpp("printf(\"%d\", absent(n)); std::cout << n << std::endl; fprintf(stderr, "
                      "\"\"); n = 1;"),
               "{(n = 1)}");
    CHECK_EQUAL(last.unit->variable_count, 3);
}

static void test_same_tree(void) {
    static const char *const variants[] = {
        "void f(int a[8]) { for (int i = 0; i < 8; i++) a[i] = g(i); } int g(int i) { return i; }",
        "#define N 8\r\nint g(int i) {{ return (i); }}\r\nvoid f(int a[N]) { for (int i = 0; i < "
        "N; i++) { a[i] = g(i); } }",
        "\xEF\xBB\xBF"
        "const int N = 2 * 4; int g(int); void f(int a[N]) { const int n = N; /* \xE9 */\n"
        "for (int i(0); i < n; i++) {{ a[i] = g(i);; }} } int g(const int &i) { return i; } int "
        "main() { std::vector<int> v; f(v); }",
        "extern \"C\" { constexpr auto N = 8; using T = int; enum { M = N }; T g(T i) { return i; "
        "}\n"
        "void f(T a[M]) { for (auto i = 0; i < int(N); i++) a[i] = static_cast<T>(g(i)); } }"};
    for (int i = 0; i < PROGSG__COUNT(variants); i++) {
        CHECK_TEXT(
            cpp(variants[i]),
            "f(a:[8]i32) {for {i:i32 = 0}(i < 8)(i ++ 1){(*(a + i) = g(i))}} g(i:i32) {return i}");
        CHECK(last.unit && last.unit->variable_count == 3 && last.unit->loop_count == 1);
    }
}

static void test_cplusplus(void) {
    CHECK_TEXT(body("k.cpp", "void g(int &r, int k = 2); void g(int &r, int k) { r += k; }",
                    "int &m = *p; g(m); g(n, 3);"),
               "{m:*i32 = p; g(m, 2); g(&n, 3)} g(r:*i32, k:i32) {(*r += k)}");
    CHECK_TEXT(body("k.cpp",
                    "int g(int) { return 1; } int g(double) { return 2; } int g(std::string) {}",
                    "g(x); g('a');"),
               "{g(<f64>x); g(97)} g(:f64) {return 2} g(:i32) {return 1}");
    CHECK_TEXT(body("k.cpp", "namespace a { auto g(int v) { return v * .5f; } } using namespace a;",
                    "auto y = (float(n) + g(n));"),
               "{y:f32 = (<f32>n + g(n))} g(v:i32) {return (<f32>v * 0.50f)}");
    CHECK_TEXT(in_cpp("std::swap(n, *p); if (not n and true) n = std::max<int>(n, 1);"),
               "{(temporary):i32; ((((temporary) = n) , (n = *p)) , (*p = (temporary))); if !(n != "
               "0){(n = MAX(n, 1))}}");
    CHECK_TEXT(
        body(
            "k.cpp",
            "template <class T, int N = (3 > 2)> struct V : B<T> { V() : a{1} {} T operator()(int) "
            "const; };\n"
            "template <> void h<V<V<int>>>() {} bool operator<(A a, A b) { return 1; } A::~A() {}\n"
            "static_assert(1, \"\"); std::map<int, int> m{{1, 2}}; auto l = [](int a) { return a; "
            "};\n"
            "TEST(a, b) { EXPECT(1); } DECLARE(x) class C final { public: int n; }; const int K = "
            "3;",
            "n = K;"),
        "{(n = 3)}");
}

static void test_vendor(void) {
    CHECK_TEXT(in_cpp("ap_uint<4> a; ap_int<(8 > 2) * 8> b; auto s = a + b; auto m = a * a; n = "
                      "a.to_int() + b.length();"),
               "{a:u4; b:i8; s:i9 = (<i9>a + <i9>b); m:u8 = (<u8>a * <u8>a); (n = (<i32>a + 8))}");
    CHECK_TEXT(in_cpp("ap_fixed<16, 4, AP_RND, AP_SAT> a = 0.5; auto b = a * a; auto c = a + "
                      "ap_ufixed<8, 8>(n);"),
               "{a:x16 = <x16>0.50; b:x32 = (<x32>a * <x32>a); c:x22 = (<x22>a + <x22><x8>n)}");
    CHECK_TEXT(
        in_cpp(
            "ap_uint<64> w; auto a = w.range(8 * n + 7, n * 8); w(3, 0) = w[n]; auto b = (a, a);"),
        "{w:u64; a:u8 = w(((8 * n) + 7) : (n * 8)); (w(3 : 0) = <u4>w(n : n)); b:u16 = ((<u16>a << "
        "8) | <u16>a)}");
    CHECK_TEXT(cpp("void f(hls::stream<ap_uint<8>> &in) { hls::stream<int, 4> s(\"s\"); int v; s "
                   "<< in.read(); s >> v;"
                   " if (!s.full()) s.write(v); }"),
               "f(in:*stream u8) {s:stream i32; v:i32; WRITE(s, <i32>READ(*in)); (v = READ(s)); if "
               "!TEST(s){WRITE(s, v)}}");
    CHECK_TEXT(
        in_cpp(
            "hls::stream<ap_axiu<32, 0, 0, 0> > s; ap_axiu<32, 0, 0, 0> t = s.read(); t.last = 1;"),
        "{s:stream struct; t:struct = READ(s); (t.last = 1)}");
    CHECK_TEXT(in_cpp("hls::stream<int> s[2] = {\"a\", \"b\"};"), "{s:[2]stream i32}");
    CHECK_TEXT(body("k.c", "#include <ap_cint.h>", "uint12 a; int3 b;"), "{a:u12; b:i3}");
}

static void test_library(void) {
    CHECK_EQUAL(constant("", "__builtin_popcount(0xF0F1) + __builtin_popcountll(-1) * 100"), 6409);
    CHECK_EQUAL(constant("", "__builtin_clz(1000) + __builtin_ctz(96) * 100"), 522);
    CHECK_EQUAL(constant("", "__builtin_parity(7) + __builtin_ffs(8) * 10 + __builtin_ffs(0)"), 41);
    CHECK_EQUAL(constant("", "__builtin_bswap32(0x01020304)"), 0x04030201);
    CHECK_EQUAL(constant("", "ap_uint<12>(5).countLeadingZeros()"), 9);
    CHECK_EQUAL(constant("", "ap_uint<8>(0x81).lrotate(2)"), 6);
    CHECK_EQUAL(constant("const ap_uint<16> M(\"bF\", 16), B = \"0b101\";", "M + B"), 196);
    CHECK_EQUAL(constant("", "ap_int<9>(\"-12\")"), -12);
    CHECK_EQUAL(constant("", "ap_uint<64>(\"0xFEDCBA9876543210\") >> 48"), 0xFEDC);
    CHECK_EQUAL(constant("typedef ap_fixed<16, 4> T;", "T::iwidth + ap_uint<9>::width"), 13);
    CHECK_EQUAL(constant("", "toupper('q') + tolower('1') + isalpha('Z') + isdigit('a')"), 131);
    CHECK_EQUAL(constant("", "std::clamp(300, 0, 255) + std::max({1, 7, 3})"), 262);
    CHECK_TEXT(in_cpp("ap_fixed<8, 4> a = \"1.5\"; a.V = 1;"), "{a:x8 = <x8>1.50; (a(7 : 0) = 1)}");
    CHECK_TEXT(in_cpp("ap_uint<4> a, b; (a, b) = n;"),
               "{a:u4; b:u4; (temporary):u8 = <u8>n; ((a = <u4>((temporary) >> 4)) , (b = "
               "<u4>(temporary)))}");
    CHECK_TEXT(in_c("if (n) exit(1); else abort();"), "{if (n != 0){}{}}");
    CHECK_TEXT(in_cpp("hls::axis<float, 0, 0, 0> t; x = t.data;"), "{t:struct; (x = t.data)}");
}

static void test_declaring_statements(void) {
    CHECK_TEXT(in_cpp("int a[2]; for (auto &v : a) v = n;"),
               "{a:[2]i32; for {v:i32 = 0}(v < 2)(v ++ 1){v:*i32 = (<*i32>a + v); (*v = n)}}");
    CHECK_TEXT(in_cpp("if (int k = n) x = k; while (const auto k = *p) p += k;"),
               "{k:i32; if ((k = n) != 0){(x = <f32>k)}; k:i32; while ((k = *p) != 0){(p += k)}}");
    CHECK_TEXT(in_cpp("if (int k = n; k > 1) n = 0;"), "{k:i32 = n; if (k > 1){(n = 0)}}");
    CHECK_CONTAINS(in_cpp("if (int k = n) {} n = k;"), "'k' is not declared");
    CHECK_TEXT(in_c("n = ({ int k = n; k * k; });"), "{k:i32 = n; (n = (k * k))}");
    CHECK_TEXT(body("k.c", "struct a { struct b *to; int v; }; struct b { struct a from; };",
                    "n = sizeof(struct a) + sizeof(struct b);"),
               "{(n = 32)}");
}

static void test_pragma_form(void) {
    CHECK_TEXT(
        body("k.c",
             "#define N 8\n#define II 2\n#define KIND cyclic\nstruct { int v[2]; } s; int g[4];",
             "\n#pragma hls ARRAY_PARTITION Variable = g KIND Factor = N / 2 dim=(1 * 2)\n"
             "#pragma HLS pipeline II=II \\\n rewind // off\n"
             "#pragma HLS interface port=return, bundle=\"a b\" depth=\"N\" variable=s.v\n"
             "#pragma HLS unroll AUTO{A} factor=auto{ B }\n"
             "#pragma omp parallel\n/*\n#pragma HLS inline\n*/\n"),
        "#array_partition variable=g cyclic factor=4 dim=2# #pipeline ii=2 rewind# "
        "#interface port='return' bundle='a b' depth=8 variable=s.v# #unroll =?A factor=?B# {}");
    CHECK_EQUAL(last.unit->flow, PROGSG__FLOW_VITIS);
    CHECK_EQUAL(last.unit->variable_count, 5);
    CHECK_TEXT(body("k.c", "#define DO(x) _Pragma(#x)\n#define U 4",
                    "while (n) { DO(HLS unroll factor=U) }"),
               "{#unroll factor=4# while (n != 0){}}");
    CHECK_EQUAL(last.unit->functions[0]->body->body->pragmas->end, 0);
    CHECK_CONTAINS(in_c("\n#pragma HLS unroll factor=\n"), "expected a value after 'factor='");
    CHECK_CONTAINS(in_c("\n#pragma HLS unroll factor=auto{A\n"), "3:27: a placeholder needs");
    CHECK_CONTAINS(in_c("\n#pragma ACCEL\n"), "expected a directive");
    CHECK_TEXT(in_c("\n#pragma HSL pipeline\n#pragma omp loop\n#pragma unroll 4\n"), "{}");
    if (CHECK_EQUAL(last.unit->assumption_count, 2))
        CHECK_CONTAINS(last.unit->assumptions[0].text, "'#pragma HSL pipeline' has no effect");
}

static void test_pragma_binding(void) {
    CHECK_TEXT(in_c("\n#pragma ACCEL pipeline\nn = 0; L:\n#pragma ACCEL tile factor=8 "
                    "parallel_factor=2\nfor (;;)\n"
                    "#pragma ACCEL parallel reduction = x\nfor (;;) {\n#pragma ACCEL cache "
                    "variable=p\n#pragma ACCEL parallel\n}"
                    "for (;;);"),
               "#parallel# {(n = 0); #pipeline# #tile factor=8 parallel_factor=2# for L:{#parallel "
               "reduction=x# "
               "#cache variable=p# for {}}; for {}}");
    CHECK_EQUAL(last.unit->flow, PROGSG__FLOW_MERLIN);
    CHECK_EQUAL(last.unit->is_marked, 0);
    CHECK_TEXT(in_c("\n#pragma ACCEL pipeline\nif (n) for (;;); { for (;;); }"),
               "{if (n != 0){for {}}; #pipeline# for {}}");
    CHECK_TEXT(in_c("for (;;)\n#pragma HLS pipeline\nfor (;;) n++;\n#pragma HLS inline\n"
                    "for (;;) { if (n) {\n#pragma HLS unroll\n} }"),
               "#inline# {#pipeline# for {for {(n ++ 1)}}; #unroll# for {if (n != 0){}}}");
    CHECK_TEXT(
        c("int t[4];\n#pragma HLS array_partition variable=t\nint g() {\n#pragma HLS inline\n}\n"
          "#pragma ACCEL kernel\n#pragma ACCEL interface variable=a depth=2,3\nvoid f(int *a) { "
          "g(); }\n"
          "void unused() {\n#pragma HLS dataflow\n}"),
        "f(a:*i32) #array_partition variable=t# #interface variable=a depth=(2 , 3)# {g()} g() "
        "#inline# {}");
}

static void test_offsets(void) {
    const char *source =
        "int g[2];\r\n#define TWO(s) s; s\r\nvoid f(int a[2]) {\r\n  int b[2], c;\r\n"
        "#pragma HLS x  y=auto{Z} // c\r\n  L: M: for (;;) g[0]++; do {} while (c);\r\n for (;;) "
        "TWO(c++); }";
    c(source);
    const progsg__function *f = last.unit->functions[0];
    const progsg__stmt *b = f->body->body, *loop = b->next->next, *until = loop->next;
#define AT(text) (strstr(source, text) - source)
    CHECK(f->begin == AT("void") && f->body_begin == AT("{\r") && f->place.line == 3);
    CHECK_EQUAL(f->parameters[0]->after.offset, AT("{\r") + 1);
    CHECK_EQUAL(b->variable->after.offset, AT("c;") + 2);
    CHECK(f->pragmas->place.offset == AT("#pragma") && f->pragmas->end == AT(" // c"));
    CHECK(f->pragmas->clauses->place.offset == AT("auto") &&
          f->pragmas->clauses->end == AT(" // c"));
    CHECK(loop->span.editable && !loop->span.braced && loop->span.begin == AT("L:") &&
          loop->place.line == 6);
    CHECK(loop->span.header_end == AT(" g[0]") && loop->span.body_begin == AT("g[0]") &&
          loop->span.end == AT(" do"));
    CHECK(until->span.braced && until->span.body_end == AT(" while") &&
          until->span.end == AT("\r\n for"));
    CHECK(!until->next->span.editable && until->next->loop_id == 2);
}

static int is_written(const char *statement) {
    char text[128];
    snprintf(text, sizeof text, "static int t[2][2]; %s", statement);
    body("k.c", "void g(int *a) {}", text);
    return last.unit ? last.unit->functions[0]->body->body->variable->is_written : -1;
}

static void test_written(void) {
    CHECK_EQUAL(is_written("n = t[n][1]; p[t[0][0]] = 1; memcpy(p, t, 4);"), 0);
    CHECK_EQUAL(is_written("t[n][1]++;"), 1);
    CHECK_EQUAL(is_written("p = t[1] + 1;"), 1);
    CHECK_EQUAL(is_written("g(&t[0][0]);"), 1);
    CHECK_EQUAL(is_written("memset(t, 0, 4);"), 1);
    in_c("*p = n; x = 1;");
    const progsg__variable **parameters = last.unit->functions[0]->parameters;
    CHECK(!parameters[0]->is_written && parameters[1]->is_written && !parameters[2]->is_written);
}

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
        {"", "switch (n) { while (n) { case 1:; } }", "not directly in a switch"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        CHECK_CONTAINS(body("k.cpp", cases[i][0], cases[i][1]), cases[i][2]);
        CHECK(last.error.status == PROGSG_UNSUPPORTED && last.error.line &&
              strcmp(last.error.file, "k.cpp") == 0);
    }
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
    RUN(test_constants);
    RUN(test_conversions);
    RUN(test_declarations);
    RUN(test_initialisers);
    RUN(test_statements);
    RUN(test_same_tree);
    RUN(test_cplusplus);
    RUN(test_vendor);
    RUN(test_library);
    RUN(test_declaring_statements);
    RUN(test_pragma_form);
    RUN(test_pragma_binding);
    RUN(test_offsets);
    RUN(test_written);
    RUN(test_top);
    RUN(test_arguments);
    RUN(test_refusals);
    RUN(test_errors);
    RUN(test_limits);
    RUN(test_damage);
    return finish();
}
