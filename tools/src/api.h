/* progsg.h: estimate and optimise high-level synthesis (HLS) designs without running HLS.
 *
 * In one C or C++ file, write
 *
 *     #define PROGSG_IMPLEMENTATION
 *     #include "progsg.h"
 *
 * and link with libm. Four handles lead from a source file to estimates:
 *
 *     kernel     a parsed and analysed source file
 *     space      the kernel's open pragma choices for one target; a point is one design
 *     model      the weights, read from a blob
 *     estimator  a model bound to a space; it predicts and explores
 *
 * Each handle borrows those it was made from, so free them in reverse order. Kernels, spaces and
 * models are read-only and may be shared between threads; an estimator belongs to one thread.
 * A function that fails returns NULL or 0 and fills its progsg_error. Every options and error
 * argument may be NULL, a zero field selects the default, and freeing NULL does nothing.
 *
 * Define before including:
 *
 *     PROGSG_STATIC    make every function static
 *     PROGSG_NO_STDIO  leave out the functions that read files
 *     PROGSG_NO_SIMD   use the portable matrix code alone
 */
#ifndef PROGSG_H
#define PROGSG_H

#include <stddef.h>
#include <stdint.h>

#define PROGSG_VERSION "0.1.0"

#ifndef PROGSG_API
#if defined(PROGSG_STATIC) && defined(__GNUC__)
#define PROGSG_API static __attribute__((unused))
#elif defined(PROGSG_STATIC)
#define PROGSG_API static
#else
#define PROGSG_API extern
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors and memory ---- */

typedef enum progsg_status {
    PROGSG_OK,
    PROGSG_OUT_OF_MEMORY,
    PROGSG_CANNOT_READ, /* a file is missing or unreadable */
    PROGSG_BAD_SOURCE,  /* a syntax or type error */
    PROGSG_UNSUPPORTED, /* valid code that cannot be modelled */
    PROGSG_NEEDS_INPUT, /* a top function or trip count must be given */
    PROGSG_BAD_INPUT,   /* a wrong option, design key or design space */
    PROGSG_BAD_BLOB,
    PROGSG_OVER_LIMIT
} progsg_status;

typedef struct progsg_error {
    progsg_status status;
    int line, column; /* from 1; 0 when there is no position */
    char file[256], message[512];
} progsg_error;

typedef struct progsg_allocator {
    void *(*alloc)(void *user, size_t size); /* aligned as malloc's; NULL on failure */
    void (*release)(void *user, void *block, size_t size);
    void *user;
} progsg_allocator;

/* ---- Kernels ---- */

typedef struct progsg_kernel progsg_kernel;

/* Supplies an #include. Returns 0 if there is no file at path. The text is copied at once. */
typedef int (*progsg_read_fn)(void *user, const char *path, const char **text, size_t *size);

typedef struct progsg_parse_options {
    progsg_allocator allocator;      /* zero: the C heap */
    size_t max_bytes;                /* zero: 256 MiB */
    const char *name;                /* the source's path, for messages and #include "..." */
    const char *top;                 /* zero: the marked kernel, or the only candidate */
    const char *const *include_dirs; /* this list and the next two end with NULL */
    const char *const *defines;      /* "NAME" or "NAME=VALUE" */
    const char *const *params;       /* "NAME=VALUE", for integer arguments of the top function */
    int64_t assume_trips;            /* for loops whose bound is data; zero: such a loop fails */
    progsg_read_fn read;             /* zero: progsg_parse reads no file */
    void *read_user;
    const char *tcl; /* as in progsg_space_options; here set_top and trip counts are read */
    size_t tcl_size;
    const char *tcl_name;
} progsg_parse_options;

/* Copies source, which needs no terminator. */
PROGSG_API progsg_kernel *progsg_parse(const char *source, size_t size,
                                       const progsg_parse_options *options, progsg_error *error);
#ifndef PROGSG_NO_STDIO
/* Reads the file, and its includes unless options->read is set. */
PROGSG_API progsg_kernel *progsg_parse_file(const char *path, const progsg_parse_options *options,
                                            progsg_error *error);
#endif
PROGSG_API void progsg_kernel_free(progsg_kernel *kernel);

typedef struct progsg_file {
    const char *path, *text;
    size_t size;
} progsg_file;

/* Writes up to capacity files, borrowed from the kernel: the main one, then each header that was
 * read. Returns how many there are. */
PROGSG_API int progsg_kernel_files(const progsg_kernel *kernel, progsg_file *files, int capacity);

typedef enum progsg_graph_format { PROGSG_GRAPH_DOT, PROGSG_GRAPH_JSON } progsg_graph_format;

/* Writes the control and data flow graph as snprintf would, and returns its full length. The JSON
 * has "nodes", "edges" between their indices, and the canonical "tokens" that nodes point into. */
PROGSG_API size_t progsg_kernel_graph(const progsg_kernel *kernel, progsg_graph_format format,
                                      char *text, size_t capacity);

/* ---- Models ---- */

typedef struct progsg_model progsg_model;

typedef struct progsg_model_options {
    progsg_allocator allocator;
    int portable; /* non-zero: no SIMD, whatever the CPU has */
} progsg_model_options;

/* Copies what it needs of blob, which may have any alignment. */
PROGSG_API progsg_model *progsg_model_load(const void *blob, size_t size,
                                           const progsg_model_options *options,
                                           progsg_error *error);
#ifndef PROGSG_NO_STDIO
PROGSG_API progsg_model *
progsg_model_load_file(const char *path, const progsg_model_options *options, progsg_error *error);
#endif
PROGSG_API void progsg_model_free(progsg_model *model);

/* ---- Design spaces ---- */

typedef struct progsg_space progsg_space;

typedef struct progsg_space_options {
    /* Such as "merlin-2020.2"; zero: chosen by the file's pragmas. A version without flow rules of
     * its own, such as "vitis-2023.2", takes the nearest's, and needs weights tuned for it. */
    const char *target;
    const char *device; /* a part or board; zero: the Alveo U200 */
    double clock_ns;    /* zero: 4 */
    int no_auto;        /* Vitis: no automatic pipelining or partitioning */
    int unsafe_math;    /* Vitis: floating-point sums may be reordered */
    int generate;       /* non-zero: add parameters for loops and arrays that have no pragma */
    const char *config; /* the text of AutoDSE's ds_config.json; zero: generated options */
    size_t config_size;
    const char *config_name; /* for messages */
    const char *tcl;         /* Vitis: set_directive_* commands, a script or an hls_config.cfg */
    size_t tcl_size; /* Its part, clock and config_compile fill the fields above that are zero. */
    const char *tcl_name; /* for messages */
} progsg_space_options;

/* The parameters are the file's auto{} placeholders, and what options->generate adds. */
PROGSG_API progsg_space *progsg_space_create(const progsg_kernel *kernel,
                                             const progsg_space_options *options,
                                             progsg_error *error);
PROGSG_API void progsg_space_free(progsg_space *space);

typedef struct progsg_area {
    double lut, ff, dsp, bram; /* counts; BRAM in 18-kbit blocks */
} progsg_area;

/* Something that estimates rest on, or leave out. */
typedef struct progsg_note {
    int is_assumption; /* non-zero: an assumed number; zero: a pragma that is not modelled as is */
    int line;          /* 0 when there is no position */
    const char *file, *text;
} progsg_note;

typedef struct progsg_info {
    const char *top;
    const char *target, *flow; /* the flow is "merlin" or "vitis" */
    const char *device;
    const char *stand_in; /* the measured device that stands in for it; NULL if it is measured */
    double clock_ns;
    int no_auto, unsafe_math; /* as applied: most generated Vitis spaces set no_auto */
    progsg_area capacity;
    double size; /* points, before conditions rule any out */
    const progsg_note *notes;
    int note_count;
} progsg_info;

/* What it points to lives as long as the space. */
PROGSG_API progsg_info progsg_space_info(const progsg_space *space);
/* Writes the space as AutoDSE's ds_config.json as snprintf would, and returns its full length. */
PROGSG_API size_t progsg_space_config(const progsg_space *space, char *text, size_t capacity);

/* A point is an array of this many opaque int32_t, one a parameter. It may be zero. */
PROGSG_API int progsg_point_size(const progsg_space *space);
PROGSG_API void progsg_point_default(const progsg_space *space, int32_t *point);
/* Reads AutoDSE's design key. Parameters that it leaves out take their defaults. */
PROGSG_API int progsg_point_parse(const progsg_space *space, const char *key, int32_t *point,
                                  progsg_error *error);
/* Writes the key as snprintf would, and returns its full length. */
PROGSG_API size_t progsg_point_key(const progsg_space *space, const int32_t *point, char *key,
                                   size_t capacity);

/* ---- Writing designs out ---- */

typedef enum progsg_form {
    PROGSG_FORM_SOURCE,       /* the main file, with all of the design's pragmas in it */
    PROGSG_FORM_PLACEHOLDERS, /* the same with auto{} for values, to go with progsg_space_config */
    PROGSG_FORM_LABELLED,     /* Vitis: the main file, with the labels that DIRECTIVES needs */
    PROGSG_FORM_DIRECTIVES,   /* Vitis: the design as set_directive_* commands, for LABELLED */
    PROGSG_FORM_SCRIPT        /* Vitis: a script that synthesizes as the estimates assume */
} progsg_form;

typedef struct progsg_emit_options {
    progsg_form form;

    /* For SCRIPT. Relative paths start where Vitis runs. */
    const char *source_path;         /* zero: the name that the kernel was parsed under */
    const char *directives_path;     /* zero: the source has all the pragmas */
    const char *const *include_dirs; /* as in progsg_parse_options */
    const char *const *defines;
} progsg_emit_options;

/* Writes text as snprintf would, and returns its full length, or 0 on failure. A source changes
 * only in its pragmas and the braces and labels that they need. point may be NULL for PLACEHOLDERS
 * and SCRIPT. */
PROGSG_API size_t progsg_emit(const progsg_space *space, const int32_t *point,
                              const progsg_emit_options *options, char *text, size_t capacity,
                              progsg_error *error);

/* ---- Estimates ---- */

typedef struct progsg_estimator progsg_estimator;

typedef struct progsg_estimator_options {
    int threads; /* with OpenMP; zero: all. Results do not depend on it. */
} progsg_estimator_options;

typedef enum progsg_outcome {
    PROGSG_RUN_NONE, /* the design was not synthesized */
    PROGSG_RUN_FAILED,
    PROGSG_RUN_NO_LATENCY, /* the tool finished, and could not tell the cycles */
    PROGSG_RUN_FINISHED
} progsg_outcome;

typedef struct progsg_estimate {
    double cycles;
    double cycles_low, cycles_high; /* an 80% interval */
    progsg_area area;
    double p_valid;          /* the chance that the tool accepts the design and finishes */
    int extrapolated;        /* no measured design had such pragmas or settings */
    progsg_outcome measured; /* see progsg_learn */
    int64_t refusals;        /* loops whose pragmas the flow rules expect to fail the run */
} progsg_estimate;

/* Runs the model's encoders on the kernel, once. A paper form's run again for each design. */
PROGSG_API progsg_estimator *progsg_estimator_create(const progsg_model *model,
                                                     const progsg_space *space,
                                                     const progsg_estimator_options *options,
                                                     progsg_error *error);
PROGSG_API void progsg_estimator_free(progsg_estimator *estimator);

/* Scores count points, stored one after another. Allocates nothing and cannot fail. */
PROGSG_API void progsg_predict(progsg_estimator *estimator, const int32_t *points, size_t count,
                               progsg_estimate *estimates);

/* ---- Measurements ---- */

/* A file's contents, which need no terminator, and its name for messages. Zero: no file. */
typedef struct progsg_text {
    const char *data;
    size_t size;
    const char *name;
} progsg_text;

typedef struct progsg_learned {
    int designs, failed; /* distinct ones, and those of them that failed */
    int fitted;          /* those that the correction of other designs rests on; at most 512 */
} progsg_learned;

/* Corrects all later estimates by real runs: JSON in HLSyn's schema, with at most 20,000 records.
 * A measured design gets its measured values, and progsg_explore proposes others. A call replaces
 * the measurements of the last, unless it fails. Nothing is borrowed, and learned may be NULL. */
PROGSG_API int progsg_learn(progsg_estimator *estimator, progsg_text measurements,
                            progsg_learned *learned, progsg_error *error);

/* One run of the tool. With an exit status or without a report, it is a failed one. */
typedef struct progsg_run {
    const char *key;    /* the design; zero: the defaults */
    progsg_text design; /* in place of key: a JSON object with "key" and the run's settings */
    progsg_text report; /* merlin.rpt, csynth.xml, csynth.rpt or TOP_csynth.rpt */
    int exit_status;

    /* Set by progsg_import */
    progsg_outcome outcome;
    double cycles;
    int is_recorded; /* zero: the design has another result already, which was kept */
} progsg_run;

/* Writes the measurements with the runs added as snprintf would, and returns their full length, or
 * 0 on failure. A run for another kernel, flow, device or clock fails. A run replaces a different
 * result only if it says more, as a latency does over a failure, or if overwrite is non-zero. */
PROGSG_API size_t progsg_import(const progsg_space *space, progsg_text measurements,
                                progsg_run *runs, size_t count, int overwrite, char *text,
                                size_t capacity, progsg_error *error);

/* ---- Breakdowns ---- */

/* One part of a design. Its strings are borrowed from the kernel and never NULL. */
typedef struct progsg_part {
    const char *kind; /* "kernel", "loop", "call", "branch" or "array" */
    const char *name, *file;
    int line, depth; /* the kernel has depth 0; arrays have 1 */
    int last_line;   /* where a loop ends; otherwise line */

    /* "sequential", "pipelined", "unrolled", "flattened" or "staged"; "" for an array */
    const char *style;
    double trips, unroll, tile; /* the factors are those that the tool will really apply */
    double interval;            /* the II; 0 unless pipelined */
    double banks, bus_bits;     /* arrays */

    /* With the parts inside it. An array's cycles are those of its transfers. Parts that run side
     * by side share their time. */
    double cycles;
    progsg_area area;

    const char *limit;   /* what bounds the II: "recurrence", "ports", "request" or "" */
    const char *culprit; /* the variable of that recurrence, or the array of those ports */
    const char *refusal; /* why the tool will refuse or drop a pragma here, or "" */
} progsg_part;

/* Writes up to capacity parts: the kernel, its loops, calls and branches, each before those inside
 * it, then its arrays. Returns how many there are, which is the same for every point. A model with
 * decoders estimates only totals, which the parts then share as the flow rules' costs do. */
PROGSG_API int progsg_explain(progsg_estimator *estimator, const int32_t *point, progsg_part *parts,
                              int capacity, progsg_error *error);

/* One parameter of a point, for people to read. Its strings are borrowed and never NULL. */
typedef struct progsg_choice {
    const char *id;
    const char *directive;   /* such as "pipeline" or "array_partition" */
    const char *name, *file; /* of the loop, function or array */
    int line;
    int dimension; /* a partition's, from 1; otherwise 0 */
    int is_default;
    char value[24]; /* as in the key, but a bare pragma is "on" and an absent one "none" */
} progsg_choice;

/* index is below progsg_point_size. */
PROGSG_API progsg_choice progsg_point_choice(const progsg_space *space, const int32_t *point,
                                             int index);

/* ---- Embeddings ---- */

/* One word of what the source encoder reads: the canonical tokens; among them the pragmas, if the
 * model reads those; and then the caption, if it reads one. */
typedef struct progsg_token {
    const char *word;
    double number;    /* a pragma's factor, or a size in the caption; otherwise 1 */
    double attention; /* the share that its chunk's summary pays it: a mean over layers and heads */
    const float *embedding;
    int line; /* the nearest that is known; 0 in the caption */
} progsg_token;

/* What the model lacks is NULL or has a count of 0. The default model's encoders read no pragma,
 * so that only its `design` differs between the designs of a kernel. */
typedef struct progsg_embeddings {
    const float *design; /* what the estimate is read from, as a mean over the design's parts */
    int design_width;
    int width;                   /* of all the other vectors */
    const float *graph, *source; /* the two encoders' summaries */
    const float *nodes;          /* one after another, in the order of progsg_kernel_graph */
    const progsg_token *tokens;
    int node_count, token_count;
} progsg_embeddings;

/* Runs the encoders anew. The result borrows nothing, and measurements do not change it. */
PROGSG_API progsg_embeddings *progsg_embed(progsg_estimator *estimator, const int32_t *point,
                                           progsg_error *error);
PROGSG_API void progsg_embeddings_free(progsg_embeddings *embeddings);

/* ---- Search ---- */

typedef struct progsg_progress {
    int64_t evaluated, max_evaluations;
    const progsg_estimate *best; /* NULL until a design fits */
} progsg_progress;

typedef struct progsg_explore_options {
    int exhaustive;          /* non-zero: every point, depth first; zero: a greedy beam search */
    int keep;                /* designs wanted, at most 1,000; zero: 10 */
    progsg_area budget;      /* each zero field: 80% of the device; negative: none of it */
    const char *lock;        /* a design key; the parameters that it names keep those values */
    double goal_cycles;      /* non-zero: seek the smallest designs that are this fast */
    int pareto;              /* non-zero: seek the trade-off between cycles and area */
    int64_t max_evaluations; /* zero: greedy scales it to the kernel; exhaustive has 100 million */
    double max_seconds;      /* zero: none. With it, max_evaluations defaults to 100 million. */
    uint32_t seed;           /* of the greedy search's moves */
    /* Called often, on the caller's thread. A non-zero result cancels the search. */
    int (*progress)(void *user, const progsg_progress *progress);
    void *user;
    const int32_t *among; /* these points alone, whatever the conditions; zero: the whole space */
    size_t among_count;
    /* After progsg_learn, without a goal or a front: also propose designs that may miss the budget
     * or fail, if their gain is worth the run. The best designs often lie at that edge. */
    int bold;
} progsg_explore_options;

typedef enum progsg_stop {
    PROGSG_STOP_COMPLETE,  /* every point was scored */
    PROGSG_STOP_CONVERGED, /* its moves led to almost no new point */
    PROGSG_STOP_EVALUATIONS,
    PROGSG_STOP_TIME,
    PROGSG_STOP_CANCELLED
} progsg_stop;

/* Distinct circuits that satisfy the space's conditions, fit the budget, meet the goal and have a
 * p_valid of at least one half; if the default design has less, of at least half of its own.
 *
 * The first is the best when cycles are weighed against risk and area: doubling the area must save
 * 1% of the cycles, and a p_valid of one half 16%. Faster designs that do not pay their way are
 * left out, and the rest follow by cycles. With a goal, the smallest comes first.
 *
 * After progsg_learn, none of them is a measured design. Without a goal or a front, they are then
 * those most worth measuring, fastest first: likely to beat the best so far, and unlike each other.
 */
typedef struct progsg_shortlist {
    int count;
    const int32_t *points; /* one after another */
    const progsg_estimate *estimates;
    const int32_t *nearest_point; /* when count is 0, the nearest unmeasured design, or NULL */
    progsg_estimate nearest;
    progsg_area budget; /* as applied */
    int64_t evaluated;
    progsg_stop stop;
    const int32_t *measured_point; /* the best measured design that fits, or NULL */
    progsg_estimate measured;
} progsg_shortlist;

/* A search that is stopped, or in which nothing fits, is no failure. Unless time or cancellation
 * stops it, equal options give equal results. */
PROGSG_API progsg_shortlist *progsg_explore(progsg_estimator *estimator,
                                            const progsg_explore_options *options,
                                            progsg_error *error);
/* A search in two levels, for a ranker that is too slow to search with. The picker's search keeps
 * its best candidates (at most 1,000; zero: that many), and the ranker's estimates of those make
 * the shortlist. Both are estimators of one space, and both or neither have learned. The limits on
 * time and evaluations are the picker's; `evaluated` counts both levels. */
PROGSG_API progsg_shortlist *progsg_explore_reranked(progsg_estimator *picker,
                                                     progsg_estimator *ranker, int candidates,
                                                     const progsg_explore_options *options,
                                                     progsg_error *error);
PROGSG_API void progsg_shortlist_free(progsg_shortlist *shortlist);

/* ---- Checks and baselines ---- */

typedef struct progsg_check_options {
    double max_cycles;    /* zero: no limit */
    progsg_area max_area; /* each zero field: no limit; negative: none of it */

    /* The design's earlier version, scored by the same model; zero: only the limits apply. */
    progsg_estimator *before;
    const int32_t *before_point;
    double tolerance, area_tolerance; /* the growth allowed; zero: 0.05; negative: none */
} progsg_check_options;

typedef struct progsg_failure {
    const char *measure; /* "cycles", "lut", "ff", "dsp", "bram" or "p_valid" */
    int is_over_limit, has_regressed;
    double value, limit, before;
    progsg_part cause;    /* where the growth, or else most of the cost, arises */
    int has_cause_before; /* the cost has regressed, and its cause is not new */
    progsg_part cause_before;
} progsg_failure;

typedef struct progsg_verdict {
    progsg_estimate estimate, before;
    int failure_count; /* 0: the design passes */
    progsg_failure failures[6];
} progsg_verdict;

/* A design fails where a cost is over its limit or has grown by more than the tolerance, and where
 * p_valid has fallen by 0.1 or more to below one half. Returns 0 only if it could not check. */
PROGSG_API int progsg_check(progsg_estimator *estimator, const int32_t *point,
                            const progsg_check_options *options, progsg_verdict *verdict,
                            progsg_error *error);

/* All that it takes to estimate a design afresh, with any model and no file system. */
typedef struct progsg_snapshot {
    const progsg_file *files; /* at least one, as from progsg_kernel_files */
    int file_count;
    progsg_parse_options parse; /* a baseline keeps top, assume_trips and the three lists */
    progsg_space_options space; /* a baseline keeps all but generate and config */
    const char *key;            /* the values of the placeholders; zero: there are none */
} progsg_snapshot;

/* Parses the snapshot's first file, and takes its headers from the others. */
PROGSG_API progsg_kernel *progsg_snapshot_parse(const progsg_snapshot *snapshot,
                                                progsg_error *error);

typedef struct progsg_baseline {
    const progsg_snapshot *snapshots;
    int count;
} progsg_baseline;

/* Writes versioned JSON as snprintf would, and returns its full length. */
PROGSG_API size_t progsg_baseline_write(const progsg_baseline *baseline, char *text,
                                        size_t capacity);
/* Copies what it needs of file, whose path is for messages. allocator may be NULL. */
PROGSG_API progsg_baseline *progsg_baseline_read(const progsg_file *file,
                                                 const progsg_allocator *allocator,
                                                 progsg_error *error);
/* Only for what progsg_baseline_read returned. */
PROGSG_API void progsg_baseline_free(progsg_baseline *baseline);

#ifdef __cplusplus
}
#endif
#endif /* PROGSG_H */
