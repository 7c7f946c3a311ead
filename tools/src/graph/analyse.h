/* From the syntax tree to the facts.
 *
 *     control.h, lower.h, copy.h                      expand the tree into SSA nodes (ir.h),
 *     access.h, memory.h, guard.h                     with its objects, pointers and branches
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

/* Lowers the kernel, and again for as long as that shows new targets of pointers. */
static void progsg__analyse_lower(progsg__ir *ir) {
    ir->moves = PROGSG__TEMP(ir->job, progsg__ir_move, PROGSG__IR_MAX_MOVES);
    progsg__ir start = *ir;
    progsg__mark mark = progsg__arena_mark(&ir->job->scratch);
    for (progsg__control_kernel(ir); ir->move_count > ir->known_moves; progsg__control_kernel(ir)) {
        start.move_count = start.known_moves = ir->move_count;
        *ir = start;
        progsg__arena_rewind(&ir->job->scratch, mark);
    }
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
    for (int32_t i = 0; i < unit->assumption_count; i++)
        progsg__ir_assume(ir, unit->assumptions[i].place, unit->assumptions[i].text);
    progsg__analyse_lower(ir);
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
