/* An allocator that counts its calls and live bytes, and fails on request. */
#ifndef HEAP_H
#define HEAP_H

#include <stdlib.h>

typedef struct test_heap {
    long calls, fail_at, live;
    int stays_failed;
} test_heap;

static inline void *heap_alloc(void *user, size_t size) {
    test_heap *heap = (test_heap *)user;
    long call = heap->calls++;
    if (call == heap->fail_at || (heap->stays_failed && call > heap->fail_at)) return NULL;
    heap->live += (long)size;
    return malloc(size);
}

static inline void heap_release(void *user, void *block, size_t size) {
    ((test_heap *)user)->live -= (long)size;
    free(block);
}

#endif
