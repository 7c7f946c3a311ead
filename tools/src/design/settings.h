/* The commands of a Vitis script that are not directives: one in; a change to the draft's target,
 * or a note that it is ignored, out. The caller's own device and clock outweigh the script's. */
#ifndef PROGSG__SETTINGS_H
#define PROGSG__SETTINGS_H

#include "../base/number.h"
#include "../base/tcl.h"
#include "draft.h"
#include "target.h"

static void progsg__settings_ignore(progsg__draft *draft, const progsg__tcl_word *word,
                                    const char *why) {
    progsg__draft_note(draft, word->place,
                       progsg__draft_text(draft->job, "'%s' is ignored: %s", word->text, why));
}

/* The word after an option; "" if there is none. */
static const char *progsg__settings_value(const progsg__tcl_reader *reader, const char *option) {
    for (int32_t w = 1; w + 1 < reader->word_count; w++)
        if (strcmp(reader->words[w].text, option) == 0) return reader->words[w + 1].text;
    return "";
}

static void progsg__settings_part(progsg__draft *draft, const progsg__tcl_reader *reader,
                                  int is_given) {
    progsg_space *space = draft->space;
    const progsg__tcl_word *name = &reader->words[reader->word_count > 1];
    const char *part = NULL;
    const progsg__device *device = progsg__target_find_device(name->text, &part);
    if (device && !is_given) {
        progsg__target_set_device(&space->target, device);
        space->part = part;
    } else if (!device || strcmp(device->name, space->target.device) != 0) {
        progsg__settings_ignore(draft, name,
                                is_given ? "--device is set"
                                         : "it is no known device; give the nearest as --device");
    }
}

/* period: number ["ns" | "MHz"]. 0 for any other text. */
static double progsg__settings_period(const char *text) {
    double value = 0;
    text += progsg__number_real(text, strlen(text), &value);
    text += strspn(text, " ");
    if (progsg__value_among(text, "MHz") && value >= 1) return 1000 / value;
    return !*text || progsg__value_among(text, "ns") ? value : 0;
}

static void progsg__settings_clock(progsg__draft *draft, const progsg__tcl_reader *reader,
                                   int is_given) {
    progsg__target *target = &draft->space->target;
    double period = progsg__settings_period(progsg__settings_value(reader, "-period"));
    if (!is_given && progsg__target_takes_clock(period))
        target->clock_ns = period;
    else if (!progsg__same_clock(period, target->clock_ns))
        progsg__settings_ignore(draft, reader->words,
                                is_given ? "--clock is set"
                                         : "it has no plain period from 1 to 50 ns; give --clock");
}

/* config_compile ("-" key [["="] value])* */
static void progsg__settings_compile(progsg__draft *draft, const progsg__tcl_reader *reader) {
    progsg__target *target = &draft->space->target;
    for (int32_t w = 1; w < reader->word_count; w++) {
        const char *word = reader->words[w].text;
        size_t size = strcspn(word, "=");
        const char *value = word[size]                   ? word + size + 1
                            : w + 1 < reader->word_count ? reader->words[w + 1].text
                                                         : "";
        if (progsg__value_spells(word, size, "-unsafe_math_optimizations"))
            target->unsafe_math |= !progsg__value_among(value, "false 0");
        else if (progsg__value_spells(word, size, "-pipeline_loops") && strcmp(value, "0") == 0)
            target->no_auto = 1;
        else if (*word == '-')
            progsg__settings_ignore(draft, &reader->words[w], "its effect is not modelled");
    }
}

/* Whether a command, or a key of hls_config.cfg, has no bearing on what synthesis builds. */
static int progsg__settings_is_harmless(const char *name) {
    static const char *const groups[] = {"tb.", "csim.", "cosim.", "package.", "vivado."};
    for (int i = 0; i < PROGSG__COUNT(groups); i++)
        if (strncmp(name, groups[i], strlen(groups[i])) == 0) return 1;
    return progsg__value_among(name, "open_project open_solution open_component set_top add_files "
                                     "set puts csim_design csynth_design cosim_design "
                                     "export_design close_project close_solution exit quit");
}

PROGSG__FN void progsg__settings_read(progsg__draft *draft, const progsg__tcl_reader *reader,
                                      const progsg_space_options *options) {
    const progsg__tcl_word *command = reader->words;
    for (int32_t w = 0; w < reader->word_count; w++)
        if (strstr(reader->words[w].text, progsg__tcl_prefix))
            progsg__fail(
                draft->job, PROGSG_UNSUPPORTED, &command->place,
                "directives inside '%s' cannot be read; write each as a command of its own",
                command->text);
    if (strcmp(command->text, "set_part") == 0)
        progsg__settings_part(draft, reader, options->device != NULL);
    else if (strcmp(command->text, "create_clock") == 0)
        progsg__settings_clock(draft, reader, options->clock_ns != 0);
    else if (strcmp(command->text, "config_compile") == 0)
        progsg__settings_compile(draft, reader);
    else if (progsg__value_among(progsg__settings_value(reader, "-flow_target"), "vitis"))
        progsg__draft_note(draft, command->place,
                           "the Vivado flow is modelled: an array is m_axi only with a directive");
    else if (strstr(progsg__settings_value(reader, "-cflags"), "-D"))
        progsg__draft_note(draft, command->place, "the script's macros are not read: give -D");
    else if (!progsg__settings_is_harmless(command->text))
        progsg__settings_ignore(draft, command, "its effect is not modelled");
}

#endif
