/* From live objects to the facts' arrays and aliases, and from each access to one affine form a
 * dimension. An extent that is not declared comes from the subscripts that are used. */
#ifndef PROGSG__SHAPE_H
#define PROGSG__SHAPE_H

#include "live.h"
#include "trips.h"

static progsg__ir_range progsg__shape_range(progsg__ir_node *node) {
    progsg__ir_form form;
    progsg__form_of(node, &form);
    return progsg__form_range(&form);
}

/* How many different addresses an access can have, at most. */
static double progsg__shape_visits(const progsg__ir_node *node) {
    double visits = 1;
    for (const progsg__ir_scope *loop = node->scope->loop; loop->parent; loop = loop->parent->loop)
        if (node->access->flat->same->varies & progsg__ir_level_bit(loop))
            visits = fmin(visits * loop->region.trips, PROGSG__IR_WHOLE);
    return visits;
}

/* The extent that the accesses need, once the dimensions to its right are settled. */
static double progsg__shape_from_use(progsg__ir *ir, const progsg__ir_object *object, int32_t d) {
    double needed = 1, guessed = 0, row = 1;
    for (int32_t k = d + 1; k < object->dims; k++) row = fmin(row * object->length[k], 1e24);
    for (const progsg__ir_node *node = object->first_access; node; node = node->access->next) {
        if (!progsg__live_is_access(node)) continue;
        double most = progsg__shape_range(node->access->index[d]).high;
        double flat = progsg__shape_range(node->access->flat).high;
        if (!d && node->access->may_spill && flat < PROGSG__IR_OPEN) most = floor(flat / row);
        if (most >= PROGSG__IR_OPEN) most = progsg__trips_largest(ir, node, node->access->index[d]);
        if (most < PROGSG__IR_OPEN)
            needed = fmax(needed, most + 1);
        else
            guessed = fmax(guessed, ceil(progsg__shape_visits(node) / row));
    }
    if (guessed == 0 || object->element->kind == PROGSG__TYPE_STREAM) return needed;
    char text[256];
    progsg__writer out = progsg__writer_make(text, sizeof text);
    progsg__write(&out,
                  "'%s' has an extent of %.0f (one for each access; declare it, or give depth=)",
                  object->name, fmax(needed, guessed));
    progsg__ir_assume(ir, object->variable ? object->variable->place : ir->place, text);
    return fmax(needed, guessed);
}

/* Splits a flat subscript into dimensions. Returns 0 if it runs across the end of a row. */
static int progsg__shape_recover(const progsg__ir_object *object, progsg__ir_node *flat,
                                 progsg__ir_form *forms) {
    progsg__form_of(flat, &forms[0]);
    for (int32_t d = object->dims - 1; d > 0; d--) {
        progsg__ir_form whole = forms[0];
        double length = object->length[d];
        progsg__form_constant(&forms[0], 0);
        progsg__form_constant(&forms[d], whole.offset);
        for (int32_t i = 0; i < whole.count; i++) {
            (void)progsg__form_add_node(&forms[0], trunc(whole.factor[i] / length),
                                        whole.symbol[i]);
            (void)progsg__form_add_node(&forms[d], fmod(whole.factor[i], length), whole.symbol[i]);
        }
        progsg__ir_range range = progsg__form_range(&forms[d]);
        if (!progsg__range_is_finite(range)) return 0;
        forms[0].offset = floor(range.low / length);
        forms[d].offset -= forms[0].offset * length;
        if (range.high - forms[0].offset * length >= length) return 0;
    }
    return 1;
}

static void progsg__shape_forms(progsg__ir *ir, progsg__ir_access *access) {
    const progsg__ir_object *object = access->object;
    int spills = 0;
    access->forms = PROGSG__TEMP(ir->job, progsg__ir_form, PROGSG__MAX(object->dims, 1));
    for (int32_t d = 0; d < object->dims; d++) {
        progsg__form_of(access->index[d], &access->forms[d]);
        progsg__ir_range range = progsg__form_range(&access->forms[d]);
        if (d && access->may_spill && progsg__range_is_finite(range))
            spills |= range.low < 0 || range.high >= object->length[d];
    }
    if (spills && !progsg__shape_recover(object, access->flat, access->forms)) access->forms = NULL;
}

PROGSG__FN int32_t progsg__shape_region(const progsg__ir_scope *scope) {
    while (!scope->is_kept) scope = scope->parent;
    return scope->number;
}

static void progsg__shape_array(progsg__ir *ir, progsg__ir_object *object, progsg__array *array) {
    int is_stream = object->element->kind == PROGSG__TYPE_STREAM;
    array->kind = is_stream ? PROGSG__ARRAY_STREAM : object->kind;
    if (progsg__range_is_table(object) ||
        (object->kind == PROGSG__ARRAY_STATIC && object->variable->is_const && !is_stream))
        array->kind = PROGSG__ARRAY_TABLE;
    array->variable = object->variable;
    array->name = object->name;
    array->region = progsg__shape_region(object->scope);
    array->is_float = object->first_access->type.kind == PROGSG__TYPE_FLOAT;
    array->bits = object->first_access->type.bits;
    array->in_struct = object->parent != NULL;
    for (int32_t d = object->dims - 1; d >= 0; d--) {
        double declared = object->extent[d] ? object->extent[d]->same->range.high : PROGSG__IR_OPEN;
        if (declared >= PROGSG__IR_OPEN) declared = progsg__shape_from_use(ir, object, d);
        object->length[d] = fmin(fmax(declared, 1), PROGSG__IR_WHOLE);
    }
    /* A pointer to one struct gives its array fields no dimension. */
    object->dropped_dims =
        object->parent && object->dims > 1 && !object->extent[0] && object->length[0] == 1;
    array->dims = PROGSG__MAX(object->dims - object->dropped_dims, 1);
    array->elements = 1;
    for (int32_t d = 0; d < array->dims; d++) {
        array->extent[d] = object->dims ? (int64_t)object->length[d + object->dropped_dims] : 1;
        array->elements *= (double)array->extent[d];
    }
}

/* Gives a name to an object's array, or to those of its fields. */
static void progsg__shape_alias(progsg__ir *ir, const progsg__ir_binding *binding,
                                const progsg__ir_object *object) {
    for (int32_t i = 0; object->fields && i < object->element->field_count; i++)
        if (object->fields[i]) progsg__shape_alias(ir, binding, object->fields[i]);
    if (object->number < 0 || !binding->variable || binding->scope->is_dead) return;
    progsg__facts *facts = ir->facts;
    progsg__alias *alias =
        PROGSG__APPEND(ir->job, &ir->job->keep, progsg__alias, facts->aliases, facts->alias_count);
    alias->variable = binding->variable;
    alias->array = object->number;
    alias->region = progsg__shape_region(binding->scope);
    alias->first_dim = PROGSG__MAX(binding->first_dim - object->dropped_dims, 0);
}

/* Needs the regions' numbers. Leaves each array's list of accesses to be filled. */
PROGSG__FN void progsg__shape_all(progsg__ir *ir) {
    progsg__facts *facts = ir->facts;
    progsg__ir_object *object = NULL;
    progsg__ir_node *node = NULL;
    for (object = ir->objects; object; object = object->next)
        for (node = object->first_access; node && object->number < 0; node = node->access->next)
            if (progsg__live_is_access(node)) object->number = facts->array_count++;
    facts->arrays = PROGSG__KEEP(ir->job, progsg__array, facts->array_count);
    for (object = ir->objects; object; object = object->next) {
        if (object->number < 0) continue;
        progsg__shape_array(ir, object, &facts->arrays[object->number]);
        for (node = object->first_access; node; node = node->access->next)
            if (progsg__live_is_access(node)) progsg__shape_forms(ir, node->access);
        progsg__ir_binding own = {object->variable, object, object->scope, 0};
        if (object->kind != PROGSG__ARRAY_TABLE) progsg__shape_alias(ir, &own, object);
    }
    for (int32_t i = 0; i < ir->binding_count; i++)
        progsg__shape_alias(ir, &ir->bindings[i], ir->bindings[i].object);
}

#endif
