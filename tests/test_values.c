/* The values of expressions: as the parser folds them, as a constexpr function computes them, and
 * as the analysis follows them through variables and loops. This compiler gives the right ones. */
#include "check.h"
#include "facts.h"

enum { UNFOLDED = 1 }; /* the value of a constant that is left to the tool */

static char source[8192];

/* What the kernel's last store writes; -12345 unless that is a constant. */
static double stored(void) {
    const progsg__facts *facts = analyse(source);
    const progsg__access *last = facts ? &facts->accesses[facts->access_count - 1] : NULL;
    const progsg__op *value = last ? &facts->ops[facts->ops[last->op].in[1]] : NULL;
    return value && value->code == PROGSG__OP_CONSTANT ? value->constant : -12345;
}

static void check_value(const char *statements, const char *expression, double wanted) {
    snprintf(source, sizeof source,
             "#include <stdint.h>\nvoid top(double *out, int n) { %s *out = %s; }", statements,
             expression);
    if (!CHECK_NEAR(stored(), wanted, 1e-6 * fabs(wanted)))
        printf("    %s\n    %s\n", source, analysis.error.message);
}

/* ---- Random integer expressions of a and b ---- */

static const struct {
    const char *name;
    int bits, is_unsigned;
} types[] = {{"signed char", 8, 0},   {"unsigned char", 8, 1}, {"short", 16, 0},
             {"int", 32, 0},          {"unsigned", 32, 1},     {"long", 64, 0},
             {"unsigned long", 64, 1}};

static int64_t wrap(uint64_t bits, int type) {
    uint64_t sign = (uint64_t)1 << (types[type].bits - 1), low = bits & (sign - 1 + sign);
    return (int64_t)(types[type].is_unsigned ? low : (low ^ sign) - sign);
}

typedef struct draw {
    uint64_t state;
    int64_t a, b;
    progsg__writer out;
    int is_undefined; /* it divides by zero, or a signed result overflows */
} draw;

static const char *const signs[] = {"+", "-", "*",  "/",  "%",  "<<", ">>", "&",  "|",
                                    "^", "<", "<=", "==", "!=", ">",  ">=", "&&", "||"};

static int64_t apply(draw *d, int op, int type, int64_t x, int64_t y) {
    uint64_t u = (uint64_t)x, v = (uint64_t)y;
    int is_unsigned = types[type].is_unsigned, less = is_unsigned ? u < v : x < y;
    double real[] = {(double)x + (double)y, (double)x - (double)y, (double)x * (double)y};
    if (op < 3 && !is_unsigned && fabs(real[op]) >= ldexp(0.99, types[type].bits - 1))
        d->is_undefined = 1;
    if ((op == 3 || op == 4) && (!y || (y == -1 && x < -99))) return d->is_undefined = 1;
    if (op == 5 && !is_unsigned && (x < 0 || x > 1 << 20)) d->is_undefined = 1;
    switch (op) {
    case 0: return wrap(u + v, type);
    case 1: return wrap(u - v, type);
    case 2: return wrap(u * v, type);
    case 3: return is_unsigned ? (int64_t)(u / v) : x / y;
    case 4: return is_unsigned ? (int64_t)(u % v) : x % y;
    case 5: return wrap(u << v, type);
    case 6: return (int64_t)(is_unsigned || x >= 0 ? u >> v : ~(~u >> v));
    case 7: return x & y;
    case 8: return x | y;
    case 9: return x ^ y;
    default: break;
    }
    const int truths[] = {less,  less || x == y, x == y, x != y, !less && x != y,
                          !less, x && y,         x || y};
    return truths[op - 10];
}

/* Writes an expression of a type that is at least int's, and gives its value. */
static int64_t expression(draw *d, int depth, int type) {
    int choice = random_below(&d->state, depth ? 30 : 3), inner = 3 + random_below(&d->state, 4);
    int64_t x, y;
    progsg__write(&d->out, "(%s)(", types[type].name);
    if (choice < 3) {
        x = choice == 0 ? d->a : choice == 1 ? d->b : random_below(&d->state, 20) - 4;
        progsg__write(&d->out, choice == 0 ? "a" : choice == 1 ? "b" : "%d", (int)x);
    } else if (choice < 21) {
        int op = choice - 3, shifts = op == 5 || op == 6;
        x = expression(d, depth - 1, inner);
        progsg__write(&d->out, " %s (", signs[op]);
        y = expression(d, depth - 1, inner);
        progsg__write(&d->out, shifts ? " & 7)" : ")");
        x = apply(d, op, inner, x, shifts ? y & 7 : y);
    } else if (choice < 24) {
        progsg__write(&d->out, "%c", "-~!"[choice - 21]);
        x = expression(d, depth - 1, inner);
        x = choice == 21 ? apply(d, 1, inner, 0, x) : choice == 22 ? wrap(~(uint64_t)x, inner) : !x;
    } else if (choice < 26) {
        progsg__write(&d->out, choice == 24 ? "std::min(" : "std::max(");
        x = expression(d, depth - 1, inner);
        progsg__write(&d->out, ", ");
        y = expression(d, depth - 1, inner);
        progsg__write(&d->out, ")");
        x = apply(d, 10, inner, x, y) == (choice == 24) ? x : y;
    } else if (choice < 28) {
        int64_t test = expression(d, depth - 1, inner);
        progsg__write(&d->out, " ? ");
        x = expression(d, depth - 1, inner);
        progsg__write(&d->out, " : ");
        y = expression(d, depth - 1, inner);
        x = test ? x : y;
    } else {
        x = expression(d, depth - 1, inner % 3);
    }
    progsg__write(&d->out, ")");
    return wrap((uint64_t)x, type);
}

static char text[4096];

/* The expression of a seed, in text. Returns 0 if its value is undefined. */
static int evaluate(int seed, int64_t a, int64_t b, int type, int64_t *value) {
    draw d = {(uint64_t)seed, a, b, progsg__writer_make(text, sizeof text), 0};
    *value = expression(&d, 1 + seed % 3, type);
    return !d.is_undefined;
}

static void random_expressions_fold(void) {
    static const char *const forms[] = {
        "void top(double *out) { const int a = %d, b = %d; *out = %s; }",
        "void top(double *out) { int a = %d, b = %d; *out = %s; }",
        "constexpr int f(int a, int b); void top(double *out) { enum { v = f(%d, %d) }; *out = v; }"
        "constexpr int f(int a, int b) { return %s; }"};
    for (int seed = 0; seed < 600 && !checks_failed; seed++) {
        int a = seed % 23 - 9, b = seed * 37 % 301 - 40;
        int64_t value;
        if (!evaluate(seed, a, b, 3, &value)) continue;
        for (int i = 0; i < PROGSG__COUNT(forms); i++) {
            snprintf(source, sizeof source, forms[i], a, b, text);
            if (!CHECK_EQUAL(stored(), value))
                printf("    %s\n%s\n", source, analysis.error.message);
        }
    }
}

/* The range of an expression of two counters must hold all its values: a loop that it bounds then
 * gets its true largest and mean count. */
static void random_bounds_are_counted(void) {
    for (int seed = 0, asked = 0; seed < 1500 && !checks_failed; seed++) {
        int is_defined = 1, first = seed % 7 - 4;
        double most = 0, total = 0;
        for (int i = 0; i < 24; i++) {
            int64_t value;
            is_defined &= evaluate(seed, first + i / 4, 1 + i % 4 * 3, 1 + seed % 2, &value);
            most = fmax(most, (double)value);
            total += fmax(0, (double)value);
        }
        if (!is_defined || most == 0) continue;
        snprintf(
            source, sizeof source,
            "void top(int *out) { for (int a = %d; a < %d; a++) for (int b = 1; b < 11; b += 3)"
            " for (int k = 0; k < %s; k++) out[k]++; }",
            first, first + 6, text);
        const progsg__facts *facts = analyse(source);
        if (analysis.error.status == PROGSG_NEEDS_INPUT && CHECK(++asked < 3)) continue;
        if (!CHECK(facts && facts->region_count == 4) ||
            !CHECK_EQUAL(facts->regions[3].trips, most) ||
            !CHECK_NEAR(facts->regions[3].trips_mean, total / 24, 1e-9))
            printf("    %s\n%s\n", source, analysis.error.message);
    }
}

/* ---- The library ---- */

/* Once on constants, and once on variables. */
#define CHECK_REAL(expression)                                                 \
    (check_value("const double x = 2.75, y = -1.5;", #expression, expression), \
     check_value("double x = 2.75, y = -1.5;", #expression, expression))

static void functions_of_reals_fold(void) {
    const double x = 2.75, y = -1.5;
    CHECK_REAL(floor(y) + ceil(x) * round(x) - trunc(y));
    CHECK_REAL(sin(x) + cos(y) * atan(x) / exp(y) - exp2(x));
    CHECK_REAL(sqrt(x) + log(x) * log2(x) + log10(x) - pow(x, y));
    CHECK_REAL(fmin(x, y) - fmax(x, -y) * fabs(y));
    CHECK_REAL(fma(x, y, 10) + fdim(x, y) + fdim(y, x) + copysign(x, y) * copysign(y, x));
    CHECK_REAL((x < y) + (x >= y) * 2 + (x != y) * 4 + (float)x / 3);
    CHECK_REAL((long)round(x) + labs((long)y) + abs((int)(y * 4)));
    check_value("double x = 4;", "hls::recip(x) + hls::half_sqrt(x)", 2.25);
    check_value("float x = -4;", "signbit(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * isnan(2.0)", 5);
    check_value("double s, c; sincos(0.5, &s, &c);", "s - c", sin(0.5) - cos(0.5));
    check_value("float whole, x = 2.75f; float part = modff(x, &whole);", "whole * 10 + part",
                20.75);
    check_value("int x = 17;", "std::clamp(x, 1, 9) + __builtin_expect(x, 0) + std::abs(-x)", 43);
    check_value("",
                "std::numeric_limits<float>::epsilon() + std::numeric_limits<double>::epsilon()",
                (double)FLT_EPSILON + DBL_EPSILON);
    check_value("", "std::numeric_limits<float>::lowest() * std::numeric_limits<float>::min()",
                -(double)FLT_MAX * (double)FLT_MIN);
    check_value("", "std::numeric_limits<double>::min()", DBL_MIN);
    static const char *const unknown[] = {
        "sqrt(-1.0)",   "exp(800.0)", "pow(10.0, 400)", "pow(1.5, 1e7)", "1e308 * 10", "1.0 / 0.0",
        "(float)1e300", "(long)1e19", "tan(1.0)",       "1 / (n - n)",   "1 << 64"};
    for (int i = 0; i < PROGSG__COUNT(unknown); i++) check_value("", unknown[i], UNFOLDED);
}

static void complex_numbers_compute(void) {
    static const char two[] = "typedef std::complex<double> c; c a(3, 4), b(1, -2);";
    check_value(two, "abs(a) + norm(b) * 10 + conj(a).imag() * 100 + real(b) + imag(b)", -346);
    check_value(two, "(a / b).real() * 10 + (a / b).imag()", -8);
    check_value(two, "(a * b).real() * 10 + (a - b).imag() + (-a).imag()", 112);
    check_value(two, "(10.0 - a).imag() + (a + 1.0).imag() * 10 + (2.0 * a).imag() * 100", 836);
    check_value(two, "(a / 2.0).imag() + (5.0 / b).imag() * 10 + (1.0 + b).imag() * 100", -178);
    check_value("std::complex<float> a = 2; a.imag(3); std::complex<double> b = a; b *= b;",
                "b.real()", -5);
}

static void arrays_and_wide_integers_compute(void) {
    check_value("std::array<int, 3> a = {{4, 5, 6}};", "a.at(1) + a.front() * a.back() + a.size()",
                32);
    check_value("hls::vector<int, 4> v = 0;", "v.size()", 4);
    check_value("ap_uint<100> a = 1000, b = 7;", "(int)(a * b + a / b - (a >> 2) + (b << 3))",
                6948);
    check_value("ap_uint<100> a = 1ul << 40;", "(a * a) >> 70", UNFOLDED);
    check_value("ap_uint<100> a = 3;", "~a", UNFOLDED);
    check_value("ap_uint<1> bit = 0; int two = 2; bit = two;", "bit + 5", 5);
    check_value("", "ap_uint<12>(\"0o17\") + ap_uint<8>(\"0b11\", 2) + ap_int<8>(\"-12\")", 6);
    check_value("uint64_t a = UINT64_MAX, b = a - 1;", "(a > b) + 2 * (a == b) + 4 * (b <= a)", 5);
    check_value("static const int t[2][3] = {{1, -2}, {3}}; int i = 1, j = 2;",
                "t[0][i] + t[i][0] * 10 + t[i][j]", 28);
    check_value("struct s { int a, b; }; static const s one = {3, 4}; const s *p = &one;",
                "p->a * p[0].b", 12);
    check_value("int a[4], b[4], *p = a + 1, *q = b;", "(p == q) + 2 * (p != q) + 4 * (a + 3 - p)",
                10);
    check_value("using small = char; decltype(n + 1.0) d; int (*rows)[3];",
                "sizeof(small) + sizeof d + sizeof *(int (*const)[5])rows", 29);
}

static void constexpr_functions_run(void) {
    static const char *const bodies[] = {
        "int s = 0; for (int i = 0;; i++) { if (i % 2) continue; if (i > 6) break; s += i; } "
        "return s;",
        "int s = n; do s -= -2, n--; while (n > 0 && s); return s + abs(-n);",
        "double x = n; while (x < 10) x *= 1.5; return (char)x - 1;",
        "int s; s = n++ * 2; return std::max(s + ++n - 2, !n || s);"};
    for (int i = 0; i < PROGSG__COUNT(bodies); i++) {
        snprintf(
            source, sizeof source,
            "constexpr int f(int n) { %s } void top(double *out) { enum { v = f(4) }; *out = v; }",
            bodies[i]);
        if (!CHECK_EQUAL(stored(), 12)) printf("    %s\n", bodies[i]);
    }
    static const char *const endless[] = {"for (;;) n++;",
                                          "return f(n + 1);",
                                          "static int s; return s = n;",
                                          "return 1 / (n - 4);",
                                          "n /= 0; return n;",
                                          "switch (n) { default: return 1; }",
                                          "int a[2] = {1, 2}; return a[0];",
                                          "return tan(n);",
                                          "for (n = g;;) return 1;",
                                          "while (g) n++; return 1;",
                                          "for (;; n = g) continue;",
                                          "n += g; return -g;"};
    for (int i = 0; i < PROGSG__COUNT(endless); i++) {
        snprintf(source, sizeof source,
                 "int g; constexpr int f(int n) { %s } void top(int *out) { enum { v = f(4) }; }",
                 endless[i]);
        analyse(source);
        CHECK_TEXT(analysis.error.message, "an integer constant is needed here");
    }
}

int main(void) {
    RUN(random_expressions_fold);
    RUN(random_bounds_are_counted);
    RUN(functions_of_reals_fold);
    RUN(complex_numbers_compute);
    RUN(arrays_and_wide_integers_compute);
    RUN(constexpr_functions_run);
    return finish();
}
