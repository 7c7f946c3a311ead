/* Finds the dependences that each loop carries, through scalars and through arrays.
 *
 * Each pair of accesses is one question to the solver. Where an array has many accesses in a loop,
 * those that differ only by a constant are asked about together, so the work stays near linear. */
#ifndef PROGSG__DEPEND_H
#define PROGSG__DEPEND_H

#include "cover.h"
#include "solve.h"

enum {
    PROGSG__DEPEND_GROUPS = 24,       /* of loads, or of stores, for one array and loop */
    PROGSG__DEPEND_QUESTIONS = 30000, /* after so many, groups are fewer */
    PROGSG__DEPEND_KEPT = 4,          /* flow dependences of each nature */
    PROGSG__DEPEND_NATURES = 3 * 8
};

/* Accesses at the first one's flat subscript plus a multiple of step, up to spread. */
typedef struct progsg__depend_group {
    progsg__ir_node *first;
    progsg__ir_node *shown;       /* the earliest load or the latest store */
    const progsg__ir_node *which; /* the tag of their pointer; NULL if they have several */
    uint64_t hash;                /* of the subscript's terms */
    uint64_t rank; /* the same, by their ops: an order that dead code cannot change */
    double offset, spread, step;
    int32_t is_mixed; /* they differ by more than constants */
    int32_t is_covered, reduces;
} progsg__depend_group;

typedef struct progsg__depender {
    progsg__ir *ir;
    const progsg__ir_scope *loop;
    progsg__solver solver;
    progsg__ir_node *symbols[PROGSG__SOLVE_COLUMNS];
    int32_t sides[PROGSG__SOLVE_COLUMNS]; /* 0: both iterations; 1: the earlier; 2: the later */
    int32_t is_loose;                     /* the question left something out */
    int32_t questions;
    progsg__dependence kept[PROGSG__DEPEND_NATURES][PROGSG__DEPEND_KEPT];
    int32_t kept_count[PROGSG__DEPEND_NATURES];
} progsg__depender;

/* A symbol's column in one iteration, or 0 if there is no room. NULL is always a new unknown. */
static int32_t progsg__depend_column(progsg__depender *d, progsg__ir_node *symbol, int32_t side) {
    if (symbol && !(symbol->varies >> (d->loop->region.levels - 1))) side = 0;
    for (int32_t c = 2; symbol && c < d->solver.columns; c++)
        if (d->symbols[c] == symbol && d->sides[c] == side) return c;
    if (d->solver.columns == PROGSG__SOLVE_COLUMNS) return 0;
    d->is_loose |= !symbol || (symbol->kind != PROGSG__IR_COUNTER && side);
    d->symbols[d->solver.columns] = symbol;
    d->sides[d->solver.columns] = side;
    return d->solver.columns++;
}

/* Adds sign * form to a row. Returns 0 if that cannot be done. */
static int progsg__depend_put(progsg__depender *d, progsg__solve_row *row, double sign,
                              const progsg__ir_form *form, int32_t side) {
    if (fabs(form->offset) >= PROGSG__IR_WHOLE) return 0;
    row->at[0] += (int64_t)(sign * form->offset);
    for (int32_t i = 0; i < form->count; i++) {
        int32_t column = progsg__depend_column(d, form->symbol[i], side);
        if (!column) return 0;
        row->at[column] += (int64_t)(sign * form->factor[i]);
    }
    return 1;
}

static void progsg__depend_limit(progsg__depender *d, int32_t column, double low, double high) {
    for (int is_high = 0; is_high < 2; is_high++) {
        double edge = is_high ? high : -low;
        if (fabs(edge) > (double)PROGSG__SOLVE_LARGEST) continue;
        progsg__solve_row row;
        memset(&row, 0, sizeof row);
        row.at[0] = (int64_t)edge;
        row.at[column] = is_high ? -1 : 1;
        progsg__solve_add(&d->solver, &row);
    }
}

/* Adds the bounds of every unknown, and of those that these bounds bring in. */
static void progsg__depend_bounds(progsg__depender *d) {
    for (int32_t c = 2; c < d->solver.columns; c++) {
        const progsg__ir_node *symbol = d->symbols[c];
        if (!symbol) continue;
        progsg__depend_limit(d, c, symbol->range.low, symbol->range.high);
        if (symbol->kind != PROGSG__IR_COUNTER || !symbol->scope->bound) continue;
        progsg__ir_form room;
        progsg__solve_row row;
        memset(&row, 0, sizeof row);
        progsg__form_room(symbol->scope, &room);
        row.at[c] = -(int64_t)fabs(symbol->scope->bound->slope);
        if (progsg__depend_put(d, &row, 1, &room, d->sides[c])) progsg__solve_add(&d->solver, &row);
    }
}

/* Asks that two groups meet in one dimension, or with -1 in their flat subscripts. */
static void progsg__depend_equate(progsg__depender *d, const progsg__depend_group *const *pair,
                                  int32_t dim) {
    progsg__solve_row row;
    memset(&row, 0, sizeof row);
    row.is_equation = 1;
    int fits = 1;
    for (int side = 1; side <= 2 && fits; side++) {
        const progsg__depend_group *group = pair[side - 1];
        progsg__ir_form form;
        double sign = side == 1 ? 1 : -1;
        progsg__form_of(group->first->access->flat, &form);
        fits = !group->is_mixed &&
               progsg__depend_put(d, &row, sign,
                                  dim < 0 ? &form : &group->first->access->forms[dim], side);
        if (!fits || group->spread == 0) continue;
        int32_t column = progsg__depend_column(d, NULL, side);
        fits = column != 0;
        if (fits) row.at[column] = (int64_t)(sign * group->step);
        if (fits) progsg__depend_limit(d, column, 0, group->spread / group->step);
    }
    if (fits) progsg__solve_add(&d->solver, &row);
    d->is_loose |= !fits;
}

/* Fills in the distance from one group to another. Returns 0 if they never meet. */
static int progsg__depend_ask(progsg__depender *d, const progsg__depend_group *from,
                              const progsg__depend_group *to, progsg__dependence *found) {
    const progsg__depend_group *pair[2] = {from, to};
    int is_plain = from->spread + to->spread == 0 && !from->is_mixed && !to->is_mixed;
    int is_shifted = is_plain && from->hash == to->hash;
    uint32_t varies = from->first->access->flat->same->varies;
    found->is_fixed =
        is_shifted && from->offset == to->offset && !(varies & progsg__ir_level_bit(d->loop));
    found->distance = found->is_exact = 1;
    if (is_shifted && !(varies >> (d->loop->region.levels - 1))) return found->is_fixed;
    d->questions++;
    d->is_loose = 0;
    progsg__solve_reset(&d->solver);
    progsg__solve_row row;
    memset(&row, 0, sizeof row);
    row.is_equation = 1;
    row.at[1] = row.at[progsg__depend_column(d, d->loop->counter, 1)] = 1;
    row.at[progsg__depend_column(d, d->loop->counter, 2)] = -1;
    progsg__solve_add(&d->solver, &row);
    progsg__depend_limit(d, 1, 1, PROGSG__IR_OPEN);
    int by_dimension = is_plain && from->first->access->forms && to->first->access->forms;
    for (int32_t dim = 0; by_dimension && dim < from->first->access->object->dims; dim++)
        progsg__depend_equate(d, pair, dim);
    if (!by_dimension) progsg__depend_equate(d, pair, -1);
    if (!d->solver.is_empty) progsg__depend_bounds(d);
    int64_t least = 1, most = INT32_MAX;
    if (!progsg__solve_distance(&d->solver, &least, &most)) return 0;
    found->distance = (int32_t)least;
    found->is_exact = found->is_fixed || (least == most && !d->is_loose);
    return 1;
}

/* Keeps, of each nature, those with the shortest distances and then the longest paths. */
static void progsg__depend_keep(progsg__depender *d, progsg__dependence item) {
    int nature =
        (int)item.kind * 8 + item.is_covered * 4 + item.is_fixed * 2 + (item.reduction >= 0);
    progsg__dependence *kept = d->kept[nature];
    int32_t room = item.kind == PROGSG__DEPENDENCE_FLOW ? PROGSG__DEPEND_KEPT : 1;
    for (int32_t i = 0; i < d->kept_count[nature]; i++) {
        int order = item.distance != kept[i].distance
                        ? kept[i].distance - item.distance
                        : item.from - item.to - (kept[i].from - kept[i].to);
        if (order <= 0) continue;
        progsg__dependence worse = kept[i];
        kept[i] = item;
        item = worse;
    }
    if (d->kept_count[nature] < room) kept[d->kept_count[nature]++] = item;
}

/* Whether two pointers never name the same array at once, as when they trade two buffers. */
static int progsg__depend_differ(const progsg__ir_node *a, const progsg__ir_node *b, int depth) {
    a = a->same;
    b = b->same;
    if (a->range.is_exact && b->range.is_exact) return a->range.value != b->range.value;
    if (a->kind != b->kind || depth == 6) return 0;
    if (a->kind == PROGSG__IR_PHI)
        return progsg__ir_in(a, 1) == b && progsg__ir_in(b, 1) == a &&
               progsg__depend_differ(a->in[0], b->in[0], depth + 1);
    return a->kind == PROGSG__IR_SELECT && progsg__ir_in(a, 0) == progsg__ir_in(b, 0) &&
           progsg__depend_differ(a->in[1], b->in[1], depth + 1) &&
           progsg__depend_differ(a->in[2], b->in[2], depth + 1);
}

/* Whether two groups stay in different arrays for a whole run of the loop. */
static int progsg__depend_apart(const progsg__depender *d, const progsg__depend_group *a,
                                const progsg__depend_group *b) {
    return a->which && b->which &&
           !((a->which->varies | b->which->varies) >> (d->loop->region.levels - 1)) &&
           progsg__depend_differ(a->which, b->which, 0);
}

static void progsg__depend_pair(progsg__depender *d, progsg__dependence_kind kind,
                                const progsg__depend_group *from, const progsg__depend_group *to) {
    progsg__dependence item;
    memset(&item, 0, sizeof item);
    if (progsg__depend_apart(d, from, to) || !progsg__depend_ask(d, from, to, &item)) return;
    int is_flow = kind == PROGSG__DEPENDENCE_FLOW;
    item.kind = kind;
    item.region = d->loop->number;
    item.array = from->first->access->object->number;
    item.variable = from->first->access->object->variable;
    item.from = from->shown->number;
    item.to = to->shown->number;
    item.is_covered = is_flow && to->is_covered;
    int reduces = is_flow && item.is_fixed && from->reduces && to->reduces;
    item.reduction = reduces ? to->shown->access->reduction->number : -1;
    progsg__depend_keep(d, item);
}

static void progsg__depend_join(progsg__depend_group *group, const progsg__depend_group *other) {
    double gap = other->offset - group->offset;
    group->is_mixed |=
        other->is_mixed || other->hash != group->hash || gap >= (double)PROGSG__SOLVE_LARGEST;
    if (!group->is_mixed) {
        int64_t step = progsg__form_gcd((int64_t)group->step, (int64_t)other->step);
        group->step = (double)progsg__form_gcd(step, (int64_t)gap);
        group->spread = fmax(group->spread, gap + other->spread);
    }
    if ((other->shown->id > group->shown->id) == (group->shown->kind == PROGSG__IR_STORE))
        group->shown = other->shown;
    if (group->which != other->which) group->which = NULL;
    group->is_covered &= other->is_covered;
    group->reduces &= other->reduces;
}

/* Merges sorted groups down to about `most`: equal ones, then near ones, then any. */
static int32_t progsg__depend_thin(progsg__depend_group *groups, int32_t count, int32_t most) {
    for (int stage = 0; stage < 3 && count > (stage < 2 ? most : 2 * most); stage++) {
        int32_t size = stage ? (count + most - 1) / most : count, last = 0, members = 1;
        for (int32_t i = 1; i < count; i++) {
            int is_alike = groups[i].hash == groups[last].hash &&
                           (stage || groups[i].offset == groups[last].offset);
            if (members++ < size && (is_alike || stage == 2)) {
                progsg__depend_join(&groups[last], &groups[i]);
            } else {
                groups[++last] = groups[i];
                members = 1;
            }
        }
        count = last + 1;
    }
    return count;
}

static void progsg__depend_append(progsg__ir *ir, const progsg__dependence *item) {
    progsg__facts *facts = ir->facts;
    *PROGSG__APPEND(ir->job, &ir->job->keep, progsg__dependence, facts->dependences,
                    facts->dependence_count) = *item;
}

/* For one array's accesses, loads first. */
static void progsg__depend_array(progsg__depender *d, progsg__depend_group *loads, int32_t count) {
    int32_t load_count = 0;
    int32_t most = d->questions < PROGSG__DEPEND_QUESTIONS ? PROGSG__DEPEND_GROUPS : 2;
    while (load_count < count && loads[load_count].first->kind == PROGSG__IR_LOAD) load_count++;
    if (load_count == count) return;
    for (int32_t i = 0; i < load_count; i++)
        loads[i].is_covered = progsg__cover_load(loads[i].first, d->loop);
    progsg__depend_group *stores = loads + load_count;
    int32_t store_count = progsg__depend_thin(stores, count - load_count, most);
    load_count = progsg__depend_thin(loads, load_count, most);
    memset(d->kept_count, 0, sizeof d->kept_count);
    for (int32_t s = 0; s < store_count; s++) {
        for (int32_t i = 0; i < load_count; i++) {
            progsg__depend_pair(d, PROGSG__DEPENDENCE_FLOW, &stores[s], &loads[i]);
            progsg__depend_pair(d, PROGSG__DEPENDENCE_ANTI, &loads[i], &stores[s]);
        }
        for (int32_t i = 0; i < store_count; i++)
            progsg__depend_pair(d, PROGSG__DEPENDENCE_OUTPUT, &stores[s], &stores[i]);
    }
    for (int nature = 0; nature < PROGSG__DEPEND_NATURES; nature++)
        for (int32_t i = 0; i < d->kept_count[nature]; i++)
            progsg__depend_append(d->ir, &d->kept[nature][i]);
}

static int progsg__depend_order(const void *left, const void *right) {
    const progsg__depend_group *a = (const progsg__depend_group *)left;
    const progsg__depend_group *b = (const progsg__depend_group *)right;
    int32_t gap = a->first->access->object->number - b->first->access->object->number;
    if (gap) return gap;
    if (a->first->kind != b->first->kind) return a->first->kind == PROGSG__IR_LOAD ? -1 : 1;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->hash != b->hash) return a->hash < b->hash ? -1 : 1;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return a->first->id - b->first->id;
}

static void progsg__depend_arrays(progsg__depender *d, progsg__ir_node *const *accesses,
                                  progsg__depend_group *groups) {
    const progsg__region *region = &d->ir->facts->regions[d->loop->number];
    int32_t count = 0;
    for (int32_t i = region->first_access; i < region->end_access; i++) {
        const progsg__ir_access *access = accesses[i]->access;
        if (access->object->scope->enter->id >= d->loop->enter->id ||
            access->object->element->kind == PROGSG__TYPE_STREAM)
            continue;
        progsg__ir_form form;
        progsg__form_of(access->flat, &form);
        progsg__depend_group *group = &groups[count++];
        memset(group, 0, sizeof *group);
        group->first = group->shown = accesses[i];
        group->which = access->which->same;
        group->hash = progsg__form_hash(&form);
        for (int32_t k = 0; k < form.count; k++)
            group->rank = progsg__ir_mix_real(
                progsg__ir_mix(group->rank, (uint64_t)form.symbol[k]->number), form.factor[k]);
        group->offset = form.offset;
        group->reduces = access->reduction != NULL;
    }
    qsort(groups, (size_t)count, sizeof *groups, progsg__depend_order);
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               groups[end].first->access->object == groups[first].first->access->object)
            end++;
        progsg__depend_array(d, groups + first, end - first);
    }
}

static void progsg__depend_scalars(progsg__depender *d, progsg__live *live) {
    for (progsg__ir_node *phi = d->loop->phis; phi; phi = phi->next_phi) {
        if (!phi->is_live || phi->has_form) continue;
        const progsg__ir_node *reduction = progsg__live_reduction(live, phi);
        progsg__dependence item;
        memset(&item, 0, sizeof item);
        item.region = d->loop->number;
        item.array = -1;
        item.variable = phi->slot->variable;
        item.from = d->ir->facts->ops[phi->number].in[1];
        item.to = phi->number;
        item.distance = item.is_exact = item.is_fixed = 1;
        item.reduction = reduction ? reduction->number : -1;
        progsg__depend_append(d->ir, &item);
    }
}

/* accesses has the node of each of the facts' accesses. */
PROGSG__FN void progsg__depend_all(progsg__ir *ir, progsg__live *live,
                                   progsg__ir_node *const *accesses) {
    progsg__facts *facts = ir->facts;
    progsg__depender *d = PROGSG__TEMP(ir->job, progsg__depender, 1);
    progsg__depend_group *groups = PROGSG__TEMP(ir->job, progsg__depend_group, facts->access_count);
    d->ir = ir;
    for (int32_t i = 0; i < facts->access_count; i++)
        if (accesses[i]->kind == PROGSG__IR_LOAD && accesses[i]->access->rewritten)
            (void)progsg__live_reduction(live, accesses[i]);
    for (d->loop = ir->kernel; d->loop; d->loop = d->loop->next) {
        if (!d->loop->is_kept) continue;
        progsg__region *region = &facts->regions[d->loop->number];
        region->first_dependence = facts->dependence_count;
        if (d->loop->counter) progsg__depend_scalars(d, live);
        if (d->loop->counter && region->trips > 1) progsg__depend_arrays(d, accesses, groups);
        region->end_dependence = facts->dependence_count;
    }
}

#endif
