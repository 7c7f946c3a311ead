/* The pragmas that Merlin refuses, and why. A refusal of coarse parallelism or of a coarse pipeline
 * fails the run. This pass reads the circuit and never changes it.
 *
 * Merlin tries a coarse pipeline where it is asked to. Unasked, it tries one over the strips of a
 * tiled or parallel loop, on its remainder loop, and on every loop inside it. */
#ifndef PROGSG__REFUSALS_H
#define PROGSG__REFUSALS_H

#include "automatic.h"

/* What Merlin's tests say of a loop, whatever the pragmas. They compare the intervals of flat
 * addresses that iterations cover, so the columns of a matrix collide although they share nothing.
 * To update an array is to read and write it. */
typedef struct progsg__hazards {
    int32_t collides;     /* in an array that it writes */
    int32_t overwrites;   /* the intervals that it writes collide by themselves */
    int32_t updates;      /* an array from outside */
    int32_t links_stages; /* two parts of its body use such an array */
    int32_t links_strips; /* the transfers of an argument that it updates overlap between strips */
    int32_t moves_argument;
    int64_t word_trips; /* the iterations that fill whole bus words of the arguments it updates */
} progsg__hazards;

typedef struct progsg__verdict {
    int32_t is_coarse;          /* it holds a loop that Merlin does not unroll */
    int32_t is_split, in_split; /* strip-mined; inside a loop that is */
    int32_t in_copies;          /* inside a loop with a parallel factor */
    int32_t tries_body, tries_strips;
    int32_t no_copies, one_stage, linked_stages, linked_strips, split_words, nested_strips,
        tiled_copies;
    int32_t is_refused;
} progsg__verdict;

typedef struct progsg__review {
    progsg__hazards *hazards; /* a region, as are the verdicts */
    progsg__verdict *verdicts;
} progsg__review;

/* What one iteration of a loop covers of the array that is being surveyed. */
typedef struct progsg__extent {
    const progsg__access *first;
    int32_t stage; /* the child that holds the first access, or 0 */
    int32_t has_stages, is_read, is_written, is_skewed;
    double low, high, written_low, written_high;
} progsg__extent;

static void progsg__review_access(const progsg__facts *facts, const progsg__access *access,
                                  progsg__extent *extents) {
    const progsg__region *regions = facts->regions;
    double low = (double)access->flat.offset, high = low;
    int32_t declared = facts->arrays[access->array].region, stage = 0;
    for (int32_t r = access->region; r > declared; stage = r, r = regions[r].parent) {
        if (regions[r].kind != PROGSG__REGION_LOOP) continue;
        progsg__extent *extent = &extents[r];
        if (!extent->first || extent->first->array != access->array) {
            progsg__extent fresh = {access, stage, 0, 0, 0, 0, low, high, 1e30, -1e30};
            *extent = fresh;
        }
        const progsg__subscript *first = &extent->first->flat;
        extent->has_stages |= stage != extent->stage;
        extent->is_skewed |= access->flat.irregular || access->flat.unknown != first->unknown ||
                             memcmp(access->flat.stride, first->stride,
                                    (size_t)regions[r].levels * sizeof *first->stride) != 0;
        extent->low = progsg__min(extent->low, low), extent->high = progsg__max(extent->high, high);
        *(access->is_store ? &extent->is_written : &extent->is_read) = 1;
        if (access->is_store) {
            extent->written_low = progsg__min(extent->written_low, low);
            extent->written_high = progsg__max(extent->written_high, high);
        }
        double reach = (double)access->flat.stride[regions[r].levels - 1] * (regions[r].trips - 1);
        *(reach < 0 ? &low : &high) += reach;
    }
}

static void progsg__review_extent(const progsg__array *array, const progsg__region *loop,
                                  const progsg__extent *extent, progsg__hazards *hazards) {
    int64_t stride = extent->first->flat.stride[loop->levels - 1];
    double width = extent->high - extent->low + 1, pitch = fabs((double)stride);
    int is_argument = array->kind == PROGSG__ARRAY_PORT;
    int collides = extent->is_skewed || width > pitch;
    hazards->moves_argument |= is_argument && stride != 0;
    hazards->collides |= extent->is_written && collides;
    hazards->overwrites |=
        extent->is_written && extent->written_high - extent->written_low >= pitch;
    if (!extent->is_written || !extent->is_read) return;
    hazards->updates = 1;
    hazards->links_stages |= extent->has_stages;
    if (!is_argument) return;
    /* Rows are compared as boxes, and a flat array is transferred with its gaps. */
    int reads_more = extent->low < extent->written_low || extent->high > extent->written_high;
    hazards->links_strips |= array->dims > 1 ? collides && reads_more : 2 * width <= pitch;
    int64_t lanes = PROGSG__MAX(1, 512 / PROGSG__MAX(array->bits, 8));
    if (array->dims > 1) lanes = progsg__common_divisor(lanes, array->extent[array->dims - 1]);
    hazards->word_trips =
        PROGSG__MAX(hazards->word_trips, lanes / progsg__common_divisor(lanes, stride % lanes));
}

/* A local array that only this loop uses, and whose iterations pass nothing on, moves into it. */
static int progsg__review_is_private(const progsg__rules *rules, const progsg__array *array,
                                     int32_t r) {
    const progsg__region *loop = &rules->facts->regions[r];
    return array->kind == PROGSG__ARRAY_LOCAL && !rules->makeups[r].array_flow &&
           array->accesses[0] >= loop->first_access &&
           array->accesses[array->access_count - 1] < loop->end_access;
}

PROGSG__FN progsg__review *progsg__review_create(progsg__job *job, const progsg__rules *rules) {
    const progsg__facts *facts = rules->facts;
    progsg__review *review = PROGSG__KEEP(job, progsg__review, 1);
    review->hazards = PROGSG__KEEP(job, progsg__hazards, facts->region_count);
    review->verdicts = PROGSG__KEEP(job, progsg__verdict, facts->region_count);
    if (rules->target.flow != PROGSG__FLOW_MERLIN) return review;
    progsg__extent *extents = PROGSG__TEMP(job, progsg__extent, facts->region_count);
    for (int32_t index = 0; index < facts->array_count; index++) {
        const progsg__array *array = &facts->arrays[index];
        for (int32_t i = 0; i < array->access_count; i++)
            progsg__review_access(facts, &facts->accesses[array->accesses[i]], extents);
        for (int32_t i = 0; i < array->access_count; i++) {
            const progsg__access *access = &facts->accesses[array->accesses[i]];
            for (int32_t r = access->region; r > 0; r = facts->regions[r].parent)
                if (extents[r].first == access && !progsg__review_is_private(rules, array, r))
                    progsg__review_extent(array, &facts->regions[r], &extents[r],
                                          &review->hazards[r]);
        }
    }
    return review;
}

/* The iterations in one strip of a loop; all of them when it is not strip-mined. */
static double progsg__review_strip(const progsg__planner *planner, int32_t r) {
    const progsg__region_choice *choice = &planner->design->regions[r];
    double trips = planner->rules->facts->regions[r].trips;
    double factor = PROGSG__MAX(choice->unroll, 1), tile = PROGSG__MAX(choice->tile, 1);
    double strip = tile * factor < trips ? tile * factor : factor;
    return strip > 1 && strip < trips && choice->unroll != PROGSG__COMPLETE ? strip : trips;
}

static int progsg__review_has_rest(const progsg__planner *planner, int32_t r) {
    return planner->review->verdicts[r].is_split &&
           fmod(planner->rules->facts->regions[r].trips, progsg__review_strip(planner, r)) > 0;
}

/* Whether a loop holds nothing but a flattened parallel loop. Its copies then sink into that one,
 * and no dependence is tested. */
PROGSG__FN int progsg__review_sinks(const progsg__planner *planner, int32_t r) {
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__part *inner = &planner->parts[makeup->only_child];
    return makeup->only_child && progsg__is_perfect(makeup) &&
           planner->design->regions[makeup->only_child].pipeline == PROGSG__FLATTEN &&
           inner->style == PROGSG__STYLE_PIPELINED && inner->unroll > 1 && inner->rest <= 0 &&
           planner->design->regions[makeup->only_child].tile <= 1 && planner->parts[r].unroll > 1 &&
           planner->parts[r].unroll < planner->rules->facts->regions[r].trips;
}

/* A pipeline over the body needs two stages that update no array in common. A remainder is a stage
 * of its own, and so is the end of a reduction, except in a copy of the loop. */
static void progsg__review_body(const progsg__planner *planner, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    const progsg__hazards *hazards = planner->review->hazards;
    progsg__verdict *verdict = &planner->review->verdicts[r];
    int32_t stages = regions[r].statements;
    verdict->tries_body = 1;
    verdict->linked_stages = hazards[r].links_stages;
    for (int32_t c = r + 1; c < regions[r].end; c = regions[c].end) {
        int has_rest = progsg__review_has_rest(planner, c);
        int is_reduced = planner->design->regions[c].reduction == PROGSG__ON &&
                         planner->rules->makeups[c].reductions && planner->parts[c].unroll > 1 &&
                         !planner->review->verdicts[c].is_coarse;
        stages -= regions[c].loop && regions[c].loop->init; /* it counts as a statement */
        stages += has_rest + (is_reduced && !progsg__review_has_rest(planner, r));
        verdict->linked_stages |= has_rest && hazards[c].updates;
    }
    verdict->one_stage = stages < 2;
}

/* A pipeline over strips has each strip's transfers for its other stages. To write part of a bus
 * word is to read it first, which links a strip with the next. */
static void progsg__review_strips(const progsg__planner *planner, int32_t r, int is_tiled) {
    const progsg__hazards *hazards = &planner->review->hazards[r];
    progsg__verdict *verdict = &planner->review->verdicts[r];
    double strip = progsg__review_strip(planner, r), word = (double)hazards->word_trips;
    verdict->tries_strips = 1;
    verdict->linked_strips = hazards->links_strips;
    verdict->split_words = word > 1 && (is_tiled ? strip < word : fmod(strip, word) > 0);
    verdict->nested_strips = verdict->in_copies || (verdict->in_split && !is_tiled);
}

static const char *progsg__review_reason(const progsg__verdict *verdict, int is_plain) {
    if (verdict->no_copies)
        return is_plain ? "its iterations may depend on each other, so it cannot run in parallel"
                        : "only a loop with constant bounds and no jumps runs in parallel";
    if (verdict->linked_stages)
        return is_plain ? "the stages of a coarse pipeline here would update the same variable"
                        : "a coarse pipeline needs a rising counted loop without jumps";
    if (verdict->one_stage) return "a coarse pipeline here would have a single stage";
    if (verdict->linked_strips) return "the transfers of its strips overlap";
    if (verdict->split_words) return "its strips write parts of the same bus word";
    if (verdict->nested_strips) return "the strips of an outer loop already hold its transfers";
    if (verdict->tiled_copies) return "a tile of parallel copies is a pipeline with a single stage";
    return NULL;
}

/* Whether a coarse pipeline is tried over the loop's own body, or over that of its remainder. */
static int progsg__review_tries_body(const progsg__planner *planner, int32_t r, int sinks) {
    const progsg__verdict *verdict = &planner->review->verdicts[r];
    int is_asked = planner->design->regions[r].pipeline == PROGSG__ON;
    if (!verdict->is_split) return is_asked || verdict->in_split;
    return progsg__review_has_rest(planner, r) ||
           (is_asked && (sinks || planner->parts[r].is_jammed));
}

/* Why Merlin goes on without a coarse loop's pragma, or NULL. */
static const char *progsg__review_drop(const progsg__planner *planner, int32_t r) {
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    if (planner->parts[r].unroll > 1 && makeup->holds_gather)
        return "an array with an indirect index cannot be split among parallel copies";
    if (planner->design->regions[r].pipeline == PROGSG__ON &&
        (makeup->array_flow || makeup->scalar_flow))
        return "a coarse pipeline needs independent iterations";
    return NULL;
}

static void progsg__review_loop(progsg__planner *planner, int32_t r) {
    const progsg__region *region = &planner->rules->facts->regions[r];
    const progsg__region_choice *choice = &planner->design->regions[r];
    progsg__verdict *verdict = &planner->review->verdicts[r];
    int is_plain = region->is_canonical && !region->has_jump;
    int is_tiled =
        verdict->is_split && choice->tile > 1 && progsg__review_strip(planner, r) > choice->unroll;
    int sinks = progsg__review_sinks(planner, r);
    int has_copies = verdict->is_coarse && planner->parts[r].unroll > 1 && !sinks;
    if (is_tiled || (verdict->is_split && has_copies)) progsg__review_strips(planner, r, is_tiled);
    verdict->tiled_copies = is_tiled && has_copies;
    if (verdict->is_coarse && progsg__review_tries_body(planner, r, sinks)) {
        progsg__review_body(planner, r);
        is_plain &= has_copies || region->step > 0;
        verdict->linked_stages |= choice->pipeline == PROGSG__ON && !is_plain;
    }
    if (has_copies) {
        is_plain &= region->is_constant;
        verdict->no_copies = !is_plain || planner->rules->makeups[r].scalar_flow ||
                             planner->review->hazards[r].collides;
    }
    const char *reason = progsg__review_reason(verdict, is_plain);
    verdict->is_refused = reason != NULL;
    planner->plan.refusals += verdict->is_refused;
    if (!reason && verdict->is_coarse) {
        reason = progsg__review_drop(planner, r);
        planner->parts[r].is_dropped |= reason != NULL;
    }
    if (reason) planner->plan.rows[r].refusal = reason;
}

/* Finds the loops that are strip-mined, those inside them and those that stay coarse. */
static void progsg__review_nest(progsg__planner *planner, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions, *region = &regions[r];
    progsg__verdict *verdicts = planner->review->verdicts, *parent = &verdicts[region->parent];
    verdicts[r].in_split = parent->in_split || parent->is_split;
    verdicts[r].in_copies = parent->in_copies || planner->parts[region->parent].unroll > 1;
    if (planner->parts[r].in_pipeline || region->kind != PROGSG__REGION_LOOP) return;
    verdicts[r].is_split = region->is_canonical && region->starts_constant && region->step == 1 &&
                           progsg__review_strip(planner, r) < region->trips;
    if (planner->parts[r].style == PROGSG__STYLE_UNROLLED && !verdicts[r].is_split) return;
    for (int32_t up = region->parent; up > 0 && !verdicts[up].is_coarse; up = regions[up].parent)
        verdicts[up].is_coarse = 1;
}

PROGSG__FN void progsg__review_design(progsg__planner *planner) {
    const progsg__facts *facts = planner->rules->facts;
    if (planner->rules->target.flow != PROGSG__FLOW_MERLIN) return;
    memset(planner->review->verdicts, 0, (size_t)facts->region_count * sizeof(progsg__verdict));
    for (int32_t r = 1; r < facts->region_count; r++) progsg__review_nest(planner, r);
    for (int32_t r = 1; r < facts->region_count; r++)
        if (facts->regions[r].kind == PROGSG__REGION_LOOP && !planner->parts[r].in_pipeline)
            progsg__review_loop(planner, r);
}

#endif
