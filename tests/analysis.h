/* The facts of a source, and their parts as text, for the tests of the analysis. */
#ifndef ANALYSIS_H
#define ANALYSIS_H

#include "check.h"
#include "facts.h"

static char text[4096];

static inline int must_hold(int ok, const char *source) {
    if (!ok) printf("    broken facts for: %s\n", source);
    return CHECK(ok);
}

/* Analyses a kernel and checks what facts.h promises of every one. Ends the tests on an error. */
static inline const progsg__facts *facts_of(const char *source) {
    const progsg__facts *facts = analyse(source);
    if (!facts) {
        printf("%s\n%s\n0 ok, 1 not ok\n", source, analysis.error.message);
        exit(1);
    }
    for (int i = 0; i < facts->op_count; i++) {
        const progsg__op *op = &facts->ops[i];
        const progsg__region *region = &facts->regions[op->region];
        int is_phi = op->code == PROGSG__OP_PHI;
        must_hold(op->in[0] < i && op->in[2] < i && op->after < i, source);
        must_hold(is_phi ? op->in[1] > i && op->in[1] < region->end_op : op->in[1] < i, source);
        must_hold(region->first_op <= i && i < region->end_op && op->bits > 0, source);
        must_hold(op->varies >> region->levels == 0, source);
        must_hold(op->access < 0 || facts->accesses[op->access].op == i, source);
    }
    return facts;
}

/* The ops that cost something, in order. Those on counters alone are left out. */
static inline const char *ops(const char *source) {
    static const char *const names[] = {"",       "",        "",     "phi",   "load",  "store",
                                        "add",    "mul",     "div",  "shift", "logic", "compare",
                                        "select", "convert", "wire", "sqrt",  "exp",   "log",
                                        "pow",    "trig",    "round"};
    const progsg__facts *facts = facts_of(source);
    progsg__writer out = progsg__writer_make(text, sizeof text);
    for (int i = 0; i < facts->op_count; i++) {
        const progsg__op *op = &facts->ops[i];
        if (!*names[op->code] || op->is_index) continue;
        int is_guarded = op->code == PROGSG__OP_STORE && op->in[2] >= 0;
        progsg__write(&out, "%s%s%s", out.size ? " " : "", names[op->code], is_guarded ? "?" : "");
    }
    return text;
}

/* Each region but the kernel; a loop with its trips, which have a ~ unless they are constant. */
static inline const char *regions(const char *source) {
    const progsg__facts *facts = facts_of(source);
    progsg__writer out = progsg__writer_make(text, sizeof text);
    for (int r = 1; r < facts->region_count; r++) {
        const progsg__region *region = &facts->regions[r];
        progsg__write(&out, "%s%s", r > 1 ? " " : "", region->name);
        if (region->kind == PROGSG__REGION_LOOP)
            progsg__write(&out, "%s%.0f", region->is_constant ? "=" : "~", region->trips);
    }
    return text;
}

static inline const char *arrays(const char *source) {
    static const char *const kinds[] = {"port", "local", "static", "table", "stream"};
    const progsg__facts *facts = facts_of(source);
    progsg__writer out = progsg__writer_make(text, sizeof text);
    for (int a = 0; a < facts->array_count; a++) {
        const progsg__array *array = &facts->arrays[a];
        progsg__write(&out, "%s%s %s", a ? ", " : "", kinds[array->kind], array->name);
        for (int d = 0; d < array->dims; d++)
            progsg__write(&out, "[%lld]", (long long)array->extent[d]);
    }
    return text;
}

/* Every access, with the iteration numbers called i, j, k and an unknown part ?. */
static inline const char *subscripts(const char *source) {
    const progsg__facts *facts = facts_of(source);
    progsg__writer out = progsg__writer_make(text, sizeof text);
    for (int i = 0; i < facts->access_count; i++) {
        const progsg__access *access = &facts->accesses[i];
        progsg__write(&out, "%s%s", i ? " " : "", facts->arrays[access->array].name);
        for (int d = 0; d < facts->arrays[access->array].dims; d++) {
            const progsg__subscript *subscript = &access->subscripts[d];
            progsg__write(&out, "[%lld", (long long)subscript->offset);
            for (int level = 0; level < PROGSG__MAX_LEVELS; level++)
                if (subscript->stride[level])
                    progsg__write(&out, "%s%lld%c", subscript->stride[level] > 0 ? "+" : "",
                                  (long long)subscript->stride[level], 'i' + level);
            progsg__write(&out, "%s]", subscript->unknown ? "+?" : "");
        }
    }
    return text;
}

/* The flow dependences, as loop:variable and the distance, with + unless that is exact. */
static inline const char *flows(const char *source) {
    const progsg__facts *facts = facts_of(source);
    progsg__writer out = progsg__writer_make(text, sizeof text);
    for (int i = 0; i < facts->dependence_count; i++) {
        const progsg__dependence *item = &facts->dependences[i];
        if (item->kind != PROGSG__DEPENDENCE_FLOW) continue;
        progsg__write(&out, "%s%s:%s %d%s%s%s", out.size ? ", " : "",
                      facts->regions[item->region].name, item->variable->name, item->distance,
                      item->is_exact ? "" : "+", item->is_covered ? " covered" : "",
                      item->reduction >= 0 ? " reduces" : "");
    }
    return text;
}

static inline const char *assumed(void) {
    progsg__writer out = progsg__writer_make(text, sizeof text);
    for (int i = 0; i < analysis.facts->assumption_count; i++)
        progsg__write(&out, "%s%s", i ? "; " : "", analysis.facts->assumptions[i].text);
    return text;
}

static inline const char *refusal(const char *source, progsg_status status) {
    CHECK(!analyse(source));
    CHECK_EQUAL(analysis.error.status, status);
    CHECK(analysis.error.line > 0 && analysis.error.column > 0);
    return analysis.error.message;
}

#define FLOATS(body) "void top(float a[64], float b[64], float x, int n) {" body "}"
#define INTS(body) "void top(int a[64], int b[64], int n) {" body "}"
#define GRID(body) "void top(float m[16][16], float v[256]) {" body "}"
#define EACH(i, n) "for (int " #i " = 0; " #i " < " #n "; " #i "++)"

#endif
