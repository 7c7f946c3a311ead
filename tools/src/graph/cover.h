/* Decides whether every element that a load reads in one iteration of a loop was written earlier
 * in that same iteration, as a temporary buffer's are. When in doubt the answer is no. */
#ifndef PROGSG__COVER_H
#define PROGSG__COVER_H

#include "shape.h"

enum { PROGSG__COVER_LOOKBACK = 16 };

/* The guard under which a node runs, in the body of a loop around it. */
static const progsg__ir_guard *progsg__cover_guard(const progsg__ir_node *node,
                                                   const progsg__ir_scope *loop) {
    const progsg__ir_guard *guard = node->access->guard;
    for (const progsg__ir_scope *inner = node->scope->loop; inner != loop;
         inner = inner->parent->loop)
        guard = inner->guard;
    return guard;
}

static int progsg__cover_is_always(const progsg__ir_guard *guard) {
    return !guard->holds || progsg__ir_equals(guard->holds, 1);
}

/* Whether a store runs, in all iterations of its own loops, whenever the load does. */
static int progsg__cover_precedes(const progsg__ir_node *store, const progsg__ir_node *load,
                                  const progsg__ir_scope *common) {
    const progsg__ir_guard *guard = store->access->guard;
    for (const progsg__ir_scope *loop = store->scope->loop; loop != common;
         loop = loop->parent->loop) {
        if (!progsg__cover_is_always(guard) || !progsg__count_is_fixed(loop) || loop->most < 1)
            return 0;
        guard = loop->guard;
    }
    return progsg__cover_is_always(guard) ||
           progsg__guard_implies(progsg__cover_guard(load, common), guard);
}

/* Moves a form's counters from below a level to `sweep`. */
static void progsg__cover_split(progsg__ir_form *form, int32_t levels, progsg__ir_form *sweep) {
    progsg__form_constant(sweep, 0);
    for (int32_t i = form->count - 1; i >= 0; i--) {
        progsg__ir_node *symbol = form->symbol[i];
        if (symbol->kind == PROGSG__IR_COUNTER && symbol->varies >> levels)
            (void)progsg__form_add_node(sweep, progsg__form_take(form, symbol), symbol);
    }
}

/* Whether a sum of counters takes every value between its bounds. */
static int progsg__cover_is_dense(progsg__ir_form sweep) {
    double span = 1;
    for (int32_t i = sweep.count - 1; i >= 0; i--) {
        if (fabs(sweep.factor[i]) > span) continue;
        span += fabs(sweep.factor[i]) * sweep.symbol[i]->range.high;
        (void)progsg__form_take(&sweep, sweep.symbol[i]);
        i = sweep.count;
    }
    return !sweep.count;
}

/* Whether each of the reader's counters has one of the writer's with its stride and no fewer trips.
 */
static int progsg__cover_matches(progsg__ir_form written, const progsg__ir_form *read) {
    for (int32_t i = 0; i < read->count; i++) {
        int32_t k = 0;
        while (k < written.count && (written.factor[k] != read->factor[i] ||
                                     written.symbol[k]->range.high < read->symbol[i]->range.high))
            k++;
        if (k == written.count) return 0;
        (void)progsg__form_take(&written, written.symbol[k]);
    }
    return 1;
}

/* For one dimension. *used collects the store's loops, none of which may serve two dimensions. */
static int progsg__cover_dimension(progsg__ir_form written, progsg__ir_form read, double length,
                                   int32_t levels, uint32_t *used) {
    progsg__ir_form sweep, own;
    progsg__cover_split(&written, levels, &sweep);
    uint32_t loops = progsg__form_varies(&sweep);
    if ((*used & loops) || progsg__form_varies(&written) >> levels) return 0;
    *used |= loops;
    if (!progsg__form_add(&read, -1, &written)) return 0;
    if (progsg__cover_is_dense(sweep)) {
        progsg__ir_range have = progsg__form_box(&sweep), need = progsg__form_range(&read);
        if (!written.count && have.low + written.offset <= 0 &&
            have.high + written.offset >= length - 1)
            return 1;
        return have.low <= need.low && need.high <= have.high;
    }
    progsg__cover_split(&read, levels, &own);
    return !read.count && read.offset == 0 && progsg__cover_matches(sweep, &own);
}

static int progsg__cover_elements(const progsg__ir_access *store, const progsg__ir_access *load,
                                  int32_t levels) {
    uint32_t used = 0;
    double elements = 1;
    int is_covered = store->forms && load->forms;
    for (int32_t d = 0; d < store->object->dims; d++) {
        double length = store->object->length[d];
        elements *= length;
        is_covered = is_covered && progsg__cover_dimension(store->forms[d], load->forms[d], length,
                                                           levels, &used);
    }
    if (is_covered || store->object->dims == 1) return is_covered;
    progsg__ir_form written, read;
    progsg__form_of(store->flat, &written);
    progsg__form_of(load->flat, &read);
    used = 0;
    return progsg__cover_dimension(written, read, elements, levels, &used);
}

PROGSG__FN int progsg__cover_load(const progsg__ir_node *load, const progsg__ir_scope *loop) {
    const progsg__ir_node *store = load->access->after;
    for (int looks = 0; looks < PROGSG__COVER_LOOKBACK && progsg__ir_inside(loop, store);
         looks++, store = store->access->earlier_store) {
        if (!progsg__live_is_access(store)) continue;
        const progsg__ir_scope *common = load->scope->loop;
        while (!progsg__ir_inside(common, store)) common = common->parent->loop;
        if (progsg__cover_precedes(store, load, common) &&
            progsg__cover_elements(store->access, load->access, common->region.levels))
            return 1;
    }
    return 0;
}

#endif
