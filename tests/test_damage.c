/* Each kind of text that the library reads: cut short, changed at random, saved in other ways and
 * read with too little memory. Each gives a result or a message, and leaks nothing. */
#include "fuzz/parsers.h"

enum { MUTATIONS = 400, ESTIMATED_EVERY = 100, FAILURES = 24 };

static const parser *current;
static progsg_text seed;

/* In a block of exactly its size, so that a sanitizer sees a read past the end. */
static progsg_status try_copy(const char *data, size_t size) {
    char *copy = (char *)memcpy(malloc(size + !size), data, size);
    progsg_text text = {copy, size, seed.name};
    progsg_status status = current->trial(text);
    if (status != PROGSG_OK) CHECK(trial_error.message[0] && status != PROGSG_OUT_OF_MEMORY);
    free(copy);
    return status;
}

static void check_accepted(const char *data, size_t size) {
    if (!CHECK_EQUAL(try_copy(data, size), PROGSG_OK))
        printf("    %s:%d: %s\n", seed.name, trial_error.line, trial_error.message);
}

static void the_seed_is_accepted(void) {
    trial_estimates = 1;
    check_accepted(seed.data, seed.size);
}

static void a_byte_order_mark_and_crlf_are_accepted(void) {
    char *saved = (char *)malloc(2 * seed.size + 8), *at = saved + sprintf(saved, "\xEF\xBB\xBF");
    trial_estimates = 0;
    for (const char *from = seed.data; *from; *at++ = *from++)
        if (*from == '\n') *at++ = '\r';
    at += sprintf(at, "\r\n\r\n");
    check_accepted(saved, (size_t)(at - saved));
    free(saved);
}

static void every_truncation_is_safe(void) {
    long live = trial_heap.live;
    trial_estimates = 0;
    for (size_t size = 0; size < seed.size && !checks_failed; size++) try_copy(seed.data, size);
    CHECK_EQUAL(trial_heap.live, live);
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

static void failed_allocations_leak_nothing(void) {
    long live = trial_heap.live;
    trial_estimates = 0;
    trial_heap.calls = 0;
    current->trial(seed);
    for (long at = 0, calls = trial_heap.calls; at < calls; at += 1 + calls / FAILURES) {
        trial_heap.calls = 0;
        trial_heap.fail_at = at;
        CHECK_EQUAL(current->trial(seed), PROGSG_OUT_OF_MEMORY);
        CHECK_EQUAL(trial_heap.live, live);
    }
    trial_heap.fail_at = -1;
}

int main(void) {
    if (!open_trials()) return 1;
    for (current = parsers; current->name; current++)
        for (const char *const *path = current->seeds; *path; path++) {
            int failed = tests_failed;
            seed = read_whole(*path);
            if (!CHECK(seed.data)) return 1;
            RUN(the_seed_is_accepted);
            if (!strstr(*path, ".txt")) RUN(a_byte_order_mark_and_crlf_are_accepted);
            RUN(every_truncation_is_safe);
            RUN(mutations_are_safe);
            RUN(failed_allocations_leak_nothing);
            if (tests_failed > failed) printf("    in %s\n", *path);
            free((void *)seed.data);
        }
    return finish();
}
