/* progsg_point_choice: a parameter and its value, named by what they govern in the source. */
#ifndef PROGSG__CHOICES_H
#define PROGSG__CHOICES_H

#include "../design/space.h"

PROGSG_API progsg_choice progsg_point_choice(const progsg_space *space, const int32_t *point,
                                             int index) {
    const progsg__parameter *parameter = &space->parameters[index];
    const progsg__directive *directive = &space->directives[parameter->directive];
    const progsg__operand *dimension = &directive->operands[PROGSG__OPERAND_DIM];
    progsg__place place = directive->pragma->place;
    progsg_choice choice;
    memset(&choice, 0, sizeof choice);
    choice.id = parameter->id;
    choice.directive = directive->pragma->name;
    choice.name = directive->function->name;
    if (parameter->kind == PROGSG__PARAMETER_PARTITION) {
        choice.name = directive->variable->name;
        place = directive->variable->place;
        if (dimension->parameter < 0) choice.dimension = PROGSG__MAX(dimension->value, 0);
    } else if (parameter->region_count) {
        const progsg__region *region = &space->facts->regions[parameter->regions[0]];
        choice.name = region->name ? region->name : "";
        place = directive->loop ? directive->loop->place : directive->function->place;
    }
    choice.file = place.file ? place.file->name : "";
    choice.line = place.line;

    int32_t value = point[index];
    int is_merlin = space->target.flow == PROGSG__FLOW_MERLIN;
    progsg__writer text = progsg__writer_make(choice.value, sizeof choice.value);
    choice.is_default = value == parameter->default_value;
    if (value == PROGSG__VALUE_NA || value == PROGSG__VALUE_SPACES)
        progsg__write(&text, "%s", value == PROGSG__VALUE_NA && !is_merlin ? "none" : "on");
    else
        progsg__write_value(&text, value);
    return choice;
}

#endif
