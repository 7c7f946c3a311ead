/* What stands in for system and vendor headers, none of which is ever read: their names, and as
 * source text the types, constants and macros that kernels use. Sizes are those of LP64.
 * Their functions are in builtins.h, and their classes in vendor.h. */
#ifndef PROGSG__SYSTEM_H
#define PROGSG__SYSTEM_H

#include "lex.h"

/* Always there, and hidden by any declaration of the same name. */
static const char progsg__system_declarations[] =
    "#define __SYNTHESIS__ 1\n#define __STDC__ 1\n#define __STDC_HOSTED__ 1\n"
    "#define __DATE__ \"Jan  1 1970\"\n#define __TIME__ \"00:00:00\"\n"
    "namespace std {"
    "typedef _Bool bool; const bool false = 0, true = 1;"
    "typedef signed char int8_t, int_least8_t, int_fast8_t;"
    "typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t, u_char, u_int8_t;"
    "typedef short int16_t, int_least16_t;"
    "typedef unsigned short uint16_t, uint_least16_t, ushort, u_short, u_int16_t, char16_t;"
    "typedef int int32_t, int_least32_t, wchar_t;"
    "typedef unsigned uint32_t, uint_least32_t, uint, u_int, u_int32_t, char32_t;"
    "typedef long int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intmax_t,"
    " intptr_t, ptrdiff_t, ssize_t, off_t;"
    "typedef unsigned long uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t,"
    " uintmax_t, uintptr_t, size_t, ulong, u_long, u_int64_t;"
    "typedef float float_t; typedef double double_t; typedef _Float16 half;"
    "const int NULL = 0, nullptr = 0, EOF = -1, EXIT_SUCCESS = 0, EXIT_FAILURE = 1,"
    " RAND_MAX = 2147483647, FLT_MANT_DIG = 24, DBL_MANT_DIG = 53, FLT_DIG = 6, DBL_DIG = 15;"
    "const float FLT_MAX = 0x1.fffffep127f, FLT_MIN = 0x1p-126f, FLT_EPSILON = 0x1p-23f,"
    " INFINITY = FLT_MAX, HUGE_VALF = FLT_MAX, MAXFLOAT = FLT_MAX;"
    "const double DBL_MAX = 0x1.fffffffffffffp1023, DBL_MIN = 0x1p-1022, DBL_EPSILON = 0x1p-52,"
    " HUGE_VAL = DBL_MAX, M_E = 2.718281828459045, M_LOG2E = 1.4426950408889634,"
    " M_LOG10E = 0.4342944819032518, M_LN2 = 0.6931471805599453, M_LN10 = 2.302585092994046,"
    " M_PI = 3.141592653589793, M_PI_2 = M_PI / 2, M_PI_4 = M_PI / 4, M_1_PI = 1 / M_PI,"
    " M_2_PI = 2 / M_PI, M_2_SQRTPI = 1.1283791670955126, M_SQRT2 = 1.4142135623730951,"
    " M_SQRT1_2 = M_SQRT2 / 2;"
    "}\n";

/* The same for C++ alone. */
static const char progsg__system_templates[] =
    "enum ap_q_mode { AP_RND, AP_RND_ZERO, AP_RND_MIN_INF, AP_RND_INF, AP_RND_CONV, AP_TRN,"
    " AP_TRN_ZERO };"
    "enum ap_o_mode { AP_SAT, AP_SAT_ZERO, AP_SAT_SYM, AP_WRAP, AP_WRAP_SM };"
    "namespace std {"
    "template <bool B, class T = void> struct enable_if {};"
    "template <class T> struct enable_if<true, T> { typedef T type; };"
    "template <bool B, class T, class F> struct conditional { typedef T type; };"
    "template <class T, class F> struct conditional<false, T, F> { typedef F type; };"
    "template <class T, class U> struct is_same { static const bool value = false; };"
    "template <class T> struct is_same<T, T> { static const bool value = true; };"
    "template <class T, class U> struct pair { T first; U second; };"
    "template <class T, class U> pair<T, U> make_pair(T a, U b) { return {a, b}; }"
    "template <class T, int N> T *begin(T (&items)[N]) { return items; }"
    "template <class T, int N> T *end(T (&items)[N]) { return items + N; }"
    "template <class I, class T> T accumulate(I at, I end, T sum)"
    " { for (; at != end; ++at) sum = sum + *at; return sum; }"
    "template <class I, class T, class F> T accumulate(I at, I end, T sum, F f)"
    " { for (; at != end; ++at) sum = f(sum, *at); return sum; }"
    "template <class I, class J, class T> T inner_product(I at, I end, J other, T sum)"
    " { for (; at != end; ++at) sum = sum + *at * *other++; return sum; }"
    "template <class I> I max_element(I first, I end) { int best = 0; auto most = *first;"
    " for (int at = 1; at < end - first; ++at) if (most < first[at]) most = first[best = at];"
    " return first + best; }"
    "template <class I> I min_element(I first, I end) { int best = 0; auto least = *first;"
    " for (int at = 1; at < end - first; ++at) if (first[at] < least) least = first[best = at];"
    " return first + best; }"
    "template <class I> void reverse(I first, I end)"
    " { for (int at = 0; at < (end - first) / 2; ++at) std::swap(first[at], end[-1 - at]); }"
    "template <class I, class T> void iota(I at, I end, T value)"
    " { for (; at != end; ++at) *at = value++; }"
    "template <class I, class F> void for_each(I at, I end, F f)"
    " { for (; at != end; ++at) f(*at); }"
    "template <class I, class O, class F> void transform(I at, I end, O to, F f)"
    " { for (; at != end; ++at) *to++ = f(*at); }"
    "template <class I, class J, class O, class F> void transform(I at, I end, J other, O to, F f)"
    " { for (; at != end; ++at) *to++ = f(*at, *other++); }"
    "} namespace hls { template <class T> using x_complex = std::complex<T>; }\n"
    "template <class T, unsigned N = 32> struct ap_shift_reg { T taps[N];"
    " T read(unsigned at = N - 1) { return taps[at]; }"
    " T shift(T in, unsigned at = N - 1, bool enable = true) {\n"
    "#pragma HLS inline\n#pragma HLS array_partition variable=taps complete\n"
    " T out = taps[at]; if (!enable) return out; for (int tap = N - 1; tap > 0; tap--) {\n"
    "#pragma HLS unroll\n taps[tap] = taps[tap - 1]; } taps[0] = in; return out; } };\n"
    "#define __cplusplus 201402L\n#define and &&\n#define or ||\n#define not !\n#define xor ^";

/* What #if may test. Defined at the first system header, where the program has not done so. */
static const char progsg__system_macros[] =
    "CHAR_BIT 8\nSCHAR_MIN (-128)\nSCHAR_MAX 127\nUCHAR_MAX 255\nCHAR_MIN (-128)\nCHAR_MAX 127\n"
    "SHRT_MIN (-32768)\nSHRT_MAX 32767\nUSHRT_MAX 65535\n"
    "INT_MIN (-INT_MAX-1)\nINT_MAX 2147483647\nUINT_MAX 4294967295u\n"
    "LONG_MIN (-LONG_MAX-1)\nLONG_MAX 9223372036854775807\nULONG_MAX 18446744073709551615u\n"
    "LLONG_MIN LONG_MIN\nLLONG_MAX LONG_MAX\nULLONG_MAX ULONG_MAX\nSIZE_MAX ULONG_MAX\n"
    "INT8_MIN (-128)\nINT8_MAX 127\nUINT8_MAX 255\n"
    "INT16_MIN (-32768)\nINT16_MAX 32767\nUINT16_MAX 65535\n"
    "INT32_MIN INT_MIN\nINT32_MAX INT_MAX\nUINT32_MAX UINT_MAX\n"
    "INT64_MIN LONG_MIN\nINT64_MAX LONG_MAX\nUINT64_MAX ULONG_MAX\n"
    "INT8_C(x) x\nINT16_C(x) x\nINT32_C(x) x\nINT64_C(x) x##L\n"
    "UINT8_C(x) x\nUINT16_C(x) x\nUINT32_C(x) x##U\nUINT64_C(x) x##UL\n";

/* Built in however they are included, even when a search path has them. */
static int progsg__system_is_vendor(const char *name) {
    return progsg__lex_find(
        name, strlen(name),
        "ap_int.h ap_fixed.h ap_cint.h ap_axi_sdata.h ap_utils.h ap_shift_reg.h hls_stream.h "
        "hls_math.h hls_half.h hls_vector.h hls_print.h hls_task.h hls_burst_maxi.h "
        "hls_streamofblocks.h hls_x_complex.h hls_fft.h hls_fir.h hls_video.h gmp.h mpfr.h");
}

static int progsg__system_is_standard(const char *name) {
    return strncmp(name, "sys/", 4) == 0 || strncmp(name, "bits/", 5) == 0 ||
           progsg__lex_find(
               name, strlen(name),
               "assert.h complex.h ctype.h errno.h fcntl.h fenv.h float.h getopt.h inttypes.h "
               "limits.h locale.h malloc.h math.h memory.h omp.h pthread.h sched.h setjmp.h "
               "signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h "
               "tgmath.h time.h unistd.h wchar.h algorithm array bitset cassert cctype cfloat "
               "chrono cinttypes climits cmath complex cstdarg cstdbool cstddef cstdint cstdio "
               "cstdlib cstring ctime deque fstream functional iomanip iostream iterator limits "
               "list map memory numeric ostream queue random set sstream stdexcept string thread "
               "tuple type_traits unordered_map utility vector");
}

static void progsg__system_name_keywords(progsg__lex_table *words) {
    /* In the order of progsg__lex_role, from KEYWORD. */
    static const char *const lists[] = {
        "break case continue default do else for goto if return sizeof switch while",
        ("void _Bool char short int long float double _Float16 __int128 signed __signed__ unsigned "
         "_Complex"),
        ("const __const __const__ static extern typedef auto register volatile __volatile__ inline "
         "__inline __inline__ __forceinline restrict __restrict __restrict__ __extension__ "
         "_Noreturn"),
        "struct union enum", "__attribute__ __attribute __declspec _Alignas alignas"};
    for (int i = 0; i < PROGSG__COUNT(lists); i++) {
        for (const char *at = lists[i]; *at; at += *at == ' ') {
            size_t size = strcspn(at, " ");
            progsg__lex_intern(words, at, size)->role =
                (progsg__lex_role)(PROGSG__WORD_KEYWORD + i);
            at += size;
        }
    }
}

/* Library functions, and C++'s streams, that only print. Synthesis drops them. */
static int progsg__system_prints(const progsg__lexeme *name) {
    return progsg__lex_among(name, "printf fprintf puts fputs putchar putc fputc fflush perror "
                                   "cout cerr clog");
}

static int progsg__system_allocates(const progsg__lexeme *name) {
    return progsg__lex_among(name,
                             "malloc calloc realloc free alloca aligned_alloc posix_memalign");
}

#endif
