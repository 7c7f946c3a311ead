/* Targets: options and the flow that a file's pragmas ask for in; a tool, device and clock out. */
#ifndef PROGSG__TARGET_H
#define PROGSG__TARGET_H

#include "value.h"

static const char *const progsg__tool_names[PROGSG__TOOLS] = {
    "merlin-2018.3", "merlin-2020.2", "merlin-2021.1", "vitis-2021.1", "vitis-2025.1"};

typedef struct progsg__device {
    const char *name;
    const char *spellings; /* parts without "xc" or a package, and boards without punctuation */
    const char *part;
    int32_t is_zynq;
    progsg_area capacity;
} progsg__device;

/* The first two have measurements. */
static const progsg__device progsg__devices[] = {
    {"U200", "u200", "xcu200-fsgd2104-2-e", 0, {1182240, 2364480, 6840, 4320}},
    {"ZU7EV", "zu7ev zcu104 zcu106", "xczu7ev-ffvc1156-2-e", 1, {230400, 460800, 1728, 624}},
    {"U250", "u250", "xcu250-figd2104-2L-e", 0, {1728000, 3456000, 12288, 5376}},
    {"U280", "u280", "xcu280-fsvh2892-2L-e", 0, {1303680, 2607360, 9024, 4032}},
    {"U50", "u50", "xcu50-fsvh2104-2-e", 0, {871680, 1743360, 5952, 2688}},
    {"U55C", "u55c", "xcu55c-fsvh2892-2L-e", 0, {1303680, 2607360, 9024, 4032}},
    {"VU9P", "vu9p vcu118 vcu1525", "xcvu9p-flga2104-2-i", 0, {1182240, 2364480, 6840, 4320}},
    {"VU13P", "vu13p", "xcvu13p-fhga2104-2-e", 0, {1728000, 3456000, 12288, 5376}},
    {"ZU3EG", "zu3eg ultra96 ultra96v2", "xczu3eg-sbva484-1-e", 1, {70560, 141120, 360, 432}},
    {"ZU9EG", "zu9eg zcu102", "xczu9eg-ffvb1156-2-e", 1, {274080, 548160, 2520, 1824}},
    {"ZU28DR", "zu28dr zcu111", "xczu28dr-ffvg1517-2-e", 1, {425280, 850560, 4272, 2160}},
    {"K26", "k26 kv260 kr260", "xck26-sfvc784-2LV-c", 1, {117120, 234240, 1248, 288}},
    {"7Z010", "7z010 zybo zyboz710", "xc7z010-clg400-1", 1, {17600, 35200, 80, 120}},
    {"7Z020",
     "7z020 pynqz1 pynqz2 zedboard zc702 zyboz720",
     "xc7z020-clg400-1",
     1,
     {53200, 106400, 220, 280}},
    {"7Z045", "7z045 zc706", "xc7z045-ffg900-2", 1, {218600, 437200, 900, 1090}}};

static int progsg__target_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* The text after word, whatever its case and punctuation; NULL if it does not start with word. */
static const char *progsg__target_after(const char *text, const char *word, size_t size) {
    for (size_t at = 0; at < size; at++) {
        text += strspn(text, " -_+");
        if (progsg__value_lower(*text++) != word[at]) return NULL;
    }
    return text;
}

/* What follows the device's name in text: nothing, or a package or platform. NULL: no match. */
static const char *progsg__target_suffix(const progsg__device *device, const char *text) {
    for (const char *word = device->spellings; *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        const char *rest = progsg__target_after(text, word, size);
        int is_board = word != device->spellings;
        if (rest && (!*rest || (is_board ? *rest == '_'
                                         : !progsg__target_is_digit(*rest) &&
                                               strpbrk(rest, "0123456789") != NULL)))
            return rest;
        word += size;
    }
    return NULL;
}

/* NULL if there is none. *part receives the name for set_part: name itself when it has a package.
 * Of two that match, as for zybo_z7_20, the one that leaves less of the name over is meant. */
PROGSG__FN const progsg__device *progsg__target_find_device(const char *name, const char **part) {
    static const char *const prefixes[] = {"amd",  "xilinx",     "alveo", "kria",
                                           "zynq", "ultrascale", "7000",  "xc"};
    const progsg__device *found = NULL;
    const char *text = name, *end = name;
    for (int i = 0; i < PROGSG__COUNT(prefixes); i++) {
        const char *rest = progsg__target_after(text, prefixes[i], strlen(prefixes[i]));
        if (rest) text = rest;
    }
    for (int i = 0; i < PROGSG__COUNT(progsg__devices); i++) {
        const char *suffix = progsg__target_suffix(&progsg__devices[i], text);
        if (!suffix || suffix <= end) continue;
        found = &progsg__devices[i];
        end = suffix;
        *part = *suffix && progsg__target_after(name, "xc", 2) == text ? name : found->part;
    }
    return found;
}

PROGSG__NORETURN static void progsg__target_no_device(progsg__job *job, const char *name) {
    char known[256];
    progsg__writer out = progsg__writer_make(known, sizeof known);
    for (int i = 0; i < PROGSG__COUNT(progsg__devices); i++)
        progsg__write(&out, "%s%s", i ? ", " : "", progsg__devices[i].name);
    progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                 "unknown device '%s'; choose the nearest of %s, and give a budget", name, known);
}

/* The target has its tool already. */
PROGSG__FN void progsg__target_set_device(progsg__target *target, const progsg__device *device) {
    target->device = device->name;
    target->capacity = device->capacity;
    target->is_zynq = device->is_zynq && target->tool == PROGSG__VITIS_2021_1;
    const progsg__device *labelled = &progsg__devices[target->is_zynq];
    target->labelled_device = device == labelled ? NULL : labelled->name;
}

PROGSG__FN int progsg__target_takes_clock(double period) {
    return period >= 1 && period <= 50;
}

PROGSG__FN int progsg__same_clock(double a, double b) {
    return fabs(a - b) <= 0.006; /* reports round a period to two decimals */
}

/* 20232 for "vitis-2023.2", if that starts with the flow of tool; otherwise 0. */
static int progsg__target_version(const char *name, const char *tool) {
    static const char shape[] = "-2000.0"; /* a zero stands for any digit */
    size_t flow = strcspn(tool, "-");
    int version = 0;
    if (strlen(name) != flow + strlen(shape)) return 0;
    for (size_t at = 0; at < flow; at++)
        if (progsg__value_lower(*name++) != tool[at]) return 0;
    for (const char *want = shape; *want; want++, name++) {
        if (*want == '0' ? !progsg__target_is_digit(*name) : *name != *want) return 0;
        if (progsg__target_is_digit(*name)) version = 10 * version + (*name - '0');
    }
    return version;
}

/* Sets the target's name, and its tool: the nearest version that has rules, or the earlier of two.
 */
static void progsg__target_tool(progsg__job *job, progsg__target *target, const char *name) {
    if (progsg__value_among(name, "merlin")) name = progsg__tool_names[PROGSG__MERLIN_2021_1];
    if (progsg__value_among(name, "vitis")) name = progsg__tool_names[PROGSG__VITIS_2021_1];
    int nearest = -1;
    for (int tool = 0; tool < PROGSG__TOOLS; tool++) {
        const char *known = progsg__tool_names[tool];
        int version = progsg__target_version(name, known);
        int distance = abs(version - progsg__target_version(known, known));
        if (!version || (nearest >= 0 && distance >= nearest)) continue;
        nearest = distance;
        target->tool = (progsg__tool)tool;
    }
    if (nearest < 0)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                     "unknown target '%s'; choose %s, %s, %s, %s or %s, or with weights tuned for "
                     "it, another version of either tool",
                     name, progsg__tool_names[0], progsg__tool_names[1], progsg__tool_names[2],
                     progsg__tool_names[3], progsg__tool_names[4]);
    char *spelled = progsg__keep_text(job, name, strlen(name));
    for (char *at = spelled; *at; at++) *at = (char)progsg__value_lower(*at);
    target->name = spelled;
}

/* Whether each pragma suits the flow is checked as it is read. */
PROGSG__FN progsg__target progsg__target_choose(progsg__job *job, progsg__flow file_flow,
                                                const progsg_space_options *options,
                                                const char **part) {
    progsg__target target;
    memset(&target, 0, sizeof target);
    const char *usual = file_flow == PROGSG__FLOW_MERLIN ? "merlin" : "vitis";
    progsg__target_tool(job, &target, options->target ? options->target : usual);
    target.flow = target.tool < PROGSG__VITIS_2021_1 ? PROGSG__FLOW_MERLIN : PROGSG__FLOW_VITIS;
    target.no_auto = options->no_auto != 0;
    target.unsafe_math = options->unsafe_math != 0;
    if (target.flow == PROGSG__FLOW_MERLIN &&
        (target.no_auto || target.unsafe_math || options->tcl))
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "%s for Vitis targets only, and the target is %s",
                     options->tcl     ? "Tcl directives are"
                     : target.no_auto ? "--no-auto is"
                                      : "--unsafe-math is",
                     target.name);

    target.clock_ns = options->clock_ns == 0 ? 4 : options->clock_ns;
    if (!progsg__target_takes_clock(target.clock_ns))
        progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                     "the clock is a period from 1 to 50 ns; for 250 MHz give 4");

    const char *name = options->device ? options->device : "U200";
    const progsg__device *device =
        progsg__target_find_device(progsg__keep_text(job, name, strlen(name)), part);
    if (!device) progsg__target_no_device(job, name);
    progsg__target_set_device(&target, device);
    return target;
}

#endif
