/* Prints a C program of seeded random loop nests. It counts its own iterations, and compares them
 * with the trip counts that analysis found, which are written into it. */
#include "check.h"
#include "facts.h"

static uint64_t seed = 1;

static int pick(int bound) {
    return random_below(&seed, bound);
}

/* Bounds that come out right only if every kind of control flow does. */
static const char functions[] =
    "static int branches(int v, int n) {\n"
    "    int r = 1, *p = &r;\n"
    "    if (v & 1) { r = 3; if (v > n) return r + 5; else *p += 1; } else if (v > 4 && r++) r *= "
    "3;\n"
    "    if (v == n || r-- > 3) return r;\n"
    "    return r + 2;\n"
    "}\n"
    "static int cases(int v, int n) {\n"
    "    int r = 0;\n"
    "    switch ((v + n) % 7) {\n"
    "    case 0: r = 2; case 1: case 2: r += 3; if (v & 2) break; r++;\n"
    "    default: r += 4; break;\n"
    "    case 5: return 1;\n"
    "    }\n"
    "    return r;\n"
    "}\n"
    "static int jumps(int v, int n) {\n"
    "    int r = 2;\n"
    "    if (v < 2) goto last;\n"
    "    r = 5;\n"
    "    if (v & 1) { r++; if (v < n) goto next; r = 0; }\n"
    "    r += 3;\n"
    "next: r *= 2;\n"
    "last: return r;\n"
    "}\n";

/* A small value that is not negative: a constant, or a function of the outer counters. */
static const char *operand(int level, char *text, size_t size) {
    int outer = level ? pick(level) : 0, other = level ? pick(level) : 0, number = pick(14);
    progsg__writer out = progsg__writer_make(text, size);
    switch (level ? pick(12) : 0) {
    case 3: progsg__write(&out, "v%d", outer); break;
    case 4: progsg__write(&out, "(v%d + %d)", outer, number); break;
    case 5: progsg__write(&out, "(v%d / 2 + v%d %% 3)", outer, other); break;
    case 6:
        progsg__write(&out, "(v%d + 4 < %d ? v%d + 4 : %d)", outer, number, outer, number);
        break;
    case 7: progsg__write(&out, "(v%d > %d ? v%d - %d : 0)", outer, number, outer, number); break;
    case 8: progsg__write(&out, "(v%d & 7)", outer); break;
    case 9: progsg__write(&out, "branches(v%d, %d)", outer, number); break;
    case 10: progsg__write(&out, "cases(v%d, %d)", outer, number); break;
    case 11: progsg__write(&out, "jumps(v%d, %d)", outer, number); break;
    default: progsg__write(&out, "%d", number + pick(2) * 8);
    }
    return text;
}

/* In these, T is a type, V the counter, A and B are operands, S is a step and @ starts the body.
 * Every counter stays between 0 and 255 in its body. */
static const char *const shapes[] = {
    "for (T V = A; V < B; V += S) {@}",
    "for (T V = A; V <= B; ++V) {@}",
    "for (T V = A; B > V; V = V + S) {@}",
    "for (T V = A; V < A + S; V++) {@}",
    "for (int V = A; V >= B; V -= S) {@}",
    "for (T V = A; V > B; V--) {@}",
    "for (T V = 0; V != B * S; V += S) {@}",
    "for (T V = A; V != 0; V--) {@}",
    "T V = A; while (V--) {@}",
    "for (T V = A + 1; --V;) {@}",
    "for (T V = A; V-- > B;) {@}",
    "T V = A; do {@ V += S; } while (V < B);",
    "T V = A; do {@} while (++V <= B);",
    "for (T V = S; V < B; V *= 2) {@}",
    "for (T V = A; V; V >>= 1) {@}",
    "for (T V = 0; V * V < B; V++) {@}",
    "for (unsigned char V = 250; V != S; V++) {@}",
    "for (unsigned V = S; V < 9; V--) {@}",
    "for (T V = 0; V < A && V < B; V++) {@}",
    "for (T V = 0; V < A || V < B; V++) {@}",
    "for (T V = 0; !(V >= B); V++) {@}",
    "for (T V = 0; V < 12; V++) {@ if (V == A) break; }",
    "for (T V = A;; V += S) {@ if (V >= B) break; }",
    "for (T V = 0; V < B; V++) {@ if (V % 3 == 1) continue; out[1] += V; }",
    "for (int V = 0, far = B; V < far; V++, far -= S) {@}",
    "T V = 0; while (V < B) {@ V += 1 + V / 4; }",
};

static void write_loop(progsg__writer *out, int level, int depth) {
    static const char *const types[] = {"int", "long", "unsigned", "short", "unsigned long long"};
    char a[64], b[64];
    const char *type = types[pick(PROGSG__COUNT(types))];
    int step = 1 + pick(3);
    operand(level, a, sizeof a);
    operand(level, b, sizeof b);
    progsg__write(out, "{ ENTER(%d) ", level);
    for (const char *at = shapes[pick(PROGSG__COUNT(shapes))]; *at; at++) {
        switch (*at) {
        case 'T': progsg__write(out, "%s", type); break;
        case 'V': progsg__write(out, "i%d", level); break;
        case 'A': progsg__write(out, "%s", a); break;
        case 'B': progsg__write(out, "%s", b); break;
        case 'S': progsg__write(out, "%d", step); break;
        case '@':
            progsg__write(out, " BODY(%d) int v%d = (int)i%d; out[0] ^= v%d; ", level, level, level,
                          level);
            if (level + 1 < depth) write_loop(out, level + 1, depth);
            break;
        default: progsg__write(out, "%c", *at);
        }
    }
    progsg__write(out, " LEAVE(%d) }", level);
}

static const char runner[] =
    "#include <stdio.h>\n"
    "static struct { double now, runs, total, least, most; } seen[4];\n"
    "static int passed, failed, memory[2];\n"
    "#define ENTER(k) seen[k].now = 0;\n"
    "#define BODY(k) seen[k].now++;\n"
    "#define LEAVE(k) leave(k);\n"
    "static void leave(int k) {\n"
    "    if (!seen[k].runs++) seen[k].least = seen[k].most = seen[k].now, seen[k].total = 0;\n"
    "    if (seen[k].now < seen[k].least) seen[k].least = seen[k].now;\n"
    "    if (seen[k].now > seen[k].most) seen[k].most = seen[k].now;\n"
    "    seen[k].total += seen[k].now;\n"
    "}\n"
    "static void expect(int nest, int k, double most, double least, double mean) {\n"
    "    if (!seen[k].runs) return;\n"
    "    double real = seen[k].total / seen[k].runs;\n"
    "    int ok = most == seen[k].most && least == seen[k].least &&\n"
    "             mean > real - 1e-5 && mean < real + 1e-5;\n"
    "    if (!ok) printf(\"nest%d, level %d: ran %g, %g, %g; analysis says %g, %g, %g\\n\", nest, "
    "k,\n"
    "                    seen[k].most, seen[k].least, real, most, least, mean);\n"
    "    ++*(ok ? &passed : &failed);\n"
    "    seen[k].runs = 0;\n"
    "}\n";

int main(int argc, char **argv) {
    int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 400;
    printf("%s%s", runner, functions);
    for (int n = 0; n < count; n++) {
        char nest[2048], source[3072];
        progsg__writer out = progsg__writer_make(nest, sizeof nest);
        write_loop(&out, 0, 1 + pick(3));
        out = progsg__writer_make(source, sizeof source);
        progsg__write(&out, "#define ENTER(k)\n#define BODY(k)\n#define LEAVE(k)\n");
        progsg__write(&out, "%svoid top(int out[2]) %s\n", functions, nest);
        const progsg__facts *facts = analyse(source);
        if (!facts) {
            (void)fprintf(stderr, "%s%s\n", source, analysis.error.message);
            return 1;
        }
        printf("static void nest%d(int *out) { %s\n", n, nest);
        for (int r = 1; r < facts->region_count; r++) {
            const progsg__region *loop = &facts->regions[r];
            printf("    expect(%d, %d, %.17g, %.17g, %.17g);\n", n, loop->levels - 1, loop->trips,
                   loop->trips_min, loop->trips_mean);
        }
        printf("}\n");
    }
    printf("int main(void) {\n");
    for (int n = 0; n < count; n++) printf("    nest%d(memory);\n", n);
    printf("    printf(\"%%d ok, %%d not ok\\n\", !failed && passed >= %d, failed);\n", count);
    printf("    return failed || passed < %d;\n}\n", count);
    return 0;
}
