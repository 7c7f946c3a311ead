/* The tree that the parser makes of types, constants, statements and C++. */
#include "trees.h"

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

#define CHECK_SIZE(declaration, size) CHECK_EQUAL(constant(declaration, "sizeof(s)"), size)

/* The sizes are gcc's, on 64-bit Linux. */
static void test_attributes(void) {
    CHECK_SIZE("struct __attribute__((packed)) s { char c; int x; };", 5);
    CHECK_SIZE("typedef struct { char c; long x; } __attribute__((__packed__)) s;", 9);
    CHECK_SIZE("struct [[gnu::packed]] s { char c : 7; int x : 30; };", 5);
    CHECK_SIZE("struct s { char c; int x; } __attribute__((packed, aligned(2)));", 6);
    CHECK_SIZE("struct alignas(32) s { char c; };", 32);
    CHECK_SIZE("struct s { char c; int x; } __attribute__((section(packed)));", 8);
    CHECK_SIZE("#pragma pack(push, 2)\nstruct s { char c; long x; };\n#pragma pack(pop)", 10);
    CHECK_SIZE("#pragma pack(4)\n#pragma pack(push, 1)\n#pragma pack(pop)\n"
               "struct s { char c; long x; };",
               12);
    CHECK_SIZE("#pragma pack(1)\n#pragma pack()\nstruct s { char c; long x; };", 16);

    static const char *const vectors[] = {
        "typedef float v __attribute__((vector_size(4 * sizeof(float))));",
        "typedef float __attribute__((aligned(16), __vector_size__(16))) v;",
        "typedef __attribute__((vector_size(16))) float v;",
        "using v = float [[gnu::vector_size(16)]];"};
    const char *use = "v a[2]; a[0] = a[1] * a[0]; x = a[0][3];";
    char expected[2048];
    snprintf(expected, sizeof expected, "%s",
             body("k.cpp", "using v = hls::vector<float, 4>;", use));
    CHECK(last.unit != NULL);
    for (int i = 0; i < PROGSG__COUNT(vectors); i++)
        CHECK_TEXT(body("k.cpp", vectors[i], use), expected);
    CHECK_TEXT(
        in_c("__attribute__((unused)) int a; __attribute__((fallthrough)); L: [[likely]] n++;"),
        "{a:i32; (n ++ 1)}");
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

int main(void) {
    RUN(test_constants);
    RUN(test_conversions);
    RUN(test_declarations);
    RUN(test_attributes);
    RUN(test_initialisers);
    RUN(test_statements);
    RUN(test_same_tree);
    RUN(test_cplusplus);
    RUN(test_vendor);
    RUN(test_library);
    RUN(test_declaring_statements);
    RUN(test_written);
    return finish();
}
