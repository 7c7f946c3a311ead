/* One small kernel, with room for pragmas, for the tests of directives and spaces. */
#ifndef SAMPLE_NEST_H
#define SAMPLE_NEST_H

#include "spaces.h"

static sample s;
static const progsg_space_options plain;

static inline progsg_space_options with(const char *target, int generate) {
    progsg_space_options options = plain;
    options.target = target;
    options.generate = generate;
    return options;
}

/* A nest, with pragmas before the outer loop, in its body, and in the inner loop's. */
static inline const char *nest(const char *before, const char *outer, const char *inner) {
    static char text[2048];
    snprintf(text, sizeof text,
             "#define N 4\n"
             "void top(float a[12][64], float b[64], float y[12]) {\n%s\n"
             "  rows: for (int i = 0; i < 12; i++) {\n%s\n"
             "    columns: for (int j = 0; j < 64; j++) {\n%s\n"
             "      y[i] += a[i][j] * b[j];\n    }\n  }\n}\n",
             before, outer, inner);
    return text;
}

static inline const char *placeholders(void) {
    return nest("#pragma ACCEL PIPELINE auto{P}\n#pragma ACCEL TILE FACTOR=auto{T}\n"
                "#pragma ACCEL PARALLEL FACTOR=auto{U}",
                "#pragma ACCEL PARALLEL reduction=y FACTOR=auto{V}", "");
}

static inline const progsg__array_choice *array(const char *name) {
    int32_t a = 0;
    while (a + 1 < s.space->facts->array_count && strcmp(s.space->facts->arrays[a].name, name) != 0)
        a++;
    return &s.arrays[a];
}

static inline int count_flags(const uint8_t *flags) {
    int count = 0;
    for (int32_t d = 0; d < s.space->facts->dependence_count; d++) count += flags[d];
    return count;
}

static inline const char *refusal(const char *source, progsg_space_options options) {
    static char text[1024];
    if (try_load(&s, source, options)) return "accepted";
    snprintf(text, sizeof text, "%s:%d:%d: %s", s.error.file, s.error.line, s.error.column,
             s.error.message);
    return text;
}

/* Every truncation of a text, and a seeded change of each byte, gives a space or a message. */
static inline void damage(const char *source, const char *whole, int is_tcl) {
    static const char letters[] = "\"'\\[]{}()$#;,-/*0 \n";
    uint64_t seed = 1;
    char text[1024];
    int refused = 0;
    if (!LOAD(&s, source, plain)) return;
    for (size_t n = 0, size = strlen(whole); n < 2 * size; n++) {
        progsg_space_options options = plain;
        memcpy(text, whole, size + 1);
        if (n >= size) text[n - size] = letters[random_below(&seed, sizeof letters)];
        *(is_tcl ? &options.tcl : &options.config) = text;
        options.tcl_size = options.config_size = PROGSG__MIN(n, size);
        progsg_space *space = progsg_space_create(s.kernel, &options, &s.error);
        CHECK(space || (s.error.message[0] && s.error.line > 0));
        refused += !space;
        progsg_space_free(space);
    }
    CHECK(refused > 50);
}

#endif
