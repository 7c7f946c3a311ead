/* The two views of a kernel that the encoders read: the hierarchical control and data flow graph
 * (CDFG), and the canonical token stream. Neither depends on names, layout or pragmas. */
#ifndef PROGSG__GRAPH_H
#define PROGSG__GRAPH_H

#include "facts.h"

typedef enum progsg__node_kind {
    PROGSG__NODE_INSTRUCTION,
    PROGSG__NODE_VARIABLE,
    PROGSG__NODE_CONSTANT,
    PROGSG__NODE_PRAGMA, /* an empty slot */
    PROGSG__NODE_BLOCK,
    PROGSG__NODE_KINDS
} progsg__node_kind;

static const char *const progsg__node_kind_names[PROGSG__NODE_KINDS] = {
    "instruction", "variable", "constant", "pragma", "block"};

typedef enum progsg__edge_kind {
    PROGSG__EDGE_CONTROL,
    PROGSG__EDGE_DATA,
    PROGSG__EDGE_CALL,
    PROGSG__EDGE_PRAGMA,
    PROGSG__EDGE_BLOCK,
    PROGSG__EDGE_BLOCK_FLOW,
    PROGSG__EDGE_HIERARCHY,
    PROGSG__EDGE_KINDS
} progsg__edge_kind;

static const char *const progsg__edge_kind_names[PROGSG__EDGE_KINDS] = {
    "control", "data", "call", "pragma", "block", "block_flow", "hierarchy"};

typedef struct progsg__node {
    progsg__node_kind kind;
    int32_t word;    /* into progsg__node_words: the opcode and type, the slot, and so on */
    float magnitude; /* log2(1 + trips, elements or |constant|) / 16, else 0 */
    int32_t token;   /* the token that stands for it, or else for its block; never -1 */
    int32_t line;
} progsg__node;

/* Stored once; the encoder passes messages both ways. */
typedef struct progsg__edge {
    int32_t from, to;
    progsg__edge_kind kind;
} progsg__edge;

/* Node r is the block node of the model's row r: regions, then arrays. No other is a block. */
typedef struct progsg__graph {
    progsg__node *nodes;
    progsg__edge *edges;
    int32_t *tokens; /* into progsg__token_words */
    int32_t node_count, edge_count, token_count;
} progsg__graph;

#endif
