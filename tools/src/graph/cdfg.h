/* Facts in; out, the hierarchical control and data flow graph with its token stream.
 *
 * Each region and array is a block node. Each operation is a node of its region's block, and so is
 * a region's head: a loop's test, a call, or a branch. Every loop has the same three empty pragma
 * slots and every array one. An affine address has no nodes: it is an edge from each loop that
 * moves it. The order of nodes and edges follows from the facts alone. */
#ifndef PROGSG__CDFG_H
#define PROGSG__CDFG_H

#include "graph.h"
#include "tokens.h"

#define PROGSG__TYPED(word) word ".int", word ".float", word ".double"

/* clang-format off */
static const char *const progsg__node_words[] = {
    /* Blocks, then heads, by progsg__region_kind */
    "kernel", "loop", "callee", "arm", "entry", "test", "call", "branch",
    "loop.variable", "loop.copy", "pipeline", "parallel", "tile", "partition",
    /* By progsg__array_kind */
    PROGSG__TYPED("port"), PROGSG__TYPED("local"), PROGSG__TYPED("static"), PROGSG__TYPED("table"),
    PROGSG__TYPED("stream"),
    /* By progsg__opcode */
    PROGSG__TYPED("constant"), PROGSG__TYPED("input"), PROGSG__TYPED("counter"),
    PROGSG__TYPED("phi"), PROGSG__TYPED("load"), PROGSG__TYPED("store"), PROGSG__TYPED("add"),
    PROGSG__TYPED("mul"), PROGSG__TYPED("div"), PROGSG__TYPED("shift"), PROGSG__TYPED("logic"),
    PROGSG__TYPED("compare"), PROGSG__TYPED("select"), PROGSG__TYPED("convert"),
    PROGSG__TYPED("wire"), PROGSG__TYPED("sqrt"), PROGSG__TYPED("exp"), PROGSG__TYPED("log"),
    PROGSG__TYPED("pow"), PROGSG__TYPED("trig"), PROGSG__TYPED("round")};
/* clang-format on */

enum {
    PROGSG__CDFG_HEAD = 4,
    PROGSG__CDFG_VARIABLE_LOOP = 8,
    PROGSG__CDFG_COPY_LOOP,
    PROGSG__CDFG_LOOP_SLOT,
    PROGSG__CDFG_ARRAY_SLOT = PROGSG__CDFG_LOOP_SLOT + 3,
    PROGSG__CDFG_ARRAY,
    PROGSG__CDFG_OP = PROGSG__CDFG_ARRAY + 3 * ((int)PROGSG__ARRAY_STREAM + 1)
};

typedef struct progsg__cdfg {
    progsg__job *job;
    const progsg__facts *facts;
    progsg__tokens tokens;
    progsg__graph graph; /* in scratch while it grows */
    int32_t first_head, first_op;
} progsg__cdfg;

static float progsg__cdfg_magnitude(double value) {
    const double largest = 4294967295.0;
    return (float)(log2(1 + (fabs(value) < largest ? fabs(value) : largest)) / 16);
}

/* Which of a PROGSG__TYPED word's three forms. */
static int32_t progsg__cdfg_typed(int32_t first, int32_t index, int32_t is_float, int32_t bits) {
    return first + 3 * index + (!is_float ? 0 : bits <= 32 ? 1 : 2);
}

static void progsg__cdfg_edge(progsg__cdfg *b, int32_t from, int32_t to, progsg__edge_kind kind) {
    if (from == to) return;
    progsg__edge *edge =
        PROGSG__APPEND(b->job, &b->job->scratch, progsg__edge, b->graph.edges, b->graph.edge_count);
    edge->from = from;
    edge->to = to;
    edge->kind = kind;
}

static progsg__node *progsg__cdfg_node(progsg__cdfg *b, progsg__node_kind kind, int32_t word) {
    progsg__node *node =
        PROGSG__APPEND(b->job, &b->job->scratch, progsg__node, b->graph.nodes, b->graph.node_count);
    node->kind = kind;
    node->word = word;
    return node;
}

/* A node with its block's token and line. A constant is tied to its users alone. */
static progsg__node *progsg__cdfg_member(progsg__cdfg *b, int32_t block, progsg__node_kind kind,
                                         int32_t word) {
    if (kind != PROGSG__NODE_CONSTANT)
        progsg__cdfg_edge(b, block, b->graph.node_count, PROGSG__EDGE_BLOCK);
    progsg__node *node = progsg__cdfg_node(b, kind, word);
    node->token = b->graph.nodes[block].token;
    node->line = b->graph.nodes[block].line;
    return node;
}

/* A region with no syntax of its own takes the token of its first operation that has one. */
static int32_t progsg__cdfg_region_token(const progsg__cdfg *b, const progsg__region *region) {
    int32_t token = progsg__tokens_find(&b->tokens, region->loop);
    if (region->kind == PROGSG__REGION_KERNEL || region->kind == PROGSG__REGION_CALL)
        return progsg__tokens_find(&b->tokens, region->function);
    for (int32_t op = region->first_op; token < 0 && op < region->end_op; op++)
        token = progsg__tokens_find(&b->tokens, b->facts->ops[op].expr);
    return token < 0 ? b->graph.nodes[region->parent].token : token;
}

static void progsg__cdfg_region(progsg__cdfg *b, int32_t index) {
    const progsg__region *region = &b->facts->regions[index];
    int32_t word = (int32_t)region->kind, token = progsg__cdfg_region_token(b, region);
    int is_loop = region->kind == PROGSG__REGION_LOOP;
    if (is_loop && !region->is_constant) word = PROGSG__CDFG_VARIABLE_LOOP;
    if (is_loop && region->is_copy) word = PROGSG__CDFG_COPY_LOOP;
    progsg__node *node = progsg__cdfg_node(b, PROGSG__NODE_BLOCK, word);
    node->magnitude = is_loop ? progsg__cdfg_magnitude(region->trips) : 0;
    node->token = token;
    node->line = region->place.line;
    if (index == 0) return;
    progsg__cdfg_edge(b, region->parent, index, PROGSG__EDGE_HIERARCHY);
    if (region->end < b->facts->regions[region->parent].end)
        progsg__cdfg_edge(b, index, region->end, PROGSG__EDGE_BLOCK_FLOW);
}

static void progsg__cdfg_array(progsg__cdfg *b, const progsg__array *array) {
    progsg__cdfg_edge(b, array->region, b->graph.node_count, PROGSG__EDGE_HIERARCHY);
    int32_t word =
        progsg__cdfg_typed(PROGSG__CDFG_ARRAY, (int32_t)array->kind, array->is_float, array->bits);
    progsg__node *node = progsg__cdfg_node(b, PROGSG__NODE_BLOCK, word);
    int32_t token = progsg__tokens_find(&b->tokens, array->variable);
    node->magnitude = progsg__cdfg_magnitude(array->elements);
    node->token = token < 0 ? b->graph.nodes[array->region].token : token;
    node->line = array->variable->place.line;
}

static void progsg__cdfg_head(progsg__cdfg *b, int32_t index) {
    progsg__region_kind kind = b->facts->regions[index].kind;
    progsg__node *node =
        progsg__cdfg_member(b, index, PROGSG__NODE_INSTRUCTION, PROGSG__CDFG_HEAD + (int32_t)kind);
    node->magnitude = b->graph.nodes[index].magnitude;
}

static void progsg__cdfg_op(progsg__cdfg *b, const progsg__op *op) {
    progsg__node_kind kind = PROGSG__NODE_INSTRUCTION;
    if (op->code == PROGSG__OP_CONSTANT) kind = PROGSG__NODE_CONSTANT;
    if (op->code == PROGSG__OP_INPUT || op->code == PROGSG__OP_COUNTER)
        kind = PROGSG__NODE_VARIABLE;
    int32_t word = progsg__cdfg_typed(PROGSG__CDFG_OP, (int32_t)op->code, op->is_float, op->bits);
    progsg__node *node = progsg__cdfg_member(b, op->region, kind, word);
    int32_t token = progsg__tokens_find(&b->tokens, op->expr);
    if (kind == PROGSG__NODE_CONSTANT) node->magnitude = progsg__cdfg_magnitude(op->constant);
    if (token >= 0) node->token = token;
    if (op->expr) node->line = op->expr->place.line;
}

static void progsg__cdfg_slots(progsg__cdfg *b) {
    const progsg__facts *facts = b->facts;
    for (int32_t row = 0; row < facts->region_count; row++) {
        if (facts->regions[row].kind != PROGSG__REGION_LOOP) continue;
        for (int32_t word = PROGSG__CDFG_LOOP_SLOT; word < PROGSG__CDFG_ARRAY_SLOT; word++) {
            progsg__cdfg_edge(b, b->graph.node_count, b->first_head + row, PROGSG__EDGE_PRAGMA);
            progsg__cdfg_member(b, row, PROGSG__NODE_PRAGMA, word);
        }
    }
    for (int32_t row = facts->region_count; row < progsg__row_count(facts); row++)
        progsg__cdfg_member(b, row, PROGSG__NODE_PRAGMA, PROGSG__CDFG_ARRAY_SLOT);
}

static void progsg__cdfg_access_edges(progsg__cdfg *b, const progsg__access *access) {
    const progsg__facts *facts = b->facts;
    int32_t node = b->first_op + access->op, array = facts->region_count + access->array;
    progsg__cdfg_edge(b, access->is_store ? node : array, access->is_store ? array : node,
                      PROGSG__EDGE_DATA);
    for (int32_t at = access->region; at > 0; at = facts->regions[at].parent) {
        const progsg__region *region = &facts->regions[at];
        if (region->kind == PROGSG__REGION_LOOP && access->flat.stride[region->levels - 1])
            progsg__cdfg_edge(b, b->first_head + at, node, PROGSG__EDGE_DATA);
    }
}

static void progsg__cdfg_data_edges(progsg__cdfg *b) {
    const progsg__facts *facts = b->facts;
    int32_t first = b->first_op;
    for (int32_t index = 0; index < facts->op_count; index++) {
        const progsg__op *op = &facts->ops[index];
        for (int i = 0; i < 3; i++)
            if (op->in[i] >= 0)
                progsg__cdfg_edge(b, first + op->in[i], first + index, PROGSG__EDGE_DATA);
        if (op->code == PROGSG__OP_LOAD && op->after >= 0)
            progsg__cdfg_edge(b, first + op->after, first + index, PROGSG__EDGE_DATA);
        if (op->code == PROGSG__OP_COUNTER)
            progsg__cdfg_edge(b, b->first_head + op->region, first + index, PROGSG__EDGE_DATA);
    }
    for (int32_t i = 0; i < facts->access_count; i++)
        progsg__cdfg_access_edges(b, &facts->accesses[i]);
    for (int32_t i = 0; i < facts->dependence_count; i++) {
        const progsg__dependence *carried = &facts->dependences[i];
        if (carried->array >= 0 && carried->kind == PROGSG__DEPENDENCE_FLOW && !carried->is_covered)
            progsg__cdfg_edge(b, first + carried->from, first + carried->to, PROGSG__EDGE_DATA);
    }
}

/* Chains a region's head, its own stores and its children's heads in program order. A loop's chain
 * returns to its test, and a call's opens with a call edge. */
static void progsg__cdfg_control_edges(progsg__cdfg *b, int32_t index) {
    const progsg__facts *facts = b->facts;
    const progsg__region *region = &facts->regions[index];
    int32_t head = b->first_head + index, last = head, child = index + 1, op = region->first_op;
    while (op < region->end_op || child < region->end) {
        int32_t next;
        if (child < region->end && facts->regions[child].first_op <= op) {
            next = b->first_head + child;
            op = PROGSG__MAX(op, facts->regions[child].end_op);
            child = facts->regions[child].end;
        } else if (facts->ops[op++].code == PROGSG__OP_STORE) {
            next = b->first_op + op - 1;
        } else {
            continue;
        }
        int enters = last == head && region->kind == PROGSG__REGION_CALL;
        progsg__cdfg_edge(b, last, next, enters ? PROGSG__EDGE_CALL : PROGSG__EDGE_CONTROL);
        last = next;
    }
    if (region->kind == PROGSG__REGION_LOOP) progsg__cdfg_edge(b, last, head, PROGSG__EDGE_CONTROL);
}

static void *progsg__cdfg_keep(progsg__job *job, const void *items, int32_t count, size_t size) {
    return memcpy(progsg__push(job, &job->keep, (size_t)count, size), items, (size_t)count * size);
}

PROGSG__FN const progsg__graph *progsg__build_graph(progsg__job *job, const progsg__facts *facts) {
    progsg__mark mark = progsg__arena_mark(&job->scratch);
    progsg__cdfg b;
    memset(&b, 0, sizeof b);
    b.job = job;
    b.facts = facts;
    b.tokens = progsg__tokens_print(job, facts->unit);
    b.first_head = progsg__row_count(facts);
    b.first_op = b.first_head + facts->region_count;
    for (int32_t i = 0; i < facts->region_count; i++) progsg__cdfg_region(&b, i);
    for (int32_t i = 0; i < facts->array_count; i++) progsg__cdfg_array(&b, &facts->arrays[i]);
    for (int32_t i = 0; i < facts->region_count; i++) progsg__cdfg_head(&b, i);
    for (int32_t i = 0; i < facts->op_count; i++) progsg__cdfg_op(&b, &facts->ops[i]);
    progsg__cdfg_slots(&b);
    progsg__cdfg_data_edges(&b);
    for (int32_t i = 0; i < facts->region_count; i++) progsg__cdfg_control_edges(&b, i);

    progsg__graph *graph = PROGSG__KEEP(job, progsg__graph, 1);
    *graph = b.graph;
    graph->token_count = b.tokens.count;
    graph->nodes = (progsg__node *)progsg__cdfg_keep(job, graph->nodes, graph->node_count,
                                                     sizeof(progsg__node));
    graph->edges = (progsg__edge *)progsg__cdfg_keep(job, graph->edges, graph->edge_count,
                                                     sizeof(progsg__edge));
    graph->tokens =
        (int32_t *)progsg__cdfg_keep(job, b.tokens.words, graph->token_count, sizeof(int32_t));
    progsg__arena_rewind(&job->scratch, mark);
    return graph;
}

#endif
