/* An allocator that counts its calls and live bytes, and a sweep that fails each call in turn.
 * In the sanitizers' build every push onto an arena is such a call. */
#ifndef HEAP_H
#define HEAP_H

#include "../tools/src/api.h"

#include "check.h"

#include <stdlib.h>

typedef struct test_heap {
    long calls, live;
    long failing_call; /* from 1; zero: none fails */
} test_heap;

static test_heap counted_heap;

static inline void *heap_alloc(void *user, size_t size) {
    test_heap *own = (test_heap *)user;
    if (++own->calls == own->failing_call) return NULL;
    own->live += (long)size;
    return malloc(size);
}

static inline void heap_release(void *user, void *block, size_t size) {
    ((test_heap *)user)->live -= (long)size;
    free(block);
}

static const progsg_allocator counted_allocator = {heap_alloc, heap_release, &counted_heap};

/* work allocates from `counted_allocator`, and frees what it makes. Each failure must be reported,
 * leak nothing and be the last call. So a lasting failure runs exactly as this one-off failure
 * does. */
static inline void fail_each_allocation(progsg_status (*work)(void)) {
    if (!CHECK_EQUAL(work(), PROGSG_OK)) return;
    long live = counted_heap.live, before = counted_heap.calls;
    CHECK_EQUAL(work(), PROGSG_OK);
    long count = counted_heap.calls - before;
    CHECK(count > 0);
    for (long call = 1; call <= count && !checks_failed; call++) {
        counted_heap.failing_call = counted_heap.calls + call;
        CHECK_EQUAL(work(), PROGSG_OUT_OF_MEMORY);
        CHECK_EQUAL(counted_heap.calls, counted_heap.failing_call);
        CHECK_EQUAL(counted_heap.live, live);
        if (checks_failed) printf("    when allocation %ld of %ld fails\n", call, count);
    }
    counted_heap.failing_call = 0;
    CHECK_EQUAL(work(), PROGSG_OK);
    CHECK_EQUAL(counted_heap.live, live);
}

#endif
