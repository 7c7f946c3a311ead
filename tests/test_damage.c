/* Each kind of text that the library reads: cut short, changed at random and read with too little
 * memory. Each gives a result or a message, and leaks nothing. */
#include "fuzz/parsers.h"

enum { MUTATIONS = 400, ESTIMATED_EVERY = 100 };

static const parser *current;
static progsg_text seed;

/* In a block of exactly its size, so that a sanitizer sees a read past the end. */
static progsg_status try_copy(const char *data, size_t size) {
    char *copy = (char *)memcpy(malloc(size + !size), data, size);
    progsg_text text = {copy, size, seed.name};
    progsg_status status = current->trial(text);
    if (status != PROGSG_OK) CHECK(trial_error.message[0]);
    if (!counted_heap.failing_call) CHECK(status != PROGSG_OUT_OF_MEMORY);
    free(copy);
    return status;
}

static progsg_status try_seed(void) {
    return try_copy(seed.data, seed.size);
}

static void the_seed_is_accepted(void) {
    trial_estimates = 1;
    if (!CHECK_EQUAL(try_seed(), PROGSG_OK))
        printf("    %s:%d: %s\n", seed.name, trial_error.line, trial_error.message);
}

static void every_truncation_is_safe(void) {
    long live = counted_heap.live;
    trial_estimates = 0;
    for (size_t size = 0; size < seed.size && !checks_failed; size++) try_copy(seed.data, size);
    CHECK_EQUAL(counted_heap.live, live);
}

static void mutations_are_safe(void) {
    static const char *const pieces[] = {
        "",  "0", "-1",  "18446744073709551616", "1e308", "\"", "\\", "(", "[", "{", "}", ",", "\n",
        "|", "<", "\xFF"};
    char *text = (char *)malloc(seed.size + 64);
    uint64_t state = 1;
    for (int i = 0; i < MUTATIONS && !checks_failed; i++) {
        size_t at = (size_t)random_below(&state, (int)seed.size);
        size_t rest = at + (size_t)random_below(&state, 3);
        int kept = rest < seed.size;
        const char *piece = i % 2 ? pieces[random_below(&state, sizeof pieces / sizeof *pieces)]
                                  : seed.data + random_below(&state, (int)seed.size);
        int size = sprintf(text, "%.*s%.*s%s", (int)at, seed.data, i % 2 ? 32 : 1 + i % 7, piece,
                           kept ? seed.data + rest : "");
        trial_estimates = i % ESTIMATED_EVERY == 0;
        try_copy(text, (size_t)size);
        if (checks_failed) puts(text);
    }
    free(text);
}

/* test_memory.c does the same for the calls that run the network. */
static void each_allocation_may_fail(void) {
    trial_estimates = 0;
    fail_each_allocation(try_seed);
}

int main(void) {
    if (!open_trials()) return 1;
    for (current = parsers; current->name; current++)
        for (const char *const *path = current->seeds; *path; path++) {
            int failed = tests_failed;
            seed = read_whole(*path);
            RUN(the_seed_is_accepted);
            RUN(every_truncation_is_safe);
            RUN(mutations_are_safe);
            RUN(each_allocation_may_fail);
            if (tests_failed > failed) printf("    in %s\n", *path);
            free((void *)seed.data);
        }
    return finish();
}
