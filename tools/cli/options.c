#define _XOPEN_SOURCE 700

#include "options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    ESTIMATE = PREDICT | EXPLORE,
    SCORE = ESTIMATE | CHECK,
    TARGETED = SCORE | SPACE | IMPORT,
    ALL = TARGETED | GRAPH
};

typedef enum value_kind { FLAG, TEXT, LIST, WHOLE, REAL, PERIOD, PERCENT, BUDGET } value_kind;

typedef struct option {
    const char *name, *value; /* a heading has no name */
    const char *help;
    int commands;
    value_kind kind;
    size_t offset;
    double least, most;
} option;

#define HEADING(text, commands) \
    { NULL, NULL, text, commands, FLAG, 0, 0, 0 }
#define NUMBER(name, value, commands, kind, field, least, most, help) \
    { name, value, help, commands, kind, offsetof(options, field), least, most }
#define OPTION(name, value, commands, kind, field, help) \
    NUMBER(name, value, commands, kind, field, 0, 0, help)

static const option table[] = {
    HEADING("Designs", PREDICT),
    OPTION("--set", "KEY", PREDICT, TEXT, set,
           "a design key, as explore prints it; parameters left out take their defaults"),
    OPTION("--points", "FILE", PREDICT, TEXT, points, "one key a line; - is standard input"),

    HEADING("Search", EXPLORE),
    NUMBER("--keep", "N", EXPLORE, WHOLE, keep, 1, 1000, "how many designs to list (10)"),
    OPTION("--search", "METHOD", EXPLORE, TEXT, search, "greedy (the default) or exhaustive"),
    OPTION("--budget", "LIMITS", EXPLORE, BUDGET, budget,
           "a share of the device (80%), or limits such as lut=50%,dsp=200,bram=0"),
    OPTION("--lock", "KEY", EXPLORE, LIST, locks,
           "keep the parameters in this part of a key at its values; may be repeated"),
    NUMBER("--goal", "CYCLES", EXPLORE, REAL, goal, 1, 1e30,
           "seek the smallest designs that take at most this long"),
    OPTION("--pareto", NULL, EXPLORE, FLAG, pareto, "list the trade-off between cycles and area"),
    OPTION("--bold", NULL, EXPLORE, FLAG, bold,
           "with --measured: also list designs that may not fit or finish, if worth a run"),
    NUMBER("--max-evaluations", "N", EXPLORE, WHOLE, max_evaluations, 1, 1e15,
           "stop after scoring this many designs (greedy: scaled to the kernel)"),
    NUMBER("--time-limit", "SECONDS", EXPLORE, REAL, time_limit, 0.001, 1e9,
           "search for up to this long instead; results may then vary between runs"),
    NUMBER("--seed", "N", EXPLORE, WHOLE, seed, 0, UINT32_MAX, "of the greedy search (0)"),
    OPTION("--rerank", "FILE", EXPLORE, TEXT, rerank,
           "a second blob, which ranks the search's best designs and gives every estimate"),
    NUMBER("--candidates", "N", EXPLORE, WHOLE, candidates, 1, 1000,
           "with --rerank: how many designs it ranks (1000)"),

    HEADING("Checks", CHECK),
    NUMBER("--max-cycles", "N", CHECK, REAL, max_cycles, 1, 1e30,
           "fail a kernel that takes longer"),
    OPTION("--budget", "LIMITS", CHECK, BUDGET, budget,
           "fail one that is larger: a share of the device, or lut=50%,dsp=200,bram=0"),
    OPTION("--baseline", "FILE", CHECK, TEXT, baseline,
           "fail one that is worse than its copy in here; with no source, check them all.\n"
           "Each keeps the options that it was recorded with, unless they are given"),
    NUMBER("--tolerance", "PERCENT", CHECK, PERCENT, tolerance, 0, 1e6,
           "the growth over the baseline that still passes (5%)"),
    NUMBER("--area-tolerance", "PCT", CHECK, PERCENT, area_tolerance, 0, 1e6,
           "another one for the resources"),
    OPTION("--update", NULL, CHECK, FLAG, update, "record the kernels in the baseline instead"),
    OPTION("--remove", NULL, CHECK, FLAG, remove, "drop the kernels from the baseline instead"),
    OPTION("--set", "KEY", CHECK, TEXT, set, "the values of the auto{} placeholders"),

    HEADING("Runs (a RUN is merlin.rpt, csynth.xml, a csynth.rpt, or a shortlist's folder)",
            IMPORT),
    OPTION("--measured", "FILE", IMPORT, TEXT, measured, "the measurements to add to, or to start"),
    OPTION("--set", "KEY", IMPORT, TEXT, set, "the design that a report is for"),
    OPTION("--failed", NULL, IMPORT, FLAG, failed, "record that the tool failed on that design"),
    OPTION("--overwrite", NULL, IMPORT, FLAG, overwrite, "replace a design's earlier result"),

    HEADING("Source", ALL),
    OPTION("--top", "NAME", ALL, TEXT, top, "the top function, if the file has several"),
    OPTION("-I", "DIR", ALL, LIST, include_dirs, "look for #include files here too"),
    OPTION("-D", "NAME[=VALUE]", ALL, LIST, defines, "define a macro"),
    OPTION("--param", "NAME=VALUE", ALL, LIST, params,
           "the value of an integer argument of the top function"),
    NUMBER("--assume-trips", "N", ALL, WHOLE, assume_trips, 1, 1e15,
           "the trip count of loops whose bounds depend on data"),
    OPTION("--tcl", "FILE", TARGETED, TEXT, tcl,
           "Vitis's set_directive_* lines, a whole script, or an hls_config.cfg"),
    OPTION("--space", "FILE", ESTIMATE | SPACE | IMPORT, TEXT, space,
           "AutoDSE's ds_config.json: the options of the auto{} placeholders"),

    HEADING("Target", TARGETED),
    OPTION("--target", "NAME", TARGETED, TEXT, target,
           "merlin-2018.3, merlin-2020.2, merlin-2021.1, vitis-2021.1 or vitis-2025.1\n"
           "(the 2021.1 flow of the file's pragmas; Vitis if it has none).\n"
           "Another version, such as vitis-2023.2, needs --weights tuned for it"),
    OPTION("--device", "PART", TARGETED, TEXT, device, "a part or board (the Alveo U200)"),
    OPTION("--clock", "NS", TARGETED, PERIOD, clock_ns,
           "the period in nanoseconds (4), or a frequency such as 300MHz"),
    OPTION("--no-auto", NULL, TARGETED, FLAG, no_auto,
           "Vitis: no automatic pipelining or partitioning"),
    OPTION("--unsafe-math", NULL, TARGETED, FLAG, unsafe_math,
           "Vitis: floating-point sums may be reordered"),

    HEADING("Model", SCORE),
    OPTION("--measured", "FILE", ESTIMATE, TEXT, measured,
           "correct the model by real runs: HLSyn's JSON, as import writes it"),
    OPTION("--weights", "FILE", SCORE, TEXT, weights, "a blob in place of the built-in one"),
    NUMBER("--threads", "N", SCORE, WHOLE, threads, 0, 1024,
           "results do not depend on it (0: all cores)"),

    HEADING("Output (a FILE of - is standard output, in place of the report)", SCORE | SPACE),
    OPTION("--json", NULL, SCORE, FLAG, json, "print one JSON object"),
    HEADING("Output", GRAPH),
    OPTION("--json", NULL, GRAPH, FLAG, json, "print JSON in place of Graphviz's DOT"),
    OPTION("--markdown", "FILE", CHECK, TEXT, markdown, "write the findings as a Markdown table"),
    OPTION("--annotations", NULL, CHECK, FLAG, annotations,
           "also print each failure as an annotation for GitHub Actions"),
    OPTION("--html", "FILE", ESTIMATE, TEXT, html,
           "write one page with the plot, the designs and the source shaded by cycles"),
    OPTION("--shortlist", "DIR", EXPLORE, TEXT, shortlist,
           "make a new folder from which `make -j` synthesizes every listed design"),
    OPTION("--emit", "FILE", ESTIMATE, TEXT, emit, "write the source with the design's pragmas"),
    OPTION("--emit", "FILE", SPACE, TEXT, emit, "write the source with the space's placeholders"),
    OPTION("--emit-tcl", "FILE", ESTIMATE, TEXT, emit_tcl,
           "Vitis: the design as set_directive_* lines; --emit then adds labels only"),
    OPTION("--emit-script", "FILE", ESTIMATE, TEXT, emit_script,
           "Vitis: write a script that synthesizes the emitted design as estimated"),
    NUMBER("--rank", "N", EXPLORE, WHOLE, rank, 1, 1000, "the design to show and emit (1)"),
    OPTION("--overwrite", NULL, SCORE | SPACE, FLAG, overwrite,
           "let an output replace an input file"),
};

typedef struct command_info {
    const char *name;
    command command;
    const char *summary, *example;
} command_info;

static const command_info commands[] = {
    {"predict", PREDICT, "Estimate the cycles and area of the pragmas as written, or of given keys",
     "progsg predict kernel.c --clock 5"},
    {"explore", EXPLORE, "Search for the pragmas that give the best designs",
     "progsg explore kernel.c --budget 50% --emit fast.c"},
    {"import", IMPORT, "Record real synthesis runs, for predict and explore to learn from",
     "progsg import kernel.c shortlist --measured runs.json"},
    {"space", SPACE, "Print the design space that explore searches, as a ds_config.json",
     "progsg space kernel.c > ds_config.json"},
    {"graph", GRAPH, "Print the kernel's control and data flow graph",
     "progsg graph kernel.c | dot -Tsvg > kernel.svg"},
    {"check", CHECK, "Check kernels against limits or a baseline, and name the loop at fault",
     "progsg check a.c b.c --baseline hls.json --update; later: progsg check --baseline hls.json"},
};

const char *const resource_names[RESOURCES] = {"lut", "ff", "dsp", "bram"};
const char *const resource_titles[RESOURCES] = {"LUT", "FF", "DSP", "BRAM"};

double *resource(progsg_area *area, int index) {
    double *fields[RESOURCES] = {&area->lut, &area->ff, &area->dsp, &area->bram};
    return fields[index];
}

NORETURN static void finish(void) {
    finish_output();
    exit(STATUS_DONE);
}

static void print_option(const option *entry) {
    if (!entry->name) {
        printf("\n%s:\n", entry->help);
        return;
    }
    const char *label = format_text("%s %s", entry->name, entry->value ? entry->value : "");
    for (const char *help = entry->help; *help; label = "") {
        int size = (int)strcspn(help, "\n");
        printf("  %-21s %.*s\n", label, size, help);
        help += size + (help[size] != 0);
    }
}

NORETURN static void print_command_help(const command_info *info) {
    printf("usage: progsg %s %s [OPTION]...\n\n%s.\n", info->name,
           info->command == CHECK    ? "[FILE]..."
           : info->command == IMPORT ? "FILE RUN..."
                                     : "FILE",
           info->summary);
    for (int i = 0; i < COUNT(table); i++)
        if (table[i].commands & (int)info->command) print_option(&table[i]);
    printf("\nExample: %s\n", info->example);
    finish();
}

static void print_overview(FILE *out) {
    fputs("usage: progsg COMMAND FILE [OPTION]...\n\n"
          "Estimates and optimises high-level synthesis designs without running HLS.\n"
          "FILE is a C or C++ kernel for Vitis HLS or the Merlin compiler.\n\n",
          out);
    for (int i = 0; i < COUNT(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'progsg COMMAND --help' lists a command's options; 'progsg --version' prints the "
          "version.\nExit status: 0 done, 1 a check failed or no design fits, 2 bad usage or "
          "input.\n",
          out);
}

static int is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void answer_version(const char *word) {
    if (strcmp(word, "--version") != 0) return;
    puts("progsg " PROGSG_VERSION);
    finish();
}

static const command_info *find_command(const char *name) {
    for (int i = 0; i < COUNT(commands); i++)
        if (strcmp(name, commands[i].name) == 0) return &commands[i];
    fail("'%s' is not a command; start with one such as predict or explore (see 'progsg --help')",
         name);
}

static const command_info *read_command(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        exit(STATUS_BAD_INPUT);
    }
    answer_version(argv[1]);
    if (!is_help(argv[1]) && strcmp(argv[1], "help") != 0) return find_command(argv[1]);
    if (argc > 2) print_command_help(find_command(argv[2]));
    print_overview(stdout);
    finish();
}

/* A plain decimal number at the start of text; *end is text if there is none. */
static double read_decimal(const char *text, const char **end) {
    char *after;
    double value = strtod(text, &after);
    *end = (size_t)(after - text) <= strspn(text, "0123456789.eE+- ") ? after : text;
    return value;
}

static double read_number(const option *entry, const char *text) {
    const char *end;
    double value = read_decimal(text, &end);
    if (entry->kind == PERCENT && end != text && *end == '%') end++;
    int fits = end != text && !*end && value >= entry->least && value <= entry->most;
    if (!fits || (entry->kind == WHOLE && value != (double)(int64_t)value))
        fail("%s takes a %snumber from %.10g to %.10g, not '%s'", entry->name,
             entry->kind == WHOLE ? "whole " : "", entry->least, entry->most, text);
    return value;
}

/* The library checks its range. */
static double read_period(const option *entry, const char *text) {
    const char *unit;
    double value = read_decimal(text, &unit);
    int is_number = unit != text && value > 0;
    unit += strspn(unit, " ");
    if (is_number && (!*unit || strcasecmp(unit, "ns") == 0)) return value;
    if (is_number && strcasecmp(unit, "MHz") == 0) return 1000 / value;
    fail("%s takes a period such as 3.33 or 3.33ns, or a frequency such as 300MHz; not '%s'",
         entry->name, text);
}

/* limit: [resource "="] number ["%"]. One without a resource applies to all, and is a percentage.
 * Returns where it ends, or NULL. */
static const char *read_limit(budget_limit *budget, const char *at) {
    int first = 0, last = RESOURCES - 1;
    at += strspn(at, " ");
    size_t size = strcspn(at, "=, ");
    for (int i = 0; i < RESOURCES; i++)
        if (size == strlen(resource_names[i]) && strncasecmp(at, resource_names[i], size) == 0)
            first = last = i;
    if (first == last) {
        at += size + strspn(at + size, " ");
        if (*at++ != '=') return NULL;
    }
    const char *end;
    budget_limit limit = {1, 0, 0};
    limit.value = read_decimal(at, &end);
    limit.is_percent = *end == '%';
    if (end == at || limit.value < 0 || limit.value > 1e15) return NULL;
    if (!limit.is_percent && (first != last || limit.value != (double)(int64_t)limit.value))
        return NULL;
    for (int i = first; i <= last; i++) budget[i] = limit;
    end += limit.is_percent;
    return end + strspn(end, " ");
}

static void read_budget(budget_limit *budget, const char *text) {
    const char *at = read_limit(budget, text);
    while (at && *at == ',') at = read_limit(budget, at + 1);
    if (!at || *at)
        fail("--budget takes a percentage such as 50%%, or counts and percentages of lut, ff, dsp "
             "and bram such as lut=50%%,dsp=200; not '%s'",
             text);
}

static void store(options *given, const option *entry, const char *value, int argc) {
    void *field = (char *)given + entry->offset;
    text_list *list = (text_list *)field;
    int may_be_empty = field == &given->set;
    if (entry->kind == FLAG && value) fail("%s takes no value", entry->name);
    if (entry->kind != FLAG && (!value || (!*value && !may_be_empty)))
        fail("%s needs a value: %s %s", entry->name, entry->name, entry->value);
    switch (entry->kind) {
    case FLAG: *(int *)field = 1; break;
    case WHOLE: *(int64_t *)field = (int64_t)read_number(entry, value); break;
    case REAL: *(double *)field = read_number(entry, value); break;
    case PERIOD: *(double *)field = read_period(entry, value); break;
    case PERCENT: *(budget_limit *)field = (budget_limit){1, 1, read_number(entry, value)}; break;
    case BUDGET: read_budget((budget_limit *)field, value); break;
    case TEXT:
        if (*(const char **)field) fail("%s may be given only once", entry->name);
        *(const char **)field = value;
        break;
    case LIST:
        if (!list->items) list->items = (const char **)allocate((size_t)argc, sizeof(char *));
        list->items[list->count++] = value;
    }
}

/* *attached is the value in --name=VALUE or -XVALUE, or NULL. */
static const option *find_option(const command_info *info, const char *word,
                                 const char **attached) {
    int is_long = word[1] == '-';
    size_t size = is_long ? strcspn(word, "=") : 2;
    *attached = word[size] ? word + size + is_long : NULL;
    const option *elsewhere = NULL;
    for (int i = 0; i < COUNT(table); i++) {
        const option *entry = &table[i];
        if (!entry->name || strncmp(entry->name, word, size) != 0 || entry->name[size]) continue;
        if (entry->commands & (int)info->command) return entry;
        if (!elsewhere) elsewhere = entry;
    }
    for (int i = 0; elsewhere && i < COUNT(commands); i++)
        if (elsewhere->commands & (int)commands[i].command)
            fail("%s is an option of %s, not of %s", elsewhere->name, commands[i].name, info->name);
    fail("unknown option '%s'; see 'progsg %s --help'", word, info->name);
}

static void check_together(const options *given, const command_info *info) {
    if (!given->file && given->command != CHECK)
        fail("%s needs a source file, as in: %s", info->name, info->example);
    const char *inputs[] = {given->measured, given->points, given->space, given->tcl};
    for (int i = 0, readers = 0; i < COUNT(inputs); i++)
        if (is_standard_stream(inputs[i]) && readers++)
            fail("only one of --measured, --points, --space and --tcl can read standard input");
    if (given->bold && (!given->measured || given->pareto || given->goal > 0))
        fail("--bold needs --measured, and goes with neither --pareto nor --goal");
    if (given->candidates && !given->rerank) fail("--candidates needs --rerank");
    if (given->set && given->points) fail("give --set or --points, not both");
    if (given->search && strcmp(given->search, "greedy") != 0 &&
        strcmp(given->search, "exhaustive") != 0)
        fail("--search takes greedy or exhaustive, not '%s'", given->search);
    if (given->rank > (given->keep ? given->keep : 10))
        fail("--rank %d needs --keep %d or more", (int)given->rank, (int)given->rank);
}

options read_options(int argc, char **argv) {
    const command_info *info = read_command(argc, argv);
    options given;
    memset(&given, 0, sizeof given);
    given.command = info->command;
    given.files.items = (const char **)allocate((size_t)argc, sizeof(char *));
    for (int i = 2, in_options = 1; i < argc; i++) {
        const char *word = argv[i], *value;
        if (!in_options || word[0] != '-' || !word[1]) {
            if (given.file && given.command != CHECK && given.command != IMPORT)
                fail("give one source file, not both '%s' and '%s'", given.file, word);
            given.files.items[given.files.count++] = word;
            given.file = given.files.items[0];
        } else if (strcmp(word, "--") == 0) {
            in_options = 0;
        } else {
            if (is_help(word)) print_command_help(info);
            answer_version(word);
            const option *entry = find_option(info, word, &value);
            if (!value && entry->kind != FLAG && i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0)
                value = argv[++i];
            store(&given, entry, value, argc);
        }
    }
    check_together(&given, info);
    return given;
}
