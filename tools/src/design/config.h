/* ds_config.json: AutoDSE's description of a space, read into a draft's parameters and written
 * from a space. A plain object from each ID to a list of options is read as well. */
#ifndef PROGSG__CONFIG_H
#define PROGSG__CONFIG_H

#include "../base/json.h"
#include "draft.h"
#include "python.h"

/* As Python and JSON write it; both spell NA as the empty string. */
PROGSG__FN void progsg__config_write_value(progsg__writer *out, int32_t value, const char *quote) {
    progsg__write(out, "%s", value < 0 ? quote : "");
    if (value != PROGSG__VALUE_NA) progsg__write_value(out, value);
    progsg__write(out, "%s", value < 0 ? quote : "");
}

static int32_t progsg__config_value(progsg__job *job, const progsg__parameter *parameter,
                                    const progsg__json *json) {
    int32_t value = PROGSG__VALUE_INVALID;
    if (json->kind == PROGSG__JSON_STRING)
        value = progsg__value_read(json->text, (size_t)json->count);
    if (json->kind == PROGSG__JSON_NUMBER && json->number >= 0)
        value = progsg__python_value(json->number);
    if (!progsg__role_takes(parameter->role, value))
        progsg__fail(job, PROGSG_BAD_INPUT, &json->place, "%s must be %s", parameter->id,
                     progsg__role_values(parameter->role));
    return value;
}

/* Options as Python, whether they are written as that or as a JSON list. */
static const char *progsg__config_options(progsg__job *job, const progsg__parameter *parameter,
                                          const progsg__json *json) {
    if (json->kind == PROGSG__JSON_STRING)
        return progsg__keep_text(job, json->text, (size_t)json->count);
    if (json->kind != PROGSG__JSON_ARRAY)
        progsg__fail(job, PROGSG_BAD_INPUT, &json->place,
                     "the options of %s must be a list, or a string such as \"[1,2,4]\"",
                     parameter->id);
    size_t capacity = 3 + 20 * (size_t)json->count;
    progsg__writer out = progsg__writer_make(PROGSG__KEEP(job, char, capacity), capacity);
    progsg__write(&out, "[");
    for (const progsg__json *item = json->first; item; item = item->next) {
        progsg__config_write_value(&out, progsg__config_value(job, parameter, item), "'");
        progsg__write(&out, "%s", item->next ? "," : "");
    }
    progsg__write(&out, "]");
    return out.data;
}

static void progsg__config_parameter(progsg__draft *draft, const progsg__json *entry,
                                     progsg__code *workspace) {
    progsg__job *job = draft->job;
    progsg_space *space = draft->space;
    int32_t index = progsg__space_find(space, entry->key, strlen(entry->key));
    if (index < 0)
        progsg__fail(job, PROGSG_BAD_INPUT, &entry->key_place,
                     "the source has no auto{%s}; is this the space of another kernel?",
                     entry->key);
    progsg__parameter *parameter = &space->parameters[index];
    if (parameter->options)
        progsg__fail(job, PROGSG_BAD_INPUT, &entry->key_place, "%s is defined twice", entry->key);
    const progsg__json *options = entry, *first = NULL;
    if (entry->kind == PROGSG__JSON_OBJECT) {
        for (const progsg__json *field = entry->first; field; field = field->next)
            if (!progsg__value_among(field->key, "options default ds_type order"))
                progsg__fail(
                    job, PROGSG_BAD_INPUT, &field->key_place,
                    "unknown key '%s'; a parameter has options, default, ds_type and order",
                    field->key);
        options = progsg__json_member(entry, "options");
        first = progsg__json_member(entry, "default");
        if (!options || !first)
            progsg__fail(job, PROGSG_BAD_INPUT, &entry->key_place, "%s needs \"%s\"", entry->key,
                         options ? "default" : "options");
    }
    parameter->options_text = progsg__config_options(job, parameter, options);
    progsg__python_options(job, space, parameter, options->place, workspace);
    parameter->default_value =
        first ? progsg__config_value(job, parameter, first) : parameter->options[0];
}

/* file must be in job->keep. Settings for AutoDSE's own search and tools are passed over. */
PROGSG__FN void progsg__config_read(progsg__draft *draft, const progsg__file *file,
                                    progsg__code *workspace) {
    progsg__job *job = draft->job;
    const progsg_space *space = draft->space;
    const progsg__json *root = progsg__json_read(job, file);
    const progsg__json *definition = progsg__json_member(root, "design-space.definition");
    if (!definition) definition = root;
    if (definition->kind != PROGSG__JSON_OBJECT ||
        (definition == root && root->first && strchr(root->first->key, '.')))
        progsg__fail(job, PROGSG_BAD_INPUT, &definition->place,
                     "expected an object of parameters under \"design-space.definition\"");
    for (const progsg__json *entry = definition->first; entry; entry = entry->next)
        progsg__config_parameter(draft, entry, workspace);
    for (int32_t p = 0; p < space->parameter_count; p++)
        if (!space->parameters[p].options)
            progsg__fail(job, PROGSG_BAD_INPUT,
                         &space->directives[space->parameters[p].directive].pragma->place,
                         "%s does not define %s", file->name, space->parameters[p].id);
    for (const progsg__json *entry = root->first; entry; entry = entry->next)
        if (strncmp(entry->key, "evaluate.max-util.", 18) == 0 && fabs(entry->number - 0.8) > 1e-6)
            progsg__draft_note(
                draft, entry->key_place,
                progsg__draft_text(job, "'%s' is ignored: search has its own budget", entry->key));
}

static void progsg__config_write_parameter(progsg__writer *out,
                                           const progsg__parameter *parameter) {
    static const char *const types[] = {"PIPELINE", "PARALLEL", "TILING", "PARTITION", "UNKNOWN"};
    progsg__write(out, "    \"%s\": {\n      \"default\": ", parameter->id);
    progsg__config_write_value(out, parameter->default_value, "\"");
    progsg__write(out,
                  ",\n      \"ds_type\": \"%s\",\n      \"options\": ", types[parameter->kind]);
    progsg__write_json_string(out, parameter->options_text);
    if (parameter->role == PROGSG__ROLE_MERLIN_PIPELINE)
        progsg__write(out, ",\n      \"order\": \"0 if x!='flatten' else 1\"");
    if (parameter->role == PROGSG__ROLE_MERLIN_FACTOR &&
        parameter->kind == PROGSG__PARAMETER_UNROLL)
        progsg__write(out, ",\n      \"order\": \"0 if x&(x-1)==0 else 1\"");
    progsg__write(out, "\n    }");
}

PROGSG_API size_t progsg_space_config(const progsg_space *space, char *text, size_t capacity) {
    progsg__writer out = progsg__writer_make(text, capacity);
    progsg__write(&out, "{\n  \"design-space.definition\": {\n");
    for (int32_t p = 0; p < space->parameter_count; p++) {
        progsg__config_write_parameter(&out, &space->parameters[p]);
        progsg__write(&out, "%s\n", p + 1 < space->parameter_count ? "," : "");
    }
    progsg__write(&out, "  },\n"
                        "  \"evaluate.command.bitgen\": \"make mcc_bitgen\",\n"
                        "  \"evaluate.command.hls\": \"make mcc_estimate\",\n"
                        "  \"evaluate.command.transform\": \"make mcc_acc\",\n"
                        "  \"timeout.bitgen\": 480,\n"
                        "  \"timeout.exploration\": 480,\n"
                        "  \"timeout.hls\": 120,\n"
                        "  \"timeout.transform\": 20\n"
                        "}\n");
    return out.size;
}

#endif
