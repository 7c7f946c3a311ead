/* The pragmas that Merlin refuses, and why. */
#ifndef PROGSG__REFUSALS_H
#define PROGSG__REFUSALS_H

#include "circuit.h"

typedef struct progsg__verdict {
    int32_t is_refused;
} progsg__verdict;

typedef struct progsg__review {
    progsg__verdict *verdicts; /* a region */
} progsg__review;

PROGSG__FN progsg__review *progsg__review_create(progsg__job *job, const progsg__rules *rules) {
    progsg__review *review = PROGSG__KEEP(job, progsg__review, 1);
    review->verdicts = PROGSG__KEEP(job, progsg__verdict, rules->facts->region_count);
    return review;
}

PROGSG__FN void progsg__review_design(progsg__planner *planner) {
    for (int32_t r = 0; r < planner->rules->facts->region_count; r++) {
        const progsg__region *region = &planner->rules->facts->regions[r];
        const progsg__makeup *makeup = &planner->rules->makeups[r];
        progsg__part *part = &planner->parts[r];
        progsg__row *row = &planner->plan.rows[r];
        int is_carried = makeup->array_flow || makeup->scalar_flow;
        int is_plain = region->is_canonical && !region->has_jump;
        if (part->wants_copies && (is_carried || !is_plain || !region->is_constant))
            row->refusal = is_carried
                               ? "its iterations depend on each other, so it cannot run in parallel"
                               : "only a loop with constant bounds and no jumps runs in parallel";
        if (part->wants_stages && (is_carried || !is_plain))
            row->refusal = "a coarse pipeline needs independent iterations and no jumps";
        planner->review->verdicts[r].is_refused = row->refusal && !part->is_dropped;
        if (row->refusal || !part->wants_copies || !makeup->holds_gather) continue;
        part->is_dropped = 1;
        row->refusal = "an array with an indirect index cannot be split among parallel copies";
    }
}

#endif
