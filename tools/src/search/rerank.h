/* progsg_explore_reranked: one estimator's search picks candidates, and a search by another, among
 * those alone, makes the shortlist. Both levels keep to the same budget, goal and locks. */
#ifndef PROGSG__RERANK_H
#define PROGSG__RERANK_H

#include "explore.h"

typedef struct progsg__rerank {
    const progsg_estimator *picker, *ranker;
    int candidates;
    progsg_explore_options options;
    int64_t evaluated; /* by the first level */
} progsg__rerank;

static void progsg__rerank_check(progsg__job *job, void *context) {
    progsg__rerank *call = (progsg__rerank *)context;
    if (!call->picker || !call->ranker || call->picker->space != call->ranker->space)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "reranking needs two estimators of one space");
    if (!call->picker->learning != !call->ranker->learning)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                     "only one of the two estimators has learned; give both the measurements");
    if (call->candidates < 0 || call->candidates > PROGSG__MAX_KEEP)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "candidates must be from 1 to %d, not %d",
                     (int)PROGSG__MAX_KEEP, call->candidates);
    progsg__explore_check(job, &call->options);
}

/* The caller sees one count, which goes on from the first level's. */
static int progsg__rerank_progress(void *user, const progsg_progress *progress) {
    const progsg__rerank *call = (const progsg__rerank *)user;
    progsg_progress whole = *progress;
    whole.evaluated += call->evaluated;
    whole.max_evaluations += call->evaluated;
    return call->options.progress(call->options.user, &whole);
}

/* When nothing fits by the first level's estimates, its nearest design is the one candidate. */
static progsg_explore_options progsg__rerank_options(progsg__rerank *call,
                                                     const progsg_shortlist *picked) {
    progsg_explore_options options = call->options;
    options.among = picked->nearest_point ? picked->nearest_point : picked->points;
    options.among_count = picked->nearest_point ? 1 : (size_t)picked->count;
    options.max_evaluations = (int64_t)options.among_count;
    options.max_seconds = 0;
    if (options.progress) options.progress = progsg__rerank_progress;
    options.user = call;
    return options;
}

PROGSG_API progsg_shortlist *progsg_explore_reranked(progsg_estimator *picker,
                                                     progsg_estimator *ranker, int candidates,
                                                     const progsg_explore_options *options,
                                                     progsg_error *error) {
    progsg__rerank call;
    memset(&call, 0, sizeof call);
    call.picker = picker;
    call.ranker = ranker;
    call.candidates = candidates;
    if (options) call.options = *options;
    if (!progsg__job_run(NULL, 0, progsg__rerank_check, &call, NULL, error)) return NULL;

    progsg_explore_options level = call.options;
    level.keep = candidates ? candidates : (int)PROGSG__MAX_KEEP;
    progsg_shortlist *picked = progsg_explore(picker, &level, error);
    if (!picked) return NULL;
    call.evaluated = picked->evaluated;
    level = progsg__rerank_options(&call, picked);
    progsg_shortlist *ranked = progsg_explore(ranker, &level, error);
    if (ranked) {
        ranked->evaluated += picked->evaluated;
        if (ranked->stop != PROGSG_STOP_CANCELLED) ranked->stop = picked->stop;
    }
    progsg_shortlist_free(picked);
    return ranked;
}

#endif
