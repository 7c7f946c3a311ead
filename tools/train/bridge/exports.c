/* What the trainer needs beyond the public API: vocabularies, graphs, features and the flow rules'
 * costs. The other side is exports.py.
 *
 * It is part of the shared library. fit_traits.py also compiles it with python/exports.c alone,
 * which leaves out the network and the search. */
#include "../../src/graph/kernel.h"
#include "../../src/design/create.h"
#include "../../src/design/point.h"
#include "../../src/design/features.h"
#include "../../src/model/relations.h"
#include "../../src/model/streams.h"

typedef struct progsg_export_region {
    int32_t is_loop; /* one that the source spells out */
    int32_t is_call, parent, line;
    double trips;
} progsg_export_region;

/* The fields before the arena are read from Python. */
typedef struct progsg_export {
    const progsg__node *nodes;
    const progsg__edge *edges;
    const int32_t *tokens;
    const progsg__link *relations;
    float *fixed;
    progsg_export_region *regions;
    const int32_t *slot_nodes;
    progsg__stream marked, caption;
    progsg_area capacity;
    int32_t node_count, edge_count, token_count, relation_count, region_count, row_count;

    progsg__arena arena;
    const progsg_space *space;
    progsg__design design;
    progsg__planner *planner;
} progsg_export;

/* NULL past the end of a table. */
PROGSG_API const char *progsg_export_word(int table, int index) {
#define PROGSG__TABLE(words) \
    { words, PROGSG__COUNT(words) }
    static const struct {
        const char *const *words;
        int count;
    } tables[] = {PROGSG__TABLE(progsg__node_words),      PROGSG__TABLE(progsg__token_words),
                  PROGSG__TABLE(progsg__fixed_names),     PROGSG__TABLE(progsg__feature_names),
                  PROGSG__TABLE(progsg__relation_names),  PROGSG__TABLE(progsg__node_kind_names),
                  PROGSG__TABLE(progsg__edge_kind_names), PROGSG__TABLE(progsg__extra_words)};
    return index < tables[table].count ? tables[table].words[index] : NULL;
}

PROGSG_API int progsg_export_rules_version(void) {
    return PROGSG__RULES_VERSION;
}

static void progsg__export_kernel(progsg__job *job, progsg_export *view) {
    const progsg__graph *graph = view->space->kernel->graph;
    const progsg__facts *facts = view->space->kernel->facts;
    progsg__links relations = progsg__relations_build(job, facts);
    view->nodes = graph->nodes, view->node_count = graph->node_count;
    view->edges = graph->edges, view->edge_count = graph->edge_count;
    view->tokens = graph->tokens, view->token_count = graph->token_count;
    view->relations = relations.items, view->relation_count = relations.count;
    view->row_count = progsg__row_count(facts);
    view->slot_nodes = progsg__slot_nodes(job, facts);
    view->marked = progsg__stream_marked(job, facts, graph);
    view->caption = progsg__stream_caption(job, facts);
    view->region_count = facts->region_count;
    view->regions = PROGSG__KEEP(job, progsg_export_region, facts->region_count);
    for (int32_t i = 0; i < facts->region_count; i++) {
        const progsg__region *region = &facts->regions[i];
        progsg_export_region *copy = &view->regions[i];
        copy->is_loop = region->kind == PROGSG__REGION_LOOP && region->loop;
        copy->is_call = region->kind == PROGSG__REGION_CALL;
        copy->parent = region->parent;
        copy->line = region->place.line;
        copy->trips = region->trips;
    }
}

typedef struct progsg__export_request {
    const progsg_space *space;
    progsg_export *view;
} progsg__export_request;

static void progsg__export_build(progsg__job *job, void *context) {
    progsg__export_request *request = (progsg__export_request *)context;
    const progsg_space *space = request->space;
    progsg_export *view = request->view = PROGSG__KEEP(job, progsg_export, 1);
    view->space = space;
    view->capacity = space->target.capacity;
    progsg__export_kernel(job, view);
    const progsg__rules *rules = progsg__rules_prepare(job, space->facts, &space->target);
    view->design = progsg__design_create(job, space);
    view->planner = progsg__planner_create(job, rules);
    int32_t fixed_count = view->row_count * PROGSG__FIXED_FEATURES;
    view->fixed = PROGSG__KEEP(job, float, fixed_count);
    for (int32_t row = 0; row < view->row_count; row++)
        progsg__fixed_features(rules, row, view->fixed + row * PROGSG__FIXED_FEATURES);
}

PROGSG_API progsg_export *progsg_export_open(const progsg_space *space, progsg_error *error) {
    progsg__export_request request = {space, NULL};
    progsg__arena kept;
    if (!progsg__job_run(NULL, 0, progsg__export_build, &request, &kept, error)) return NULL;
    request.view->arena = kept;
    return request.view;
}

PROGSG_API void progsg_export_free(progsg_export *view) {
    if (view) progsg__arena_free(view->arena);
}

/* Fills features [count, rows, features], unless it is NULL, costs [count, rows, 5],
 * least [count, 5] and refused [count]. */
PROGSG_API void progsg_export_plan(progsg_export *view, const int32_t *points, float *features,
                                   float *costs, float *least, uint8_t *refused, size_t count) {
    for (size_t index = 0; index < count; index++, points += view->space->parameter_count) {
        progsg__design_set(&view->design, view->space, points);
        const progsg__plan *plan = progsg__planner_run(view->planner, &view->design);
        refused[index] = 0;
        for (int cost = 0; cost < PROGSG__COSTS; cost++) *least++ = (float)plan->least[cost];
        for (int32_t row = 0; row < view->row_count; row++) {
            if (plan->rows[row].refusal) refused[index] = 1;
            for (int cost = 0; cost < PROGSG__COSTS; cost++)
                *costs++ = (float)plan->rows[row].cost[cost];
            if (!features) continue;
            memset(features, 0, PROGSG__FEATURES * sizeof *features);
            progsg__row_features(view->planner, &view->design, row, features);
            features += PROGSG__FEATURES;
        }
    }
}

/* Fills slots [count, rows, 3]. */
PROGSG_API void progsg_export_slots(progsg_export *view, const int32_t *points, progsg__term *slots,
                                    size_t count) {
    for (size_t index = 0; index < count; index++, points += view->space->parameter_count) {
        progsg__design_set(&view->design, view->space, points);
        progsg__slots_fill(view->space->facts, &view->design, slots);
        slots += view->row_count * PROGSG__ROW_SLOTS;
    }
}

/* Fills pragmas [regions, 3] with what a design asks of each: pipeline, unroll and tile. */
PROGSG_API void progsg_export_pragmas(progsg_export *view, const int32_t *point, int32_t *pragmas) {
    progsg__design_set(&view->design, view->space, point);
    for (int32_t i = 0; i < view->region_count; i++) {
        *pragmas++ = view->design.regions[i].pipeline;
        *pragmas++ = view->design.regions[i].unroll;
        *pragmas++ = view->design.regions[i].tile;
    }
}
