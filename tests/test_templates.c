/* The program's own templates, classes and lambdas. Each gives a number, which the analysis must
 * find as a loop's trip count; the expected ones are those of a C++ compiler. */
#include "check.h"
#include "facts.h"

typedef struct program {
    const char *before, *statements;
    int n;
} program;

static const progsg__facts *analyse_with(const char *before, const char *statements) {
    static char source[4096];
    snprintf(source, sizeof source,
             "%s\nvoid top(int *out) { long n = 0; %s for (int i = 0; i < n; i++) out[i] = 0; }",
             before, statements);
    return analyse(source);
}

static void check_programs(const program *programs, int count) {
    for (const program *at = programs; at < programs + count; at++) {
        const progsg__facts *facts = analyse_with(at->before, at->statements);
        if (!CHECK_EQUAL(facts ? facts->regions[facts->region_count - 1].trips : -1, at->n))
            printf("    %s\n    %s\n", at->statements, analysis.error.message);
    }
}

static void instantiates_functions(void) {
    static const program programs[] = {
        {"template <int N> int f() { return N * 2; }", "n = f<3>() + f<(5 > 2) + 4>();", 16},
        {"template <class T> T half_of(T a) { return a / 2; }",
         "n = half_of(7) + 2 * half_of(7.0);", 10},
        {"template <typename T, int N = sizeof(T) * 2> int f(const T &) { return N; }",
         "short s = 0; n = f(s) + f<int, 30>(1) + f<>('c');", 36},
        {"template <unsigned char N> int f() { return N; }", "n = f<(unsigned char)300>();", 44},
        {"template <class T, int R, int C> int f(T (&a)[R][C]) { return R * C * sizeof(T); }",
         "short a[3][5]; n = f(a);", 30},
        {"template <int I, int W> using fixed = ap_fixed<W, I>;"
         " template <int A, int B> int f(fixed<A, B>) { return 100 * A + B; }",
         "n = f(ap_fixed<20, 7>(0));", 720},
        {"template <int N> using row = std::array<float, N>;"
         " template <int N> int f(const row<N> &) { return N; }",
         "row<12> r; n = f(r);", 12},
        {"template <int C> int f(const int a[][C]) { return C; }", "int a[3][5]; n = f(a);", 5},
        {"template <class T> int f(T) { return 1; } template <class T> int f(T *) { return 20; }"
         " int f(char) { return 300; }",
         "n = f(1) + f(out) + f('c');", 321},
        {"template <class T> int f(T a) { return sizeof a; }", "char a[3]; n = f(a);", 8},
        {"template <class T> int f(T &a) { return sizeof a; }", "char a[3]; n = f(a);", 3},
        {"template <int W, int I, ap_q_mode Q> int f(ap_fixed<W, I, Q> x) { return W * I; }",
         "n = f(ap_fixed<12, 3, AP_RND>(1));", 36},
        {"template <int W> int f(hls::stream<ap_uint<W>> &s) { return W; }",
         "hls::stream<ap_uint<24> > s; n = f(s);", 24},
        {"template <class T, size_t N> int f(hls::vector<T, N> &) { return N * sizeof(T); }"
         "template <class T, size_t N> int g(const std::array<T, N> &) { return N; }",
         "hls::vector<short, 4> v; std::array<int, 7> a; n = f(v) + g(a);", 15},
        {"template <int N> int f() { return N + f<N - 1>(); } template <> int f<0>() { return 100; "
         "}",
         "n = f<4>();", 110},
        {"template <class T> int f(T) { return 1; } template <> int f(float) { return 20; }",
         "n = f(1) + f(1.f);", 21},
        {"template <int N> int f() { if (N < 2) return 1;\n"
         "#pragma HLS unknown\n return f<N / 2>() + f<N - N / 2>(); }",
         "n = f<1>();", 1},
        {"template <int N> int f() { int s = 0; if constexpr (N == 0) s = 5; else again: for (;;)"
         " if (s) do s++; while (0); else { return f<N - 1>() + 1; } return s; }",
         "n = f<0>();", 5},
        {"template <int N> int f() { if (N < 2) { return 1; } return f<N / 2>() + f<N - N / 2>(); "
         "}",
         "n = f<13>();", 13},
        {"template <int N> constexpr int twice() { return 2 * N; }",
         "char a[twice<twice<3>()>()]; n = sizeof a;", 12},
        {"template <int N> typename std::enable_if<(N > 1), int>::type f() { return 10; }"
         "template <int N> typename std::enable_if<(N <= 1), int>::type f() { return 1; }",
         "n = f<1>() + 2 * f<5>();", 21},
        {"template <class T> int f(T a, int b = sizeof(T));"
         "template <class T> int f(T a, int b) { struct s { T x[2]; }; return b + sizeof(s); }",
         "n = f('c') + f(1.0);", 27},
        {"namespace a { const int k = 7; template <int N> int f() { return N * k; } } const int k "
         "= 1;",
         "n = a::f<k + 1>();", 14},
        {"template <int N> constexpr int square = N * N; template <> constexpr int square<1> = 50;",
         "n = square<4> + square<1>;", 66}};
    check_programs(programs, PROGSG__COUNT(programs));
}

static void instantiates_classes(void) {
    static const program programs[] = {
        {"template <class T, int N = 2> struct box { T a[N]; };",
         "box<box<short, 3>> b; struct box<char> c; n = sizeof b + sizeof c;", 14},
        {"template <int N> struct lg { static const int value = 1 + lg<N / 2>::value; };"
         "template <> struct lg<1> { enum { value = 0 }; };",
         "ap_uint<lg<256>::value> x = 257; n = x + (lg<1024>::value + 1);", 12},
        {"template <int N, bool B> struct s; template <int N> struct s<N, true> { enum { v = N }; "
         "};"
         "template <int N> struct s<N, false> { enum { v = 2 * N }; };",
         "n = s<3, true>::v + s<10, false>::v;", 23},
        {"template <class T> struct w { enum { v = 1 }; };"
         "template <int W> struct w<ap_uint<W>> { enum { v = W }; };"
         "template <class T> struct w<T *> { enum { v = 100 }; };",
         "n = w<ap_uint<9>>::v + w<ap_int<9>>::v + w<float *>::v;", 110},
        {"struct base { typedef char t; static const unsigned a = 1, b = 2; };"
         "struct config : base { static const unsigned b = 20; using u = short; };"
         "template <class C> int f() { typename C::t x[C::b]; typename C::u y;"
         " return sizeof x + sizeof y + C::a; }",
         "n = f<config>();", 23},
        {"template <class A, class B> struct mult { static int run(A a, B b) { return a * b; } };"
         "struct config { template <class A, class B> using op = mult<A, B>; };"
         "template <class C> int f() { return C::template op<int, char>::run(6, 7); }",
         "n = f<config>();", 42},
        {"template <int W> using word = ap_uint<2 * W>; template <class T> int f() { return "
         "T::width; }",
         "n = f<word<4>>() + word<1>::width;", 10},
        {"",
         "std::conditional<std::is_same<int, long>::value, char, short>::type x;"
         "std::pair<int, int> both = {3, 4}; n = sizeof x * both.second;",
         8},
        {"template <int N> struct list { list<N - 1> rest; list *self; char c; };"
         "template <> struct list<0> { long a; };",
         "n = sizeof(list<2>);", 40},
        {"template <class T, int N> struct v { T a[N]; }; template <class T, int N>"
         " int f(const v<T, N> &) { return N * sizeof(T); }",
         "v<short, 5> x; n = f(x);", 10},
        {"template <int N> struct s { int get(int = 2) const; template <int M> int plus();"
         " static const int table[2]; };"
         "template <int K> int s<K>::get(int by) const { return K * by; }"
         "template <int K> template <int M> int s<K>::plus() { return K + M; }"
         "template <int K> const int s<K>::table[2] = {1, K};",
         "s<5> x; n = x.get() + x.template plus<100>() + s<7>::table[1];", 122},
        {"struct a { enum { N = 1 }; struct in { char c[3]; }; }; struct b { enum { N = 20 }; };",
         "a::in x; n = a::N + b::N + sizeof x;", 24}};
    check_programs(programs, PROGSG__COUNT(programs));
}

static void constructs_objects(void) {
    static const program programs[] = {
        {"class c { int a, b; public: c() : a(1), b{2} {} explicit c(int x, int y = 5) : b(y) { a "
         "= x; }"
         " ~c() {} int sum() const { return a + this->b; } };",
         "c x, y(10), z{100, 200}; c w = y; n = x.sum() + w.sum() + z.sum() + c(1, 1).sum();", 320},
        {"struct s { int a = 3, b{4}, c = a + 10; }; struct t { s in; int d = 100; };",
         "t x; n = x.in.a + x.in.b + x.in.c + x.d + t().d;", 220},
        {"struct p { int v; p() : v(7) {} }; struct s { int a; int b = 20; p c; int d; };",
         "s x = {1}; n = x.a + x.b + x.c.v + x.d;", 28},
        {"struct s { int v; s() = default; s(int x) : v(x) {} s(int a, int b) : s(a * b) {} };"
         "int f(s x) { return x.v; } int g(const s &x) { return x.v; } s h() { return {2, 3}; }",
         "s none; s x = 4, y = {5, 6}; n = f(1) + g(10) + h().v + x.v + y.v;", 51},
        {"struct b { int v; b(int x) : v(x) {} int get() { return v; } };"
         "struct d final : public b { int w; d() : b(3), w(get() * 10) {} int get2() { return "
         "b::get() + w; } };"
         "int f(b &x) { return x.v; } int g(b x) { return x.v; }",
         "d x; n = x.get() + x.get2() + f(x) + g(x) + x.v;", 45},
        {"struct s { int a[3], z[2]; std::complex<int> c; hls::stream<int> q; mutable int m;"
         " s() : a{1, 20}, z(), c(300, 4), q(\"q\"), m() {} };",
         "s x; n = x.a[1] + x.c.real() + x.m;", 320},
        {"struct s { int &r; s(int &x) : r(x) {} void add() { r += 5; } }; struct t { int &r; };",
         "int k = 1; s x(k); t y = {k}; x.add(); y.r *= 2; n = std::make_pair(k, 'c').first;", 12},
        {"struct s { int v; s(); void add(int); static int one(); }; s::s() : v(5) {}"
         "void s::add(int x) { v += x + one(); } int s::one() { return 1; }",
         "s x; s *p = &x; p->add(10); x.add(s::one() + x.one()); n = x.v;", 19},
        {"",
         "struct local { int v; int twice() {\n#pragma HLS inline\n return 2 * v; } } x = {4};"
         "n = x.twice();",
         8}};
    check_programs(programs, PROGSG__COUNT(programs));
}

static void applies_operators(void) {
    static const char number[] =
        "struct v { int x; v(int a = 0) : x(a) {}"
        " v operator+(const v &o) const { return v(x + o.x); } v operator-() const { return -x; }"
        " v &operator+=(v o) { x += o.x; return *this; } v &operator++() { x++; return *this; }"
        " v operator++(int) { v old = *this; x += 10; return old; }"
        " int &operator[](int) { return x; } const int &operator[](int) const { return x; }"
        " int operator()(int a, int b) { return x * a + b; } bool operator<(v o) { return x < o.x; "
        "}"
        " void operator=(char c) { x = 2 * c; } friend v operator*(int k, const v &a) { return k * "
        "a.x; } };"
        "v operator-(v a, v b) { return a.x - b.x; }"
        "template <class T> v operator/(v a, T k) { return a.x / k; }";
    static const program programs[] = {
        {number, "v a(3), b(4); n = (a + b + 1).x + (-a).x;", 5},
        {number, "v a(3); a += 4; ++a; n = (a++).x * 100; n += a.x;", 818},
        {number, "v a; a[0] = 5; n = a[1] + a(2, 100) + (a < 6);", 116},
        {number, "v a, b(9); a = 'A'; n = a.x; a = b; n += a.x;", 139},
        {number, "v a(30); n = (2 * a - 10).x + (a / 3).x;", 60},
        {"struct s { int v; operator int() const { return v; } operator float() const { return "
         "0.5f; } };",
         "s a = {4}; char t[9]; int k = a; k += a; t[a] = 3; n = k + (a + 1) + t[4] + 2 * "
         "(float)a;",
         17},
        {"struct s { int v; operator bool() { return v; } };", "s a = {4}; if (a) n = 2; n += -a;",
         1},
        {"template <class T> struct add { T operator()(T a, T b) { return a + b; } };"
         "template <class Op> int fold(Op op) { return op(op(1, 2), 3); }",
         "n = fold(add<int>());", 6},
        {"template <class F> int twice(F f) { return f(f(1)); }",
         "int k = 3; auto times = [&](int x) { return k * x; }; auto bump = [&]() -> void { k++; };"
         "bump(); n = times(2) + twice(times) + twice([](int x) { return x + 100; });",
         225},
        {"struct s { int v; int f() { return [this](int x) { return v + x; }(2); } };",
         "s a = {4}; n = a.f();", 6}};
    check_programs(programs, PROGSG__COUNT(programs));
}

static void builds_arrays_of_objects_in_a_loop(void) {
    static const char counter[] = "struct s { int v; s() : v(1) {} }; s shared(s{});";
    const progsg__facts *facts = analyse_with(counter, "s a[40]; out[99] = a[*out].v;");
    if (CHECK(facts)) CHECK_EQUAL(facts->regions[1].trips, 40);
    facts = analyse_with(counter, "static s a[40]; out[99] = a[*out].v + shared.v; n = 2;");
    if (CHECK(facts)) CHECK_EQUAL(facts->region_count, 2);
}

static void says_what_is_wrong(void) {
    static const char *const cases[][3] = {
        {"template <int N> int f() { return N; }", "f();", "needs a constant for 'N'"},
        {"template <class T> int f() { return 1; }", "f<1>();", "needs a type for 'T'"},
        {"template <int N> int f() { return N; }", "f<1, 2>();", "takes 1 arguments, not 2"},
        {"template <int N> int f() { return N; }", "f<*out>();", "an integer constant"},
        {"template <int N> int f() { return N; }", "n = f<1>;", "a pointer to a function"},
        {"template <int N> int f() { return f<N + 1>(); }", "f<1>();", "too many instances"},
        {"template <int N> struct s { s<N + 1> in; };", "s<1> x;", "nests too deeply"},
        {"template <int N> struct s {};", "s x;", "give its arguments"},
        {"template <int N> struct s; template <> struct s<0> {};", "s<1> x;", "not defined for"},
        {"template <class... T> int f(T... a) { return 1; }", "f(1);", "any number"},
        {"template <template <int> class T> struct s {};", "s<int> x;", "template of templates"},
        {"struct s { virtual int f() { return 1; } };", "s x;", "a virtual method"},
        {"struct a {}; struct b {}; struct s : a, b {};", "s x;", "several bases"},
        {"", "auto f = [](auto x) { return x; }; f(1);", "an 'auto' parameter"},
        {"struct s { int v; s(int, int) {} };", "s x(1);", "takes 2 arguments, not 1"},
        {"struct s { int v; s() : w(1) {} };", "s x;", "no field 'w'"},
        {"struct s { int v[2]; s() : v(1, 2) {} };", "s x;", "put them in braces"},
        {"struct s { int v; static int f() { return v; } };", "s::f();", "needs an object"},
        {"struct s { int f(); };", "s x; x.f();", "called but not defined"},
        {"struct s { int v; };", "s x; x(1);", "not a function"},
        {"struct s { int v; };", "n = s::w;", "'s::w' is not declared"},
        {"", "auto f = [n]() mutable { n++; };", "a lambda of this form"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        analyse_with(cases[i][0], cases[i][1]);
        CHECK_CONTAINS(analysis.error.message, cases[i][2]);
    }
    analyse("template <int N> void top(int *a) { *a = N; }");
    CHECK_CONTAINS(analysis.error.message, "call it from a plain one");
}

int main(void) {
    RUN(instantiates_functions);
    RUN(instantiates_classes);
    RUN(constructs_objects);
    RUN(applies_operators);
    RUN(builds_arrays_of_objects_in_a_loop);
    RUN(says_what_is_wrong);
    return finish();
}
