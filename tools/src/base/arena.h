/* Arenas: zeroed, aligned memory that is released all at once or back to a mark.
 * With PROGSG__EXACT_BLOCKS every push is its own block, so that sanitizers see overruns. */
#ifndef PROGSG__ARENA_H
#define PROGSG__ARENA_H

#include "../api.h"

#include <stdlib.h>
#include <string.h>

/* A part that is compiled without its users, as in a test, has functions that nothing calls. */
#ifdef __GNUC__
#define PROGSG__FN static __attribute__((unused))
#else
#define PROGSG__FN static
#endif

#define PROGSG__COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PROGSG__MIN(a, b) ((a) < (b) ? (a) : (b))
#define PROGSG__MAX(a, b) ((a) > (b) ? (a) : (b))

enum { PROGSG__ALIGN = 16, PROGSG__BLOCK_HEADER = 32, PROGSG__BLOCK_SIZE = 64 * 1024 };

typedef struct progsg__block {
    struct progsg__block *previous;
    size_t size, used; /* both include the header */
} progsg__block;

typedef struct progsg__arena {
    progsg_allocator allocator;
    progsg__block *last;
    size_t held, limit;
    int over_limit; /* why the last push failed */
} progsg__arena;

typedef struct progsg__mark {
    progsg__block *block;
    size_t used;
} progsg__mark;

/* allocator may be NULL; a limit of zero is 256 MiB. */
PROGSG__FN progsg__arena progsg__arena_make(const progsg_allocator *allocator, size_t limit) {
    progsg__arena arena;
    memset(&arena, 0, sizeof arena);
    if (allocator && allocator->alloc) arena.allocator = *allocator;
    arena.limit = limit ? PROGSG__MIN(limit, SIZE_MAX / 2) : (size_t)256 << 20;
    return arena;
}

PROGSG__FN progsg__block *progsg__arena_grow(progsg__arena *arena, size_t bytes) {
    size_t size = bytes + PROGSG__BLOCK_HEADER;
#ifndef PROGSG__EXACT_BLOCKS
    size = PROGSG__MAX(size, (size_t)PROGSG__BLOCK_SIZE);
#endif
    arena->over_limit = size > arena->limit - arena->held;
    if (arena->over_limit) return NULL;
    const progsg_allocator *heap = &arena->allocator;
    progsg__block *block =
        (progsg__block *)(heap->alloc ? heap->alloc(heap->user, size) : malloc(size));
    if (!block) return NULL;
    block->previous = arena->last;
    block->size = size;
    block->used = PROGSG__BLOCK_HEADER;
    arena->held += size;
    arena->last = block;
    return block;
}

/* Returns NULL on failure. */
PROGSG__FN void *progsg__arena_push(progsg__arena *arena, size_t count, size_t size) {
    arena->over_limit = size && count > arena->limit / size;
    if (arena->over_limit) return NULL;
    size_t bytes = count * size;
#ifndef PROGSG__EXACT_BLOCKS
    bytes = (bytes + PROGSG__ALIGN - 1) & ~(size_t)(PROGSG__ALIGN - 1);
#endif
    progsg__block *block = arena->last;
    if (!block || bytes > block->size - block->used) block = progsg__arena_grow(arena, bytes);
    if (!block) return NULL;
    void *memory = (char *)block + block->used;
    block->used += bytes;
    return memset(memory, 0, bytes);
}

PROGSG__FN progsg__mark progsg__arena_mark(const progsg__arena *arena) {
    progsg__mark mark = {arena->last, arena->last ? arena->last->used : 0};
    return mark;
}

PROGSG__FN void progsg__arena_rewind(progsg__arena *arena, progsg__mark mark) {
    const progsg_allocator *heap = &arena->allocator;
    while (arena->last != mark.block) {
        progsg__block *block = arena->last;
        arena->last = block->previous;
        arena->held -= block->size;
        if (!heap->alloc)
            free(block);
        else if (heap->release)
            heap->release(heap->user, block, block->size);
    }
    if (mark.block) mark.block->used = mark.used;
}

/* Takes the arena by value, because a handle lives inside the arena that it owns. */
PROGSG__FN void progsg__arena_free(progsg__arena arena) {
    progsg__mark start = {NULL, 0};
    progsg__arena_rewind(&arena, start);
}

#endif
