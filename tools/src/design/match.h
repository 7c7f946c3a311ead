/* Fits a Vitis point's open partitions to its unrolling and pipelining, so that search can move a
 * loop and its arrays together. It only proposes: the flow rules judge the result. */
#ifndef PROGSG__MATCH_H
#define PROGSG__MATCH_H

#include "../base/hash.h"
#include "space.h"

enum { PROGSG__MATCH_INDICES = 256, PROGSG__MATCH_ANSWERS = 1 << 12 };

/* A search asks about the same copies of the same accesses again and again. */
typedef struct progsg__match_answer {
    uint64_t question; /* 0: none */
    int32_t mode, number;
} progsg__match_answer;

/* The indices along one dimension that one iteration of a pipeline uses, ascending. */
typedef struct progsg__demand {
    int32_t indices[PROGSG__MATCH_INDICES];
    int32_t count;
    int32_t moves; /* what they move by between iterations; 0 when they stay */
} progsg__demand;

/* Fills, by level, how many copies of each loop around a region run at once. Returns the region
 * whose iteration holds them all. */
static int32_t progsg__match_copies(const progsg__facts *facts, const progsg__design *design,
                                    int32_t region, int32_t *copies) {
    int32_t pipelined = -1, home = -1;
    for (int32_t r = region; r >= 0; r = facts->regions[r].parent)
        if (design->regions[r].pipeline == PROGSG__ON) pipelined = r;
    for (int32_t r = region; r >= 0; r = facts->regions[r].parent) {
        const progsg__region *loop = &facts->regions[r];
        if (loop->kind != PROGSG__REGION_LOOP) continue;
        int32_t unroll = design->regions[r].unroll;
        int is_whole = unroll == PROGSG__COMPLETE || (pipelined >= 0 && r > pipelined);
        double count = is_whole ? loop->trips : PROGSG__MIN((double)unroll, loop->trips);
        /* Copies of a loop around another loop run one after the other. */
        if (home >= 0 || count < 1) count = 1;
        copies[loop->levels - 1] = (int32_t)PROGSG__MIN(count, (double)PROGSG__MATCH_INDICES);
        if (home < 0 && count < loop->trips) home = r;
    }
    return PROGSG__MAX(home, 0);
}

static void progsg__match_add(progsg__demand *demand, int64_t index, int64_t extent) {
    if (index < 0 || index >= extent) index = (index % extent + extent) % extent;
    int32_t value = (int32_t)index, at = 0;
    for (int32_t step = PROGSG__MATCH_INDICES / 2; step; step /= 2)
        if (at + step <= demand->count && demand->indices[at + step - 1] <= value) at += step;
    if (at && demand->indices[at - 1] == value) return;
    memmove(demand->indices + at + 1, demand->indices + at,
            (size_t)(demand->count++ - at) * sizeof value);
    demand->indices[at] = value;
}

/* Adds the indices of one access's copies, counting through them as an odometer does. */
static void progsg__match_access(progsg__demand *demand, const progsg__subscript *subscript,
                                 const int32_t *copies, int32_t levels, int64_t extent) {
    int32_t counters[PROGSG__MAX_LEVELS] = {0}, level = 0;
    int64_t index = subscript->offset % extent, strides[PROGSG__MAX_LEVELS] = {0};
    for (int32_t i = 0; i < levels; i++) strides[i] = subscript->stride[i] % extent;
    for (int n = 0; n < 2 * PROGSG__MATCH_INDICES && level >= 0; n++) {
        if (demand->count == PROGSG__MATCH_INDICES) return;
        progsg__match_add(demand, index, extent);
        for (level = levels - 1; level >= 0; level--) {
            int64_t stride = strides[level];
            index += stride;
            if (stride && ++counters[level] < copies[level]) break;
            index -= stride * counters[level];
            counters[level] = 0;
        }
    }
}

/* The widest demand that any iteration makes on an array's dimension. */
static void progsg__match_demand(const progsg__facts *facts, const progsg__design *design,
                                 const progsg__array *array, int32_t dim, progsg__demand *widest) {
    int64_t extent = PROGSG__MIN(array->extent[dim], (int64_t)INT32_MAX);
    int32_t last_home = -1;
    progsg__demand demand;
    widest->count = widest->moves = demand.count = demand.moves = 0;
    for (int32_t i = 0; i < array->access_count; i++) {
        const progsg__access *access = &facts->accesses[array->accesses[i]];
        const progsg__subscript *subscript = &access->subscripts[dim];
        int32_t copies[PROGSG__MAX_LEVELS] = {0};
        int32_t home = progsg__match_copies(facts, design, access->region, copies);
        int32_t level = facts->regions[home].levels - 1;
        if (home != last_home) demand.count = 0;
        last_home = home;
        demand.moves =
            level < 0 ? 0 : (int32_t)(subscript->stride[level] % extent * copies[level] % extent);
        progsg__match_access(&demand, subscript, copies, facts->regions[access->region].levels,
                             extent);
        if (demand.count > widest->count) *widest = demand;
    }
}

/* Lower is better: first the cycles that the fullest bank needs, then the number of banks, which
 * count double when indices change banks between iterations, since that takes multiplexers. */
static double progsg__match_cost(const progsg__demand *demand, int64_t extent, int32_t type,
                                 int64_t banks, int ports) {
    uint16_t uses[PROGSG__MATCH_INDICES] = {0};
    int fullest = 1;
    if (type == PROGSG__VALUE_COMPLETE) banks = extent;
    int is_block = type == PROGSG__VALUE_BLOCK;
    uint32_t divisor =
        (uint32_t)PROGSG__MIN(is_block ? (extent - 1) / banks + 1 : banks, INT32_MAX);
    for (int32_t i = 0; i < demand->count && banks < extent; i++) {
        uint32_t index = (uint32_t)demand->indices[i];
        int count = ++uses[(is_block ? index / divisor : index % divisor) % PROGSG__MATCH_INDICES];
        fullest = PROGSG__MAX(fullest, count);
    }
    int is_steady = type == PROGSG__VALUE_CYCLIC ? demand->moves % banks == 0 : !demand->moves;
    return ceil((double)fullest / ports) * 1e10 + (double)banks * (is_steady || banks == 1 ? 1 : 2);
}

/* The values that an operand can take: its options, or its one literal value. */
static const int32_t *progsg__match_options(const progsg_space *space,
                                            const progsg__operand *operand, int32_t *count) {
    *count = operand->parameter < 0 ? 1 : space->parameters[operand->parameter].option_count;
    return operand->parameter < 0 ? &operand->value : space->parameters[operand->parameter].options;
}

static void progsg__match_choose(const progsg_space *space, const progsg__directive *directive,
                                 const progsg__demand *demand, int64_t extent, int ports,
                                 progsg__match_answer *answer) {
    const progsg__operand *mode = &directive->operands[PROGSG__OPERAND_MODE];
    const progsg__operand *number = &directive->operands[PROGSG__OPERAND_NUMBER];
    int32_t mode_count, number_count;
    const int32_t *modes = progsg__match_options(space, mode, &mode_count);
    const int32_t *numbers = progsg__match_options(space, number, &number_count);
    double least = 1e300;
    for (int32_t i = 0; i < mode_count * number_count; i++) {
        int32_t value = modes[i / number_count], factor = numbers[i % number_count];
        int32_t type = progsg__value_word(value);
        int32_t banks = type != value                  ? progsg__value_banks(value)
                        : type <= PROGSG__VALUE_CYCLIC ? PROGSG__MAX(factor, 1)
                                                       : 1;
        double cost = progsg__match_cost(demand, extent, type, banks, ports);
        if (cost >= least) continue;
        least = cost;
        answer->mode = value;
        answer->number = factor;
    }
}

/* Folds into hash all that progsg__match_demand reads of the design. */
static uint64_t progsg__match_question(const progsg__facts *facts, const progsg__design *design,
                                       const progsg__array *array, int32_t dim, uint64_t hash) {
    int32_t copies[PROGSG__MAX_LEVELS] = {0}, region = -1;
    for (int32_t i = 0; i < array->access_count; i++) {
        const progsg__access *access = &facts->accesses[array->accesses[i]];
        if (access->region != region) {
            region = access->region;
            hash = progsg__hash_mix(hash,
                                    (uint64_t)progsg__match_copies(facts, design, region, copies));
        }
        for (int32_t level = 0; level < facts->regions[region].levels; level++)
            if (access->subscripts[dim].stride[level])
                hash = progsg__hash_mix(hash, (uint64_t)copies[level]);
    }
    return hash | 1;
}

static void progsg__match_dimension(const progsg_space *space, const progsg__design *design,
                                    progsg__match_answer *answers,
                                    const progsg__directive *directive, const progsg__array *array,
                                    int32_t dim, int ports, int32_t *point) {
    const progsg__facts *facts = space->facts;
    const progsg__operand *operands = directive->operands;
    int32_t subject[] = {(int32_t)(directive - space->directives), (int32_t)(array - facts->arrays),
                         dim, ports};
    uint64_t question = progsg__match_question(facts, design, array, dim,
                                               progsg__hash_point(subject, PROGSG__COUNT(subject)));
    progsg__match_answer *answer = &answers[question / 2 % PROGSG__MATCH_ANSWERS];
    if (answer->question != question) {
        progsg__demand demand;
        progsg__match_demand(facts, design, array, dim, &demand);
        progsg__match_choose(space, directive, &demand, array->extent[dim], ports, answer);
        answer->question = question;
    }
    if (operands[PROGSG__OPERAND_MODE].parameter >= 0)
        point[operands[PROGSG__OPERAND_MODE].parameter] = answer->mode;
    if (operands[PROGSG__OPERAND_NUMBER].parameter >= 0)
        point[operands[PROGSG__OPERAND_NUMBER].parameter] = answer->number;
}

static int progsg__match_concerns(const progsg__facts *facts, const progsg__parameter *moved,
                                  const progsg__array *array) {
    for (int32_t r = 0; r < moved->region_count; r++) {
        const progsg__region *region = &facts->regions[moved->regions[r]];
        for (int32_t i = 0; i < array->access_count; i++)
            if (array->accesses[i] >= region->first_access &&
                array->accesses[i] < region->end_access)
                return 1;
    }
    return 0;
}

/* After a move of parameter, sets the partitions of the arrays that its loop uses (with -1, of all
 * arrays) to the fewest banks that serve an iteration at once, when a bank serves `ports` (1 or 2)
 * indices a cycle. design is scratch space, and so are the PROGSG__MATCH_ANSWERS answers, which are
 * zero before their first use with a space. Repair the point before and after. */
PROGSG__FN void progsg__space_match(const progsg_space *space, progsg__design *design,
                                    progsg__match_answer *answers, int32_t *point,
                                    int32_t parameter, int ports) {
    const progsg__facts *facts = space->facts;
    progsg__design_set(design, space, point);
    for (int32_t d = 0; d < space->directive_count; d++) {
        const progsg__directive *directive = &space->directives[d];
        if (directive->kind != PROGSG__PARAMETER_PARTITION || directive->gate < 0) continue;
        for (int32_t t = 0; t < directive->target_count; t++) {
            const progsg__alias *alias = &facts->aliases[directive->targets[t]];
            const progsg__array *array = &facts->arrays[alias->array];
            int32_t dim = progsg__operand_value(directive, PROGSG__OPERAND_DIM, point), first;
            int32_t last = progsg__partition_dims(facts, alias, dim, &first) - 1;
            if (last < first ||
                (parameter >= 0 &&
                 !progsg__match_concerns(facts, &space->parameters[parameter], array)))
                continue;
            progsg__match_dimension(space, design, answers, directive, array, last, ports, point);
            break;
        }
    }
}

#endif
