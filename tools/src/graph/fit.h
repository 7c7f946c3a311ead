/* Gives values to unknown arguments that bound loops: the largest that keep every subscript inside
 * its array's declared extent. Each value is listed as an assumption. */
#ifndef PROGSG__FIT_H
#define PROGSG__FIT_H

#include "sweep.h"

enum {
    PROGSG__FIT_MAX_BOUNDS = 32,
    PROGSG__FIT_SEARCHED_NODES = 1 << 14, /* the largest kernel in which values are tried */
    PROGSG__FIT_SEARCHED_VALUE = 1 << 24
};

/* An unknown loop bound, and the largest value that keeps subscripts inside their arrays. */
typedef struct progsg__fit_bound {
    progsg__ir_node *symbol;
    const progsg__ir_scope *loop;
    const progsg__ir_node *access;
    double value;
} progsg__fit_bound;

PROGSG__FN double progsg__fit_clause(const progsg__pragma *pragma, const char *key,
                                     double otherwise) {
    const progsg__clause *clause = progsg__ir_clause(pragma, key);
    if (!clause || !clause->value) return otherwise;
    progsg__ir_range value = progsg__range_literal(clause->value, progsg__ir_integer_type(64, 0));
    return value.is_exact && value.low >= 0 ? value.low : otherwise;
}

/* Its loop_tripcount pragma, if that gives a largest count. */
PROGSG__FN const progsg__pragma *progsg__fit_pragma(const progsg__ir_scope *loop) {
    const progsg__stmt *stmt = loop->region.loop;
    const progsg__pragma *pragma = !stmt ? NULL : stmt->tripcount ? stmt->tripcount : stmt->pragmas;
    for (; pragma; pragma = pragma->next)
        if (strcmp(pragma->name, "loop_tripcount") == 0 &&
            progsg__fit_clause(pragma, "max", -1) >= 0)
            break;
    return pragma;
}

/* An argument of unknown value that a node is computed from. */
PROGSG__FN progsg__ir_node *progsg__fit_argument(progsg__ir_node *node, int depth) {
    node = node->same;
    if (node->range.is_exact || node->is_index) return NULL;
    progsg__ir_node *found = node->argument ? node : NULL;
    for (int k = 0; k < 3 && !found && depth < 6; k++)
        if (node->in[k]) found = progsg__fit_argument(node->in[k], depth + 1);
    return found;
}

static progsg__fit_bound *progsg__fit_find(progsg__fit_bound *bounds,
                                           const progsg__ir_node *symbol) {
    while (bounds->symbol && bounds->symbol != symbol) bounds++;
    return bounds;
}

/* Limits the unknown bounds in one subscript. Where it has several, as i * 64 + j does, each but
 * the last must stay below the next one's factor. */
static void progsg__fit_subscript(progsg__fit_bound *bounds, const progsg__ir_node *access,
                                  int32_t d) {
    const progsg__ir_node *extent = access->access->object->extent[d];
    if (!extent || !extent->same->range.is_exact) return;
    progsg__ir_form form, open;
    progsg__form_of(access->access->index[d], &form);
    while (progsg__form_raise(&form)) continue;
    open = form;
    for (int32_t i = open.count - 1; i >= 0; i--) {
        int is_bound = open.factor[i] > 0 && progsg__fit_find(bounds, open.symbol[i])->symbol;
        (void)progsg__form_take(is_bound ? &form : &open, open.symbol[i]);
    }
    double room = extent->same->range.low - 1 - progsg__form_box(&form).high;
    while (open.count && room > -1e24) {
        int32_t least = 0;
        for (int32_t i = 1; i < open.count; i++)
            if (open.factor[i] < open.factor[least]) least = i;
        progsg__fit_bound *bound = progsg__fit_find(bounds, open.symbol[least]);
        double factor = progsg__form_take(&open, bound->symbol), span = room;
        for (int32_t i = 0; i < open.count; i++) span = fmin(span, open.factor[i]);
        double value = floor(span / factor + 1e-6);
        if (value < (open.count ? 2 : 1)) return;
        room -= value * factor;
        /* An access under a condition may be kept inside by it, so the others count first. */
        int rank = bound->access ? !access->guard->parent - !bound->access->guard->parent : 1;
        if (rank < 0 || (rank == 0 && value >= bound->value)) continue;
        bound->access = access;
        bound->value = value;
    }
}

static void progsg__fit_give(progsg__ir *ir, const progsg__fit_bound *bound) {
    progsg__ir_node *symbol = bound->symbol;
    char text[256];
    progsg__writer out = progsg__writer_make(text, sizeof text);
    symbol->range = progsg__range_real(fmin(bound->value, progsg__range_of_type(symbol->type).high),
                                       symbol->type);
    symbol->given = PROGSG__IR_FITTED;
    if (symbol->argument)
        progsg__write(&out, "argument '%s'", symbol->argument->name);
    else
        progsg__write(&out, "the bound of loop '%s'", bound->loop->region.name);
    progsg__write(&out, " is %.0f (the most that fits in '%s')", symbol->range.low,
                  bound->access->access->object->name);
    progsg__ir_assume(ir, bound->loop->region.place, text);
}

static int progsg__fit_is_wanted(const progsg__ir_scope *loop) {
    return loop->bound && !loop->is_dead && loop->most >= PROGSG__IR_OPEN &&
           !progsg__fit_pragma(loop);
}

/* Gives values to the arguments, or else the functions of arguments, that bound uncounted loops. */
static void progsg__fit_linear(progsg__ir *ir, int plain) {
    progsg__fit_bound bounds[PROGSG__FIT_MAX_BOUNDS + 1];
    memset(bounds, 0, sizeof bounds);
    for (const progsg__ir_scope *loop = ir->kernel; loop; loop = loop->next) {
        if (!progsg__fit_is_wanted(loop)) continue;
        for (int32_t i = 0; i < loop->bound->rest.count; i++) {
            progsg__ir_node *symbol = loop->bound->rest.symbol[i];
            progsg__fit_bound *bound = progsg__fit_find(bounds, symbol);
            if (symbol->is_data || symbol->varies || symbol->is_constant || bound->symbol ||
                (plain && !symbol->argument) || bound == bounds + PROGSG__FIT_MAX_BOUNDS)
                continue;
            bound->symbol = symbol;
            bound->loop = loop;
        }
    }
    if (!bounds[0].symbol) return;
    for (const progsg__ir_node *node = ir->kernel->enter; node; node = node->next)
        for (int32_t d = 0; node->access && d < node->access->object->dims; d++)
            if (!node->scope->is_dead) progsg__fit_subscript(bounds, node, d);
    for (const progsg__fit_bound *bound = bounds; bound->symbol; bound++)
        if (bound->access && bound->value < 1e18) progsg__fit_give(ir, bound);
    progsg__sweep_all(ir);
}

/* Tries a value for an argument, or none for 0. Counts the subscripts that pass their extents, but
 * for those that do so at 1 already, and notes the access of one. */
static int32_t progsg__fit_try(progsg__ir *ir, progsg__fit_bound *bound, double value) {
    progsg__ir_node *node = NULL;
    int32_t count = 0;
    bound->symbol->given = value > 0 ? PROGSG__IR_FITTED : 0;
    bound->symbol->range = progsg__range_real(value, bound->symbol->type);
    for (node = ir->kernel->enter; node; node = node->next) {
        node->wraps = 0;
        node->carried_rests = 0;
    }
    progsg__sweep_all(ir);
    for (node = ir->kernel->enter; node; node = node->next) {
        for (int32_t d = 0; node->access && d < node->access->object->dims; d++) {
            const progsg__ir_node *extent = node->access->object->extent[d];
            double most = node->access->index[d]->same->range.high;
            if (node->scope->is_dead || !extent || most >= PROGSG__IR_OPEN ||
                most < extent->same->range.high)
                continue;
            if (value == 1) node->access->overshoots = 1;
            if (node->access->overshoots) continue;
            bound->access = node;
            count++;
        }
    }
    return count;
}

/* Finds an argument by trial, for subscripts that are not linear in it, such as i * n + j. */
static void progsg__fit_search(progsg__ir *ir, progsg__fit_bound *bound) {
    double low = 0, high = 1;
    double limit =
        fmin(PROGSG__FIT_SEARCHED_VALUE, progsg__range_of_type(bound->symbol->type).high);
    while (high <= limit && !progsg__fit_try(ir, bound, high)) {
        low = high;
        high *= 2;
    }
    while (bound->access && high - low > 1) {
        double middle = floor((low + high) / 2);
        *(progsg__fit_try(ir, bound, middle) ? &high : &low) = middle;
    }
    bound->value = bound->access ? low : 0;
    (void)progsg__fit_try(ir, bound, bound->value);
    if (bound->value > 0) progsg__fit_give(ir, bound);
}

PROGSG__FN void progsg__fit_all(progsg__ir *ir) {
    progsg__fit_linear(ir, 1);
    int searches = ir->node_count <= PROGSG__FIT_SEARCHED_NODES ? 3 : 0;
    for (const progsg__ir_scope *loop = ir->kernel; loop && searches; loop = loop->next) {
        if (!progsg__fit_is_wanted(loop) || loop->bound->node->is_data) continue;
        progsg__fit_bound bound = {progsg__fit_argument(loop->bound->node, 0), loop, NULL, 0};
        if (bound.symbol) progsg__fit_search(ir, &bound);
        searches--;
    }
    progsg__fit_linear(ir, 0);
}

#endif
