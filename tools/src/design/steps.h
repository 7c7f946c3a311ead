/* The operations that can move a schedule, with the results that each waits for. Most others are
 * constants and indices, which are ready when their region starts. */
#ifndef PROGSG__STEPS_H
#define PROGSG__STEPS_H

#include "makeup.h"

typedef struct progsg__step {
    int32_t from[4], count; /* earlier steps */
    int32_t region;
    int32_t group; /* of its access, or -1 */
    double cycles;
} progsg__step;

typedef struct progsg__steps {
    progsg__step *items;
    int32_t *before; /* how many precede each op, and the end */
} progsg__steps;

/* The op's step, but waiting for ops. An idle op of a region around it is ready before it. */
static progsg__step progsg__steps_of(const progsg__rules *rules, int32_t index,
                                     const uint8_t *is_idle) {
    const progsg__op *ops = rules->facts->ops, *op = &ops[index];
    progsg__step step = {{0}, 0, op->region, -1, op->is_index ? 0 : rules->hardware[index].cycles};
    if (op->code == PROGSG__OP_LOAD || op->code == PROGSG__OP_STORE)
        step.group = rules->group_of[op->access];
    for (int k = 0; k < 4; k++) {
        int32_t from = k < 3 ? op->in[k] : op->after;
        if (from < 0 || from >= index) continue;
        if (!is_idle[from] || index >= rules->facts->regions[ops[from].region].end_op)
            step.from[step.count++] = from;
    }
    return step;
}

/* An idle op is kept if a step waits for it, or if it ends a stretch of its region. */
PROGSG__FN progsg__steps progsg__steps_create(progsg__job *job, const progsg__rules *rules) {
    const progsg__facts *facts = rules->facts;
    uint8_t *is_idle = PROGSG__TEMP(job, uint8_t, facts->op_count);
    uint8_t *is_kept = PROGSG__TEMP(job, uint8_t, facts->op_count);
    for (int32_t i = 0; i < facts->op_count; i++) {
        progsg__step step = progsg__steps_of(rules, i, is_idle);
        is_idle[i] = !step.count && step.group < 0 && step.cycles <= 0;
        is_kept[i] =
            !is_idle[i] || i + 1 == facts->op_count || facts->ops[i + 1].region != step.region;
        for (int32_t k = 0; k < step.count; k++) is_kept[step.from[k]] = 1;
    }
    progsg__steps steps = {NULL, PROGSG__KEEP(job, int32_t, facts->op_count + 1)};
    for (int32_t i = 0; i < facts->op_count; i++)
        steps.before[i + 1] = steps.before[i] + is_kept[i];
    steps.items = PROGSG__KEEP(job, progsg__step, steps.before[facts->op_count]);
    for (int32_t i = 0; i < facts->op_count; i++) {
        if (!is_kept[i]) continue;
        progsg__step *step = &steps.items[steps.before[i]];
        *step = progsg__steps_of(rules, i, is_idle);
        for (int32_t k = 0; k < step->count; k++) step->from[k] = steps.before[step->from[k]];
    }
    return steps;
}

#endif
