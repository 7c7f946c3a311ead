/* random_macros SEED prints a valid program of random macros, their uses, and #if lines. */
#include "check.h"

#include <stdlib.h>

enum { MACROS = 6, GROUPS = 40 };

static uint64_t state;
static int group, arity[MACROS]; /* -1: no parentheses; 3: one parameter and the rest */

static int below(int bound) {
    return random_below(&state, bound);
}

/* parameters is the arity of the macro being defined, or -2 outside any. */
static void print_items(int depth, int parameters);

static void print_parameter(int parameters) {
    if (parameters == 3)
        printf("%s", below(2) ? "p0" : "__VA_ARGS__");
    else
        printf("p%d", below(parameters));
}

/* An argument is empty or begins with a word, so that `k ## argument` is a word. */
static void print_use(int depth, int parameters) {
    int macro = below(MACROS), count = arity[macro] == 3 ? 2 + below(2) : arity[macro];
    printf("G%d_%d", group, macro);
    if (count < 0) return;
    printf("(");
    for (int i = 0; i < count; i++) {
        printf("%s", i ? "," : "");
        if (!below(6) && arity[macro] != 3) continue;
        if (below(2)) {
            printf("a ");
            print_items(parameters < -1 ? depth - 1 : 0, parameters);
        }
        int other = below(MACROS);
        if (arity[other] < 0) printf(" G%d_%d", group, other);
        printf("%s", arity[other] < 0 && below(2) ? " c" : arity[other] < 0 ? "" : " b");
    }
    printf(")");
}

static void print_items(int depth, int parameters) {
    static const char *const plain[] = {"x", "1", "+", "\"s\\n\"", "'\"'", "(y, z)", "<<"};
    for (int count = below(4); count >= 0; count--) {
        int kind = below(parameters > 0 ? 8 : 4);
        if (kind < 2 && depth > 0) {
            print_use(depth, parameters);
        } else if (kind == 2) {
            printf("G%d_%d ;", group, below(MACROS));
        } else if (kind < 4) {
            printf("%s", plain[below(7)]);
        } else if (kind == 4 && depth == 2) {
            printf("#");
            print_parameter(parameters);
        } else if (kind == 5 && depth == 2) {
            printf("k ## p0");
        } else { /* commas in the rest must not split an outer argument */
            printf("%s", parameters == 3 ? "(" : "");
            print_parameter(parameters);
            printf("%s", parameters == 3 ? ")" : "");
        }
        printf(" ");
    }
}

static void print_condition(int depth) {
    static const char *const signs[] = {
        "+", "-", "&", "|", "^", "<", "<=", ">", "==", "!=", "&&", "||", "*"};
    static const char *const leaves[] = {
        "0", "1", "7", "3u", "0x10", "'a'", "none", "defined none", "defined(G0_0)"};
    int kind = depth ? below(6) : 0;
    if (kind == 0) {
        printf("%s", leaves[below(9)]);
        return;
    }
    printf("%c(", " -~!"[below(4)]);
    print_condition(depth - 1);
    if (kind == 1) {
        printf(" %s %d", below(2) ? "/" : "%", 1 + below(5));
    } else if (kind == 2) {
        printf(" ? ");
        print_condition(depth - 1);
        printf(" : ");
        print_condition(depth - 1);
    } else {
        for (int i = 3; i <= kind && i < 5; i++) {
            printf(" %s ", signs[below(depth > 1 ? 12 : 13)]);
            print_condition(depth - 1);
        }
    }
    printf(")");
}

int main(int argc, char **argv) {
    static const char *const heads[] = {"", "()", "(p0)", "(p0, p1)", "(p0, ...)"};
    state = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    for (group = 0; group < GROUPS; group++) {
        for (int i = 0; i < MACROS; i++) arity[i] = below(5) - 1;
        for (int i = 0; i < MACROS; i++) {
            printf("#define G%d_%d%s ", group, i, heads[arity[i] + 1]);
            print_items(2, arity[i]);
            printf("\n");
        }
        print_items(2, -2);
        printf(";\n#if ");
        print_condition(3);
        printf("\nyes\n#elif ");
        print_condition(2);
        printf("\nsecond\n#else\nno\n#endif\n");
    }
    return 0;
}
