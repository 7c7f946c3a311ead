/* Runs a job again and again without allocating, in memory that a rehearsal has measured.
 *
 * Every run must push the same sizes in the same order as the rehearsal did, and then none can
 * fail. An arena releases its blocks in reverse order, so each of a job's two takes them from a
 * stack. */
#ifndef PROGSG__REPLAY_H
#define PROGSG__REPLAY_H

#include "job.h"

typedef struct progsg__pile {
    progsg_allocator heap; /* for the rehearsal */
    char *room;            /* NULL in it */
    size_t used, peak;
} progsg__pile;

typedef struct progsg__replay {
    progsg__job_fn body;
    void *context;
    size_t limit;
    progsg__pile scratch, keep;
} progsg__replay;

static size_t progsg__pile_share(size_t size) {
    return (size + PROGSG__ALIGN - 1) / PROGSG__ALIGN * PROGSG__ALIGN;
}

static void *progsg__pile_take(void *user, size_t size) {
    progsg__pile *pile = (progsg__pile *)user;
    size_t start = pile->used;
    pile->used += progsg__pile_share(size);
    if (pile->room) return pile->used <= pile->peak ? pile->room + start : NULL;
    pile->peak = PROGSG__MAX(pile->peak, pile->used);
    return pile->heap.alloc ? pile->heap.alloc(pile->heap.user, size) : malloc(size);
}

static void progsg__pile_return(void *user, void *block, size_t size) {
    progsg__pile *pile = (progsg__pile *)user;
    pile->used -= progsg__pile_share(size);
    if (pile->room) return;
    if (!pile->heap.alloc)
        free(block);
    else if (pile->heap.release)
        pile->heap.release(pile->heap.user, block, size);
}

static void progsg__replay_body(progsg__job *job, void *context) {
    progsg__replay *replay = (progsg__replay *)context;
    job->keep.allocator.user = &replay->keep;
    replay->body(job, replay->context);
}

/* Nothing that the body allocates outlasts the run. error may be NULL. */
PROGSG__FN int progsg__replay_run(progsg__replay *replay, void *context, progsg_error *error) {
    progsg_allocator piles = {progsg__pile_take, progsg__pile_return, &replay->scratch};
    replay->context = context;
    return progsg__job_run(&piles, replay->limit, progsg__replay_body, replay, NULL, error);
}

/* Runs body once, with the job's allocator and limit. If it fails, so does the job. */
PROGSG__FN progsg__replay progsg__replay_rehearse(progsg__job *job, progsg__job_fn body,
                                                  void *context) {
    progsg__pile pile = {job->scratch.allocator, NULL, 0, 0};
    progsg__replay replay = {body, NULL, job->scratch.limit, pile, pile};
    if (!progsg__replay_run(&replay, context, &job->error)) progsg__job_raise(job);
    return replay;
}

/* A copy of a rehearsed replay with memory of its own, in job->keep, for one thread. */
PROGSG__FN progsg__replay progsg__replay_equip(progsg__job *job, progsg__replay replay) {
    replay.scratch.room = PROGSG__KEEP(job, char, replay.scratch.peak);
    replay.keep.room = PROGSG__KEEP(job, char, replay.keep.peak);
    return replay;
}

#endif
