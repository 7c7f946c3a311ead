/* progsg_explain: the rows of a design's plan, with the model's corrected costs, as public parts.
 * The parts stand in the rows' order, and the kernel's costs are the design's estimate. */
#ifndef PROGSG__EXPLAIN_H
#define PROGSG__EXPLAIN_H

#include "../base/json.h"
#include "../model/estimator.h"

typedef struct progsg__explain_call {
    progsg_estimator *estimator;
    const int32_t *point;
    progsg_part *parts;
    int capacity;
} progsg__explain_call;

/* Adds each region's costs to those of the regions around it. */
PROGSG__FN void progsg__explain_roll_up(const progsg__facts *facts, double *costs) {
    for (int32_t r = facts->region_count - 1; r > 0; r--)
        for (int cost = 0; cost < PROGSG__COSTS; cost++)
            costs[facts->regions[r].parent * PROGSG__COSTS + cost] +=
                costs[r * PROGSG__COSTS + cost];
}

static const char *progsg__explain_culprit(const progsg__facts *facts, const progsg__row *row) {
    if (row->culprit < 0) return "";
    if (row->limit == PROGSG__LIMIT_PORTS) return facts->arrays[row->culprit].name;
    if (row->limit != PROGSG__LIMIT_RECURRENCE) return "";
    const progsg__dependence *dependence = &facts->dependences[row->culprit];
    if (dependence->array >= 0) return facts->arrays[dependence->array].name;
    return dependence->variable ? dependence->variable->name : "";
}

static void progsg__explain_place(progsg_part *part, const char *name, progsg__place place) {
    part->name = name ? name : "";
    part->file = place.file ? place.file->name : "";
    part->line = part->last_line = place.line;
}

/* A loop that comes from a macro ends on the line of the macro's use. */
static int progsg__explain_last_line(const progsg__stmt *loop) {
    progsg__place at = loop->place;
    while (loop->span.editable && at.offset + 1 < PROGSG__MIN(loop->span.end, at.file->size))
        progsg__text_advance(&at);
    return at.line;
}

static void progsg__explain_region(const progsg__facts *facts, int32_t index,
                                   const progsg__row *row, progsg_part *parts) {
    static const char *const kinds[] = {"kernel", "loop", "call", "branch"};
    static const char *const styles[] = {"sequential", "pipelined", "unrolled", "flattened",
                                         "staged"};
    static const char *const limits[] = {"", "recurrence", "ports", "request"};
    const progsg__region *region = &facts->regions[index];
    progsg_part *part = &parts[index];
    progsg__explain_place(part, region->name, region->place);
    if (region->kind == PROGSG__REGION_LOOP && region->loop)
        part->last_line = progsg__explain_last_line(region->loop);
    part->kind = kinds[region->kind];
    part->depth = index ? parts[region->parent].depth + 1 : 0;
    part->style = styles[row->style];
    part->trips = region->trips;
    part->unroll = PROGSG__MAX(row->unroll, 1);
    part->tile = PROGSG__MAX(row->tile, 1);
    part->interval = row->style == PROGSG__STYLE_PIPELINED ? row->interval : 0;
    part->limit = limits[row->limit];
    part->culprit = progsg__explain_culprit(facts, row);
}

static void progsg__explain_array(const progsg__array *array, const progsg__row *row,
                                  progsg_part *part) {
    progsg__explain_place(part, array->name, array->variable->place);
    part->kind = "array";
    part->depth = 1;
    part->style = part->limit = part->culprit = "";
    part->banks = PROGSG__MAX(row->banks, 1);
    part->bus_bits = row->bus_bits;
}

static void progsg__explain_run(progsg__job *job, void *context) {
    const progsg__explain_call *call = (const progsg__explain_call *)context;
    const progsg__facts *facts = call->estimator->space->kernel->facts;
    int32_t count = progsg__row_count(facts);
    double *costs = PROGSG__TEMP(job, double, count *PROGSG__COSTS);
    progsg_estimate total;
    const progsg__plan *plan =
        progsg__estimator_explain(call->estimator, call->point, &total, costs);
    progsg__explain_roll_up(facts, costs);
    for (int32_t i = 0; i < count && i < call->capacity; i++) {
        const double *cost = costs + i * PROGSG__COSTS;
        const progsg__row *row = &plan->rows[i];
        progsg_part *part = &call->parts[i];
        memset(part, 0, sizeof *part);
        if (i < facts->region_count)
            progsg__explain_region(facts, i, row, call->parts);
        else
            progsg__explain_array(&facts->arrays[i - facts->region_count], row, part);
        progsg_area area = {cost[PROGSG__LUT], cost[PROGSG__FF], cost[PROGSG__DSP],
                            cost[PROGSG__BRAM]};
        part->cycles = i ? cost[PROGSG__CYCLES] : total.cycles;
        part->area = i ? area : total.area;
        part->refusal = row->refusal ? row->refusal : "";
    }
}

PROGSG_API int progsg_explain(progsg_estimator *estimator, const int32_t *point, progsg_part *parts,
                              int capacity, progsg_error *error) {
    const progsg_space *space = estimator->space;
    progsg__explain_call call = {estimator, point, parts, capacity};
    if (!progsg__job_run(&space->arena.allocator, space->arena.limit, progsg__explain_run, &call,
                         NULL, error))
        return 0;
    return progsg__row_count(space->kernel->facts);
}

#endif
