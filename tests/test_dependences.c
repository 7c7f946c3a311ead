/* The dependences of random loop nests, against brute force. */
#include "analysis.h"

enum { LEVELS = 3, SIDE = 200, MOST_REFERENCES = 80 };

/* Loop k runs from `start`, or from the counter outside it, up to `end`. */
typedef struct nest {
    int start[LEVELS], follows[LEVELS], step[LEVELS], end[LEVELS];
    int count, subscript[MOST_REFERENCES][2][LEVELS + 1]; /* even references load, odd ones store */
    int runs, iteration[512][LEVELS], element[512][MOST_REFERENCES];
} nest;

static void run_nest(nest *n, int level, int *counter, int *iteration) {
    if (level == LEVELS) {
        memcpy(n->iteration[n->runs], iteration, sizeof n->iteration[0]);
        for (int r = 0; r < n->count; r++) {
            int element = 0;
            for (int d = 0; d < 2; d++) {
                element = element * SIDE + n->subscript[r][d][LEVELS];
                for (int k = 0; k < LEVELS; k++) element += n->subscript[r][d][k] * counter[k];
            }
            n->element[n->runs][r] = element;
        }
        n->runs++;
        return;
    }
    counter[level] = n->follows[level] ? counter[level - 1] : n->start[level];
    for (iteration[level] = 0; counter[level] < n->end[level]; counter[level] += n->step[level]) {
        run_nest(n, level + 1, counter, iteration);
        iteration[level]++;
    }
}

/* The shortest distance of a kind that a level carries, or 0. */
static int brute_force(const nest *n, int level, progsg__dependence_kind kind) {
    int best = 0;
    for (int x = 0; x < n->runs; x++) {
        for (int y = x + 1; y < n->runs; y++) {
            if (memcmp(n->iteration[x], n->iteration[y], (size_t)level * sizeof(int)) != 0) break;
            int distance = n->iteration[y][level] - n->iteration[x][level];
            if (!distance || (best && distance >= best)) continue;
            for (int r = kind != PROGSG__DEPENDENCE_ANTI; r < n->count; r += 2)
                for (int s = kind != PROGSG__DEPENDENCE_FLOW; s < n->count; s += 2)
                    if (n->element[x][r] == n->element[y][s]) best = distance;
        }
    }
    return best;
}

/* All loads come before all stores, so that none is forwarded. */
static void write_nest(const nest *n, int is_flat, progsg__writer *out) {
    progsg__write(out, "void top(int a[%d]%s) {", is_flat ? SIDE * SIDE : SIDE,
                  is_flat ? "" : "[200]");
    for (int k = 0; k < LEVELS; k++)
        progsg__write(out, "for (int i%d = %s%d; i%d < %d; i%d += %d)", k, n->follows[k] ? "i" : "",
                      n->follows[k] ? k - 1 : n->start[k], k, n->end[k], k, n->step[k]);
    progsg__write(out, "{ int s = 0;");
    for (int is_store = 0; is_store < 2; is_store++) {
        for (int r = is_store; r < n->count; r += 2) {
            progsg__write(out, "%sa[(", is_store ? "" : "s += ");
            for (int d = 0; d < 2; d++) {
                const int *factor = n->subscript[r][d];
                progsg__write(out, "%d * i0 + %d * i1 + %d * i2 + %d%s", factor[0], factor[1],
                              factor[2], factor[3],
                              d         ? ")]"
                              : is_flat ? ") * 200 + ("
                                        : ")][(");
            }
            progsg__write(out, "%s;", is_store ? " = s" : "");
        }
    }
    progsg__write(out, "} }");
}

/* In a simple nest, each subscript follows one counter. */
static void make_nest(nest *n, int count, int is_simple, uint64_t *seed) {
    static const int factors[] = {0, 0, 0, 1, 1, 1, -1, 2, 3, 4};
    int counter[LEVELS], iteration[LEVELS], is_uniform = random_below(seed, 2);
    memset(n, 0, sizeof *n);
    n->count = count;
    for (int k = 0; k < LEVELS; k++) {
        n->start[k] = random_below(seed, 2);
        n->follows[k] = k && random_below(seed, 3) == 0;
        n->step[k] = 1 + (random_below(seed, 4) == 0);
        n->end[k] = 2 + random_below(seed, count > 8 ? 3 : 6);
    }
    for (int r = 0; r < count; r++) {
        for (int d = 0; d < 2; d++) {
            int followed = random_below(seed, LEVELS);
            for (int k = 0; k < LEVELS; k++) {
                int factor = is_simple ? k == followed : factors[random_below(seed, 10)];
                n->subscript[r][d][k] = r && is_uniform ? n->subscript[0][d][k] : factor;
            }
            n->subscript[r][d][LEVELS] = 30 + random_below(seed, count > 8 ? 40 : 4);
        }
    }
    run_nest(n, 0, counter, iteration);
}

static void dependences_match_brute_force(void) {
    static nest n;
    static char source[8192];
    uint64_t seed = 7;
    int questions[2] = {0, 0}, exact[2] = {0, 0};
    for (int round = 0; round < 600; round++) {
        int is_simple = random_below(&seed, 2);
        make_nest(&n, round % 30 ? 2 + 2 * random_below(&seed, 2) : MOST_REFERENCES, is_simple,
                  &seed);
        progsg__writer out = progsg__writer_make(source, sizeof source);
        write_nest(&n, random_below(&seed, 2), &out);
        const progsg__facts *facts = facts_of(source);
        for (int question = 0; question < 3 * LEVELS; question++) {
            progsg__dependence_kind kind = (progsg__dependence_kind)(question % 3);
            const progsg__region *loop = &facts->regions[1 + question / 3];
            int real = brute_force(&n, question / 3, kind), found = 0;
            for (int i = loop->first_dependence; i < loop->end_dependence; i++) {
                const progsg__dependence *item = &facts->dependences[i];
                if (item->kind == kind && (!found || item->distance < found))
                    found = item->distance;
            }
            must_hold(!real || (found && found <= real), source);
            questions[is_simple] += n.count < MOST_REFERENCES;
            exact[is_simple] += n.count < MOST_REFERENCES && found == real;
        }
    }
    CHECK_NEAR((double)exact[0] / questions[0], 1, 0.1);
    CHECK_NEAR((double)exact[1] / questions[1], 1, 0.02);
}

int main(void) {
    RUN(dependences_match_brute_force);
    return finish();
}
