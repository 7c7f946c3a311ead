/* The token stream, the CDFG and the kernel handle. */
#include "../tools/src/graph/kernel.h"
#include "check.h"

static progsg_kernel *parse(const char *source) {
    progsg_error error;
    progsg_kernel *kernel = progsg_parse(source, strlen(source), NULL, &error);
    if (kernel) return kernel;
    printf("%d:%d: %s\n0 ok, 1 not ok\n", error.line, error.column, error.message);
    exit(1);
}

static const char *tokens_of(const char *source) {
    static char text[4096];
    progsg_kernel *kernel = parse(source);
    progsg__writer out = progsg__writer_make(text, sizeof text);
    for (int i = 0; i < kernel->graph->token_count; i++)
        progsg__write(&out, "%s%s", i ? " " : "", progsg__token_words[kernel->graph->tokens[i]]);
    progsg_kernel_free(kernel);
    return text;
}

/* Equal in all that the encoders read. */
static int same_graph(const char *one, const char *other) {
    progsg_kernel *first = parse(one), *second = parse(other);
    const progsg__graph *a = first->graph, *b = second->graph;
    int same = a->node_count == b->node_count && a->edge_count == b->edge_count &&
               a->token_count == b->token_count &&
               memcmp(a->edges, b->edges, (size_t)a->edge_count * sizeof *a->edges) == 0 &&
               memcmp(a->tokens, b->tokens, (size_t)a->token_count * sizeof *a->tokens) == 0;
    for (int i = 0; same && i < a->node_count; i++)
        same = a->nodes[i].word == b->nodes[i].word && a->nodes[i].token == b->nodes[i].token &&
               a->nodes[i].magnitude == b->nodes[i].magnitude;
    progsg_kernel_free(first);
    progsg_kernel_free(second);
    return same;
}

static const char *word_of(const progsg__graph *graph, int node) {
    return progsg__node_words[graph->nodes[node].word];
}

static const progsg__node *find_node(const progsg__graph *graph, const char *word) {
    static const progsg__node none = {PROGSG__NODE_KINDS, 0, 0, 0, 0};
    for (int i = 0; i < graph->node_count; i++)
        if (strcmp(word_of(graph, i), word) == 0) return &graph->nodes[i];
    return &none;
}

static int count_edges(const progsg__graph *graph, const char *from, progsg__edge_kind kind,
                       const char *to) {
    int count = 0;
    for (const progsg__edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
        count += edge->kind == kind && strcmp(word_of(graph, edge->from), from) == 0 &&
                 strcmp(word_of(graph, edge->to), to) == 0;
    return count;
}

static const char sums[] = "static void clear(float v[16]) {\n"
                           "    for (int i = 0; i < 16; i++) v[i] = 0;\n"
                           "}\n"
                           "void sums(double m[16][255], float out[16]) {\n"
                           "    clear(out);\n"
                           "    for (int r = 0; r < 16; r++)\n"
                           "        for (int c = 0; c < 255; c++)\n"
                           "            out[r] +=\n"
                           "                m[r][c] * 3;\n"
                           "}\n";

static void vocabularies_line_up(void) {
    CHECK_EQUAL(PROGSG__COUNT(progsg__node_words), PROGSG__CDFG_OP + 3 * PROGSG__OP_CODES);
    CHECK_EQUAL(PROGSG__COUNT(progsg__token_words), PROGSG__WORD_NAME + 4 * PROGSG__NAMES_IN_CLASS);
    for (int i = 0; i < PROGSG__COUNT(progsg__token_words); i++)
        for (int j = 0; j < i; j++) CHECK(strcmp(progsg__token_words[i], progsg__token_words[j]));
    for (int i = 0; i < PROGSG__COUNT(progsg__node_words); i++)
        for (int j = 0; j < i; j++) CHECK(strcmp(progsg__node_words[i], progsg__node_words[j]));
}

static void tokens_are_canonical(void) {
    CHECK_TEXT(tokens_of("void f(int a[64], float g) { for (int k = 0; k < 64; k++) a[k] *= g; }"),
               "void f0 int32 a0 n07 float x0 { for i0 = n00 ; i0 < n07 ; i0 += n01 "
               "{ a0 [ i0 ] *= x0 ; } }");
    CHECK_CONTAINS(tokens_of(sums), "f1 ( a1 ) ;");
    CHECK_CONTAINS(tokens_of(sums), "} } } void f1 float a0 n05 { for");
    CHECK_CONTAINS(tokens_of("int f(int a, int b) { return (a + b) * ((a) - (b - 1)) + (a * b); }"),
                   "return ( i0 + i1 ) * ( i0 - ( i1 - n01 ) ) + i0 * i1 ;");
    CHECK_CONTAINS(tokens_of("long f(long a) { if (a > -9000000000) a = ~a; else a >>= 2;"
                             " return a ? a : 1; }"),
                   "if i0 > negate n17 { i0 = ~ i0 ; } else { i0 >>= n02 ; } "
                   "return i0 != n00 ? i0 : n01");
    CHECK_CONTAINS(tokens_of("int f(int k) { const short t[6] = {2, 3, 5, 7, 11, 13};"
                             " return t[k]; }"),
                   "int16 a0 n03 = ... ; return a0 [ i0 ]");
    CHECK_CONTAINS(tokens_of("void f(int k, int *p) { switch (k) { case 1: *p = 2; break; } }"),
                   "switch i0 { case n01 ; deref a0 = n02 ; break ; }");
}

static void spelling_does_not_matter(void) {
    CHECK(same_graph(sums,
                     "\xEF\xBB\xBF#define ROWS (4 * 4)\r\n"
                     "typedef float real; /* caf\xE9 */\r\n"
                     "static void zero(real z[ROWS]);\r\n"
                     "#pragma ACCEL kernel\r\n"
                     "void top(double in[ROWS][255], real acc[ROWS]) {\r\n"
                     "    const int columns = 255; int y, x, unused;\r\n"
                     "    { zero(acc); }\r\n"
                     "#pragma ACCEL parallel factor=auto{P}\r\n"
                     "    rows: for (x = 0; x < ROWS; ++x) {\r\n"
                     "#pragma ACCEL pipeline\r\n"
                     "        for (y = 0; (y < columns); y += 1) { acc[x] += (in[x][y]) * 3; }"
                     "}}\r\n"
                     "static void zero(real z[ROWS]) {int n; for (n=0;n<16;n++) {z[n]=0;}}\r\n"
                     "int main(void) { static double a[16][255]; real b[16]; top(a, b); }"));
    CHECK(same_graph("void f(int a[8]) { for (int i = 0; i < 8; i++) a[i] += i; }",
                     "void g(int b[8]) {\n#pragma HLS array_partition variable=b complete\n"
                     "for (int j = 0; j < 8; j++) {\n#pragma HLS unroll\nb[j] += j; } }"));
    CHECK(!same_graph("void f(int a[8]) { for (int i = 0; i < 8; i++) a[i] += i; }",
                      "void f(int a[8]) { for (int i = 0; i < 8; i++) a[i] *= i; }"));
}

static void graph_has_the_hierarchy(void) {
    progsg_kernel *kernel = parse(sums);
    const progsg__graph *graph = kernel->graph;
    CHECK_EQUAL(count_edges(graph, "kernel", PROGSG__EDGE_HIERARCHY, "callee"), 1);
    CHECK_EQUAL(count_edges(graph, "callee", PROGSG__EDGE_HIERARCHY, "loop"), 1);
    CHECK_EQUAL(count_edges(graph, "loop", PROGSG__EDGE_HIERARCHY, "loop"), 1);
    CHECK_EQUAL(count_edges(graph, "callee", PROGSG__EDGE_BLOCK_FLOW, "loop"), 1);
    CHECK_EQUAL(count_edges(graph, "call", PROGSG__EDGE_CALL, "test"), 1);
    CHECK_EQUAL(count_edges(graph, "store.float", PROGSG__EDGE_CONTROL, "test"), 2);
    CHECK_EQUAL(count_edges(graph, "pipeline", PROGSG__EDGE_PRAGMA, "test"), 3);
    CHECK_EQUAL(count_edges(graph, "tile", PROGSG__EDGE_PRAGMA, "test"), 3);
    CHECK_EQUAL(count_edges(graph, "port.double", PROGSG__EDGE_BLOCK, "partition"), 1);
    CHECK_EQUAL(count_edges(graph, "test", PROGSG__EDGE_DATA, "load.double"), 2);
    CHECK_EQUAL(count_edges(graph, "port.double", PROGSG__EDGE_DATA, "load.double"), 1);
    CHECK_EQUAL(count_edges(graph, "load.double", PROGSG__EDGE_DATA, "mul.double"), 1);
    CHECK_EQUAL(count_edges(graph, "store.float", PROGSG__EDGE_DATA, "port.float"), 2);
    progsg_kernel_free(kernel);
}

static void nodes_know_their_source(void) {
    progsg_kernel *kernel = parse(sums);
    const progsg__graph *graph = kernel->graph;
    for (int i = 0; i < graph->node_count; i++) {
        const progsg__node *node = &graph->nodes[i];
        CHECK((node->kind == PROGSG__NODE_BLOCK) == (i < progsg__row_count(kernel->facts)));
        CHECK(node->token >= 0 && node->token < graph->token_count);
        CHECK(node->line >= 1 && node->line <= 9);
    }
    const progsg__node *product = find_node(graph, "mul.double"), *inner = &graph->nodes[4];
    CHECK_TEXT(progsg__token_words[graph->tokens[product->token]], "*");
    CHECK_EQUAL(product->line, 9);
    CHECK_TEXT(progsg__token_words[graph->tokens[inner->token]], "for");
    CHECK_EQUAL(inner->line, 7);
    CHECK_EQUAL(inner->magnitude, 0.5);
    progsg_kernel_free(kernel);
}

static void empty_and_long_kernels_build(void) {
    CHECK_TEXT(tokens_of("void f(void) {}"), "void f0 { }");
    static char source[4096];
    progsg__writer out = progsg__writer_make(source, sizeof source);
    progsg__write(&out, "float f(float x) { return x");
    for (int i = 0; i < 300; i++) progsg__write(&out, " + x");
    progsg__write(&out, "; }");
    CHECK_CONTAINS(tokens_of(source), "return ... + ... + x0 + x0");
}

static void graph_is_written_as_text(void) {
    static char text[16384];
    progsg_kernel *kernel = parse(sums);
    size_t size = progsg_kernel_graph(kernel, PROGSG_GRAPH_DOT, NULL, 0);
    CHECK_EQUAL(progsg_kernel_graph(kernel, PROGSG_GRAPH_DOT, text, 8), size);
    CHECK_TEXT(text, "digraph");
    progsg_kernel_graph(kernel, PROGSG_GRAPH_DOT, text, sizeof text);
    CHECK_EQUAL(strlen(text), size);
    CHECK_CONTAINS(text, "n4 [shape=folder, label=\"loop c\\nline 7\"];");
    CHECK_CONTAINS(text, "n3 -> n4 [color=red, tooltip=hierarchy];");
    progsg_kernel_graph(kernel, PROGSG_GRAPH_JSON, text, sizeof text);
    CHECK_CONTAINS(text, "\"word\": \"loop\", \"name\": \"c\", \"magnitude\": 0.5000, \"line\": 7");
    CHECK_CONTAINS(text, "{\"kind\": \"hierarchy\", \"from\": 3, \"to\": 4}");
    progsg_kernel_free(kernel);
}

static void write_file(const char *path, int blank_lines, const char *text) {
    FILE *file = fopen(path, "wb");
    if (!file) exit(1);
    while (blank_lines--) fputc('\n', file);
    fputs(text, file);
    fclose(file);
}

static void files_are_read(void) {
    progsg_error error;
    progsg_parse_options options;
    memset(&options, 0, sizeof options);
    write_file("build/graph_size.h", 16384, "");
    write_file("build/graph_type.h", 0, "typedef short word;");
    write_file("build/graph_kernel.c", 70000,
               "#include \"graph_size.h\"\n#include \"graph_type.h\"\nvoid f(word *p) { *p = 1; }");
    progsg_kernel *kernel = progsg_parse_file("build/graph_kernel.c", NULL, &error);
    if (CHECK(kernel)) CHECK_EQUAL(kernel->graph->nodes[0].line, 70003);
    progsg_kernel_free(kernel);

    options.max_bytes = 100000;
    CHECK(!progsg_parse_file("build/graph_kernel.c", &options, &error));
    CHECK_EQUAL(error.status, PROGSG_OVER_LIMIT);
    CHECK_CONTAINS(error.message, "cannot read 'build/graph_kernel.c': ");
    CHECK(!progsg_parse_file("build/absent.c", NULL, &error));
    CHECK_TEXT(error.message, "cannot read 'build/absent.c': there is no such file");
    CHECK(!progsg_parse_file("build", NULL, &error));
    CHECK_EQUAL(error.status, PROGSG_CANNOT_READ);
    CHECK_CONTAINS(error.message, "it is a folder");
    CHECK(!progsg_parse_file(NULL, NULL, NULL));
    CHECK(!progsg_parse(NULL, 5, NULL, &error) && error.status == PROGSG_BAD_INPUT);
}

typedef struct test_heap {
    int calls_left, live;
} test_heap;

static void *heap_alloc(void *user, size_t size) {
    test_heap *heap = (test_heap *)user;
    if (heap->calls_left-- == 0) return NULL;
    heap->live++;
    return malloc(size);
}

static void heap_release(void *user, void *block, size_t size) {
    (void)size;
    ((test_heap *)user)->live--;
    free(block);
}

static void every_allocation_may_fail(void) {
    write_file("build/graph_sums.c", 0, sums);
    progsg_kernel *kernel = NULL;
    for (int calls = 0; !kernel && !checks_failed; calls++) {
        test_heap heap = {calls, 0};
        progsg_parse_options options;
        memset(&options, 0, sizeof options);
        progsg_allocator allocator = {heap_alloc, heap_release, &heap};
        options.allocator = allocator;
        progsg_error error;
        kernel = progsg_parse_file("build/graph_sums.c", &options, &error);
        CHECK_EQUAL(error.status, heap.calls_left < 0 ? PROGSG_OUT_OF_MEMORY : PROGSG_OK);
        progsg_kernel_free(kernel);
        CHECK_EQUAL(heap.live, 0);
    }
}

int main(void) {
    RUN(vocabularies_line_up);
    RUN(tokens_are_canonical);
    RUN(spelling_does_not_matter);
    RUN(graph_has_the_hierarchy);
    RUN(nodes_know_their_source);
    RUN(empty_and_long_kernels_build);
    RUN(graph_is_written_as_text);
    RUN(files_are_read);
    RUN(every_allocation_may_fail);
    return finish();
}
