/* A CDFG in; out, its text for Graphviz or for a program. Nothing is allocated. */
#ifndef PROGSG__DRAWING_H
#define PROGSG__DRAWING_H

#include "cdfg.h"

/* Blocks alone have names. They are made of identifiers, and so need no escapes. */
static const char *progsg__drawing_name(const progsg__facts *facts, int32_t node) {
    const char *name = NULL;
    if (node < facts->region_count)
        name = facts->regions[node].name;
    else if (node < progsg__row_count(facts))
        name = facts->arrays[node - facts->region_count].name;
    return name ? name : "";
}

PROGSG__FN void progsg__drawing_dot(progsg__writer *out, const progsg__facts *facts,
                                    const progsg__graph *graph) {
    static const char *const shapes[PROGSG__NODE_KINDS] = {"box", "ellipse", "plaintext", "diamond",
                                                           "folder"};
    static const char *const colours[PROGSG__EDGE_KINDS] = {"blue", "black",  "green", "purple",
                                                            "gray", "orange", "red"};
    progsg__write(out, "digraph cdfg {\n");
    for (int32_t i = 0; i < graph->node_count; i++) {
        const progsg__node *node = &graph->nodes[i];
        const char *name = progsg__drawing_name(facts, i);
        progsg__write(out, "  n%d [shape=%s, label=\"%s%s%s\\nline %d\"];\n", i, shapes[node->kind],
                      progsg__node_words[node->word], *name ? " " : "", name, node->line);
    }
    for (int32_t i = 0; i < graph->edge_count; i++) {
        const progsg__edge *edge = &graph->edges[i];
        progsg__write(out, "  n%d -> n%d [color=%s, tooltip=%s];\n", edge->from, edge->to,
                      colours[edge->kind], progsg__edge_kind_names[edge->kind]);
    }
    progsg__write(out, "}\n");
}

PROGSG__FN void progsg__drawing_json(progsg__writer *out, const progsg__facts *facts,
                                     const progsg__graph *graph) {
    progsg__write(out, "{\"nodes\": [");
    for (int32_t i = 0; i < graph->node_count; i++) {
        const progsg__node *node = &graph->nodes[i];
        progsg__write(out, "%s\n  {\"kind\": \"%s\", \"word\": \"%s\", \"name\": \"%s\", ",
                      i ? "," : "", progsg__node_kind_names[node->kind],
                      progsg__node_words[node->word], progsg__drawing_name(facts, i));
        progsg__write(out, "\"magnitude\": %.4f, \"line\": %d, \"token\": %d}",
                      (double)node->magnitude, node->line, node->token);
    }
    progsg__write(out, "\n], \"edges\": [");
    for (int32_t i = 0; i < graph->edge_count; i++) {
        const progsg__edge *edge = &graph->edges[i];
        progsg__write(out, "%s\n  {\"kind\": \"%s\", \"from\": %d, \"to\": %d}", i ? "," : "",
                      progsg__edge_kind_names[edge->kind], edge->from, edge->to);
    }
    progsg__write(out, "\n], \"tokens\": [");
    for (int32_t i = 0; i < graph->token_count; i++)
        progsg__write(out, "%s\"%s\"", i ? ", " : "", progsg__token_words[graph->tokens[i]]);
    progsg__write(out, "]}\n");
}

#endif
