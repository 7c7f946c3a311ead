/* From the syntax tree to the facts.
 *
 *     control.h, lower.h, copy.h, memory.h, guard.h   expand the tree into SSA nodes (ir.h)
 *     sweep.h, evolve.h, count.h, form.h, range.h     simplify them, and find ranges and forms
 *     trips.h, fit.h                                  settle the trip counts
 *     live.h, shape.h, publish.h                      write out what is left
 *     depend.h, cover.h, solve.h                      find the dependences */
#ifndef PROGSG__ANALYSE_H
#define PROGSG__ANALYSE_H

#include "control.h"
#include "depend.h"
#include "publish.h"

/* What the trip counts, extents and subscripts take on trust. */
static uint64_t progsg__analyse_rests(const progsg__ir *ir) {
    uint64_t rests = 0;
    for (const progsg__ir_scope *scope = ir->kernel; scope; scope = scope->next)
        if (scope->is_kept) rests |= scope->rests;
    for (const progsg__ir_object *object = ir->objects; object; object = object->next) {
        for (int32_t d = 0; object->number >= 0 && d < object->dims; d++)
            if (object->extent[d]) rests |= object->extent[d]->same->rests;
        for (const progsg__ir_node *node = object->first_access; node; node = node->access->next)
            if (progsg__live_is_access(node)) rests |= node->access->flat->same->rests;
    }
    return rests;
}

/* The facts live in job->keep. */
PROGSG__FN const progsg__facts *progsg__analyse(progsg__job *job, const progsg__unit *unit,
                                                const progsg_parse_options *options) {
    progsg__mark mark = progsg__arena_mark(&job->scratch);
    progsg__ir *ir = PROGSG__TEMP(job, progsg__ir, 1);
    progsg__facts *facts = PROGSG__KEEP(job, progsg__facts, 1);
    ir->job = job;
    ir->unit = facts->unit = unit;
    ir->options = options;
    ir->facts = facts;
    progsg__control_kernel(ir);
    progsg__sweep_prepare(ir);
    progsg__sweep_all(ir);
    progsg__trips_all(ir);
    progsg__live live = progsg__live_all(ir);
    progsg__depend_all(ir, &live, progsg__publish_all(ir));
    progsg__trips_note_arguments(ir, progsg__analyse_rests(ir));
    progsg__arena_rewind(&job->scratch, mark);
    return facts;
}

#endif
