/* Blame: the parts of a design, and perhaps of its earlier version, in; the part that best explains
 * a cost or its growth out. Lines move between versions, so parts are paired by their text, name
 * and shape, level by level along the one path that the growth takes. */
#ifndef PROGSG__BLAME_H
#define PROGSG__BLAME_H

#include "../base/job.h"
#include "../design/plan.h"

typedef struct progsg__blame_tree {
    const progsg_part *parts; /* as progsg_explain gives them */
    const uint64_t *texts;    /* for each, a hash of its source; 0 if it has none of its own */
    int32_t count;
} progsg__blame_tree;

/* Indices into the two trees. before is -1 for a part that is new. */
typedef struct progsg__blame_pair {
    int32_t now, before;
} progsg__blame_pair;

typedef struct progsg__blame_child {
    const progsg_part *part;
    const progsg_part *partner;
    uint64_t text;
    int32_t size;     /* of its subtree */
    int32_t likeness; /* how much a pass compares: one of the following */
} progsg__blame_child;

enum {
    PROGSG__LIKE_KIND,
    PROGSG__LIKE_NAME,
    PROGSG__LIKE_SHAPE,
    PROGSG__LIKE_FORM,
    PROGSG__LIKE_TEXT
};

typedef struct progsg__blame_family {
    progsg__blame_child *children;
    int32_t count;
} progsg__blame_family;

PROGSG__FN double progsg__blame_cost(double cycles, progsg_area area, int cost) {
    double costs[PROGSG__COSTS] = {cycles, area.lut, area.ff, area.dsp, area.bram};
    return costs[cost];
}

/* before may be NULL. */
static double progsg__blame_growth(const progsg_part *now, const progsg_part *before, int cost) {
    return progsg__blame_cost(now->cycles, now->area, cost) -
           (before ? progsg__blame_cost(before->cycles, before->area, cost) : 0);
}

static progsg__blame_family progsg__blame_children(progsg__job *job, progsg__blame_tree tree,
                                                   int32_t parent) {
    progsg__blame_family family = {NULL, 0};
    if (parent < 0) return family;
    int depth = tree.parts[parent].depth;
    for (int32_t i = parent + 1; i < tree.count && tree.parts[i].depth > depth; i++) {
        progsg__blame_child child = {&tree.parts[i], NULL, tree.texts[i], 0, 0};
        if (tree.parts[i].depth == depth + 1 || !family.count)
            *PROGSG__APPEND(job, &job->scratch, progsg__blame_child, family.children,
                            family.count) = child;
        family.children[family.count - 1].size++;
    }
    return family;
}

static int progsg__blame_order(double a, double b) {
    return (a > b) - (a < b);
}

static int progsg__blame_differ(const progsg__blame_child *a, const progsg__blame_child *b,
                                int likeness) {
    const progsg_part *p = a->part, *q = b->part;
    int order = strcmp(p->kind, q->kind);
    if (!order && likeness >= PROGSG__LIKE_NAME) order = strcmp(p->name, q->name);
    if (!order && likeness == PROGSG__LIKE_TEXT) order = (a->text > b->text) - (a->text < b->text);
    if (likeness == PROGSG__LIKE_TEXT && a->text) return order;
    if (!order && likeness >= PROGSG__LIKE_SHAPE) order = a->size - b->size;
    if (!order && likeness >= PROGSG__LIKE_SHAPE) order = progsg__blame_order(p->trips, q->trips);
    if (order || likeness < PROGSG__LIKE_FORM) return order;
    order = strcmp(p->style, q->style);
    if (!order) order = progsg__blame_order(p->interval, q->interval);
    return order ? order : progsg__blame_order(p->unroll, q->unroll);
}

static int progsg__blame_by_likeness(const void *left, const void *right) {
    const progsg__blame_child *a = (const progsg__blame_child *)left;
    const progsg__blame_child *b = (const progsg__blame_child *)right;
    int order = progsg__blame_differ(a, b, a->likeness);
    return order ? order : (a->part > b->part) - (a->part < b->part);
}

static void progsg__blame_sort(progsg__blame_family family, int likeness) {
    for (int32_t i = 0; i < family.count; i++) family.children[i].likeness = likeness;
    qsort(family.children, (size_t)family.count, sizeof *family.children,
          progsg__blame_by_likeness);
}

/* Pairs the children that are alike and still single, in the order of the source. */
static void progsg__blame_pass(progsg__blame_family now, progsg__blame_family before,
                               int likeness) {
    progsg__blame_sort(now, likeness);
    progsg__blame_sort(before, likeness);
    for (int32_t i = 0, j = 0; i < now.count && j < before.count;) {
        progsg__blame_child *a = &now.children[i], *b = &before.children[j];
        int order = a->partner ? -1 : b->partner ? 1 : progsg__blame_differ(a, b, likeness);
        if (!order) a->partner = b->part, b->partner = a->part;
        i += order <= 0;
        j += order >= 0;
    }
}

/* While no part was added, removed or renamed, position is the surest sign. */
static void progsg__blame_match(progsg__blame_family now, progsg__blame_family before) {
    if (!now.count || !before.count) return;
    int is_same = now.count == before.count;
    for (int32_t i = 0; is_same && i < now.count; i++)
        is_same = !progsg__blame_differ(&now.children[i], &before.children[i], PROGSG__LIKE_NAME);
    for (int likeness = is_same ? PROGSG__LIKE_NAME : PROGSG__LIKE_TEXT; likeness >= 0; likeness--)
        progsg__blame_pass(now, before, likeness);
}

/* Flattening follows from the loop inside, so it is no change of a loop's own. */
static const char *progsg__blame_style(const progsg_part *part) {
    return strcmp(part->style, "flattened") == 0 ? "sequential" : part->style;
}

/* Whether a change to a loop itself accounts for growth in all that it holds. */
static int progsg__blame_is_changed(const progsg_part *now, const progsg_part *before, int cost) {
    if (strcmp(now->kind, "loop") != 0) return 0;
    if (!before) return 1;
    if (strcmp(progsg__blame_style(now), progsg__blame_style(before)) != 0) return 1;
    if (cost != PROGSG__CYCLES) return now->unroll > before->unroll;
    double steps = now->trips / now->unroll, steps_before = before->trips / before->unroll;
    return now->interval > before->interval ||
           (steps > steps_before &&
            steps * steps * before->cycles >= steps_before * steps_before * now->cycles);
}

/* The child that grew most, if it grew at least as much as its parent did apart from its children.
 * Otherwise parent. */
static progsg__blame_pair progsg__blame_step(progsg__job *job, progsg__blame_tree now,
                                             progsg__blame_tree before, progsg__blame_pair parent,
                                             int cost) {
    progsg__blame_family family = progsg__blame_children(job, now, parent.now);
    progsg__blame_family former = progsg__blame_children(job, before, parent.before);
    progsg__blame_match(family, former);
    const progsg_part *was = parent.before < 0 ? NULL : &before.parts[parent.before];
    double own = progsg__blame_growth(&now.parts[parent.now], was, cost), most = 0;
    for (int32_t i = 0; i < former.count; i++)
        if (!former.children[i].partner)
            own += progsg__blame_growth(former.children[i].part, NULL, cost);
    progsg__blame_pair best = parent;
    for (int32_t i = 0; i < family.count; i++) {
        const progsg__blame_child *child = &family.children[i];
        double growth = progsg__blame_growth(child->part, child->partner, cost);
        own -= growth;
        if (growth <= most) continue;
        most = growth;
        best.now = (int32_t)(child->part - now.parts);
        best.before = child->partner ? (int32_t)(child->partner - before.parts) : -1;
    }
    return most >= own ? best : parent;
}

/* With no earlier version (a count of 0), it finds where most of the cost lies. */
PROGSG__FN progsg__blame_pair progsg__blame(progsg__job *job, progsg__blame_tree now,
                                            progsg__blame_tree before, int cost) {
    progsg__blame_pair at = {0, before.count ? 0 : -1};
    for (;;) {
        progsg__mark mark = progsg__arena_mark(&job->scratch);
        progsg__blame_pair next = progsg__blame_step(job, now, before, at, cost);
        progsg__arena_rewind(&job->scratch, mark);
        if (next.now == at.now) return at;
        at = next;
        const progsg_part *was = at.before < 0 ? NULL : &before.parts[at.before];
        if (before.count && progsg__blame_is_changed(&now.parts[at.now], was, cost)) return at;
    }
}

#endif
