/* Lowers statements, calls and the top function. A jump ends its guard and waits in a list until
 * lowering reaches its target, where the guards merge. */
#ifndef PROGSG__CONTROL_H
#define PROGSG__CONTROL_H

#include "lower.h"

static void progsg__control_statement(progsg__ir *ir, const progsg__stmt *stmt);

static void progsg__control_block(progsg__ir *ir, const progsg__stmt *block) {
    for (const progsg__stmt *stmt = block ? block->body : NULL; stmt; stmt = stmt->next)
        progsg__control_statement(ir, stmt);
}

/* Merges in the jumps of one kind that were made since `older`, and returns whether there were. */
static int progsg__control_land(progsg__ir *ir, const progsg__ir_jump *older,
                                progsg__stmt_kind kind, const char *label) {
    int landed = 0;
    for (progsg__ir_jump *jump = ir->jumps; jump != older; jump = jump->next) {
        if (!jump->guard || jump->stmt->kind != kind) continue;
        if (label && (jump->loop != ir->scope->loop || strcmp(jump->stmt->label, label) != 0))
            continue;
        ir->guard = progsg__guard_merge(ir, ir->guard, jump->guard);
        jump->guard = NULL;
        landed = 1;
    }
    return landed;
}

/* Forgets the jumps since `older` that have landed, and returns whether any is left. */
static int progsg__control_pending(progsg__ir *ir, const progsg__ir_jump *older) {
    for (progsg__ir_jump **link = &ir->jumps; *link != older;) {
        if ((*link)->guard)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    return ir->jumps != older;
}

static void progsg__control_jump(progsg__ir *ir, const progsg__stmt *stmt) {
    if (stmt->kind == PROGSG__STMT_RETURN && stmt->expr) {
        progsg__ir_value value = progsg__lower_value(ir, stmt->expr);
        if (ir->result)
            progsg__copy_value(ir, progsg__memory_address(ir, ir->result), ir->function->result,
                               value);
    }
    progsg__ir_jump *jump = PROGSG__TEMP(ir->job, progsg__ir_jump, 1);
    jump->stmt = stmt;
    jump->guard = ir->guard;
    jump->loop = ir->scope->loop;
    jump->next = ir->jumps;
    ir->jumps = jump;
    ir->guard = NULL;
}

static void progsg__control_if(progsg__ir *ir, const progsg__stmt *stmt) {
    progsg__ir_node *condition = progsg__lower_condition(ir, stmt->expr);
    const progsg__ir_guard *outer = ir->guard, *after = NULL;
    progsg__ir_scope *first = NULL;
    for (int negated = 0; negated < 2; negated++) {
        ir->guard = progsg__guard_child(ir, outer, condition, negated);
        ir->place = stmt->place;
        progsg__ir_scope *arm =
            progsg__ir_scope_open(ir, PROGSG__REGION_ARM, negated ? "else" : "if");
        arm->first_arm = first = first ? first : arm;
        progsg__control_block(ir, negated ? stmt->otherwise : stmt->body);
        progsg__ir_scope_close(ir);
        after = progsg__guard_merge(ir, after, ir->guard);
    }
    ir->guard = after;
}

static void progsg__control_switch(progsg__ir *ir, const progsg__stmt *stmt) {
    progsg__ir_node *chosen = progsg__lower_number(ir, stmt->expr), *any = NULL;
    const progsg__ir_guard *outer = ir->guard;
    const progsg__ir_jump *older = ir->jumps;
    for (const progsg__stmt *item = stmt->body->body; item; item = item->next) {
        if (item->kind != PROGSG__STMT_CASE || !item->expr) continue;
        progsg__ir_node *hit =
            progsg__ir_long(ir, PROGSG__DO_EQ, chosen, progsg__lower_number(ir, item->expr));
        any = any ? progsg__guard_logic(ir, PROGSG__DO_OR, any, hit) : hit;
    }
    const progsg__ir_guard *unmatched = any ? progsg__guard_child(ir, outer, any, 1) : outer;
    progsg__ir_scope *arm = NULL, *first = NULL;
    ir->guard = NULL;
    for (const progsg__stmt *item = stmt->body->body; item; item = item->next) {
        if (item->kind != PROGSG__STMT_CASE) {
            progsg__control_statement(ir, item);
            continue;
        }
        if (arm) progsg__ir_scope_close(ir);
        if (arm && arm->is_region && ir->guard) first = NULL; /* it falls through: no alternative */
        const progsg__ir_guard *fallen = ir->guard, *entry = unmatched;
        ir->guard = outer;
        if (item->expr) {
            progsg__ir_node *value = progsg__lower_number(ir, item->expr);
            entry = progsg__guard_child(ir, outer,
                                        progsg__ir_long(ir, PROGSG__DO_EQ, chosen, value), 0);
        } else {
            unmatched = NULL;
        }
        ir->guard = progsg__guard_merge(ir, fallen, entry);
        ir->place = item->place;
        arm = progsg__ir_scope_open(ir, PROGSG__REGION_ARM, "case");
        arm->first_arm = first = first ? first : arm;
    }
    if (arm) progsg__ir_scope_close(ir);
    progsg__control_land(ir, older, PROGSG__STMT_BREAK, NULL);
    ir->guard =
        progsg__control_pending(ir, older) ? progsg__guard_merge(ir, ir->guard, unmatched) : outer;
}

/* Turns the jumps that leave a loop for somewhere beyond it into jumps from just after it. */
static void progsg__control_escape(progsg__ir *ir, progsg__ir_scope *loop,
                                   const progsg__ir_jump *older) {
    for (progsg__ir_jump *jump = ir->jumps; jump != older; jump = jump->next) {
        if (!jump->guard || jump->stmt->kind == PROGSG__STMT_BREAK) {
            jump->guard = NULL;
            continue;
        }
        progsg__ir_node *taken = jump->guard->holds;
        if (!taken) taken = progsg__ir_long(ir, PROGSG__DO_EQ, ir->zero, ir->zero);
        taken = progsg__loop_exit(ir, loop, taken, NULL);
        jump->guard = progsg__guard_child(ir, ir->guard, taken, 0);
        jump->loop = ir->scope->loop;
        ir->guard = progsg__guard_child(ir, ir->guard, taken, 1);
    }
    (void)progsg__control_pending(ir, older);
}

static void progsg__control_loop(progsg__ir *ir, const progsg__stmt *stmt) {
    progsg__control_block(ir, stmt->init);
    progsg__memory_expect_moves(ir, stmt);
    ir->place = stmt->place;
    const progsg__ir_jump *older = ir->jumps;
    progsg__ir_scope *loop = progsg__loop_open(ir, stmt->label);
    const progsg__ir_guard *always = ir->guard;
    loop->region.loop = stmt;
    if (stmt->kind != PROGSG__STMT_DO && stmt->expr)
        progsg__loop_test(loop, progsg__lower_condition(ir, stmt->expr));
    progsg__control_block(ir, stmt->body);
    loop->region.has_jump = progsg__control_land(ir, older, PROGSG__STMT_CONTINUE, NULL);
    loop->has_break = progsg__control_pending(ir, older);
    loop->region.has_jump |= loop->has_break;
    if (!loop->has_break) ir->guard = always;
    progsg__ir_node *again = NULL;
    if (ir->guard && stmt->step) (void)progsg__lower_value(ir, stmt->step);
    if (ir->guard && stmt->kind == PROGSG__STMT_DO) again = progsg__lower_condition(ir, stmt->expr);
    progsg__loop_close(ir, again);
    progsg__memory_check_loop(ir, loop);
    progsg__control_escape(ir, loop, older);
}

/* Records the name that a variable gives to an object. */
static void progsg__control_bind(progsg__ir *ir, const progsg__variable *variable,
                                 const progsg__ir_object *object) {
    if (!object || (!object->dims && object->element->kind < PROGSG__TYPE_STRUCT)) return;
    progsg__ir_binding *binding = PROGSG__APPEND(ir->job, &ir->job->scratch, progsg__ir_binding,
                                                 ir->bindings, ir->binding_count);
    binding->variable = variable;
    binding->object = object;
    binding->scope = ir->scope;
    if (variable->type->kind == PROGSG__TYPE_POINTER)
        binding->first_dim =
            PROGSG__MAX(progsg__memory_dimension(object, variable->type->element), 0);
}

static void progsg__control_declare(progsg__ir *ir, const progsg__variable *variable) {
    if (variable->storage == PROGSG__STORAGE_STATIC) return;
    const progsg__ir_guard *guard = ir->guard;
    if (!guard) ir->guard = PROGSG__TEMP(ir->job, progsg__ir_guard, 1);
    progsg__ir_object *object = progsg__lower_declare(ir, variable, PROGSG__ARRAY_LOCAL);
    ir->guard = guard;
    if (!guard || !variable->init) return;
    ir->scope->region.statements++;
    progsg__copy_declare(ir, object);
    if (variable->type->kind == PROGSG__TYPE_POINTER)
        progsg__control_bind(ir, variable, object->slots->value->object);
}

static void progsg__control_statement(progsg__ir *ir, const progsg__stmt *stmt) {
    if (stmt->place.file) ir->place = stmt->place;
    progsg__ir_descend(ir);
    if (stmt->kind == PROGSG__STMT_DECLARE) {
        progsg__control_declare(ir, stmt->variable);
    } else if (stmt->kind == PROGSG__STMT_LABEL) {
        progsg__control_land(ir, NULL, PROGSG__STMT_GOTO, stmt->label);
    } else if (stmt->kind == PROGSG__STMT_BLOCK) {
        progsg__control_block(ir, stmt);
    } else if (ir->guard) {
        ir->scope->region.statements++;
        switch (stmt->kind) {
        case PROGSG__STMT_EXPR: (void)progsg__lower_value(ir, stmt->expr); break;
        case PROGSG__STMT_IF: progsg__control_if(ir, stmt); break;
        case PROGSG__STMT_SWITCH: progsg__control_switch(ir, stmt); break;
        case PROGSG__STMT_FOR:
        case PROGSG__STMT_WHILE:
        case PROGSG__STMT_DO: progsg__control_loop(ir, stmt); break;
        default: progsg__control_jump(ir, stmt); break;
        }
    }
    ir->depth--;
}

/* Runs the body of ir->function, whose parameters are bound, and gives its result. */
static progsg__ir_value progsg__control_body(progsg__ir *ir) {
    const progsg__type *type = ir->function->result;
    progsg__ir_object *outer_result = ir->result;
    progsg__ir_jump *outer_jumps = ir->jumps;
    const progsg__ir_guard *guard = ir->guard;
    progsg__ir_object *result =
        type->kind == PROGSG__TYPE_VOID ? NULL : progsg__memory_temporary(ir, type);
    ir->result = result;
    ir->jumps = NULL;
    progsg__control_block(ir, ir->function->body);
    for (const progsg__ir_jump *jump = ir->jumps; jump; jump = jump->next)
        if (jump->guard && jump->stmt->kind == PROGSG__STMT_GOTO)
            progsg__fail(ir->job, PROGSG_UNSUPPORTED, &jump->stmt->place,
                         "'goto %s' jumps backwards or into a block; write it as a loop or an if",
                         jump->stmt->label);
    ir->result = outer_result;
    ir->jumps = outer_jumps;
    ir->guard = guard;
    if (!result) return progsg__memory_number(ir->undefined);
    return progsg__memory_load(ir, progsg__memory_address(ir, result), type);
}

static progsg__ir_value progsg__control_call(progsg__ir *ir, const progsg__expr *call) {
    const progsg__function *callee = call->function, *caller = ir->function;
    progsg__ir_value *arguments = PROGSG__TEMP(ir->job, progsg__ir_value, call->item_count);
    for (int32_t i = 0; i < call->item_count; i++)
        arguments[i] = progsg__lower_value(ir, call->items[i]);
    ir->function = callee;
    progsg__ir_scope *scope = progsg__ir_scope_open(ir, PROGSG__REGION_CALL, callee->name);
    if (callee->pragmas) progsg__ir_scope_keep(ir, scope);
    for (int32_t i = 0; i < callee->parameter_count && i < call->item_count; i++) {
        const progsg__variable *parameter = callee->parameters[i];
        progsg__ir_object *object = progsg__lower_declare(ir, parameter, PROGSG__ARRAY_LOCAL);
        progsg__copy_value(ir, progsg__memory_address(ir, object), parameter->type, arguments[i]);
        if (parameter->type->kind == PROGSG__TYPE_POINTER && arguments[i].address)
            progsg__control_bind(ir, parameter, arguments[i].address->object);
    }
    progsg__ir_value result = progsg__control_body(ir);
    progsg__ir_scope_close(ir);
    ir->function = caller;
    return result;
}

/* The first extent that an interface pragma's `depth=` gives a port, or NULL. Vitis counts all of
 * the port's elements, and Merlin lists its extents. */
static progsg__ir_node *progsg__control_depth(progsg__ir *ir, const progsg__variable *port) {
    for (const progsg__pragma *pragma = ir->function->pragmas; pragma; pragma = pragma->next) {
        if (strcmp(pragma->name, "interface") != 0) continue;
        int is_vitis = pragma->flow == PROGSG__FLOW_VITIS;
        const progsg__clause *name = progsg__ir_clause(pragma, is_vitis ? "port" : "variable");
        const progsg__clause *depth = progsg__ir_clause(pragma, "depth");
        if (!depth) depth = progsg__ir_clause(pragma, "max_depth");
        if (!name || !depth || !depth->value || strcmp(name->text, port->name) != 0) continue;
        const progsg__expr *first = depth->value;
        while (first->kind == PROGSG__EXPR_COMMA) first = first->a;
        if (first->kind == PROGSG__EXPR_INT && first->integer < 1) continue;
        if (first->type->kind != PROGSG__TYPE_INT) continue;
        progsg__ir_node *count = progsg__lower_number(ir, first);
        if (!is_vitis) return count;
        return progsg__ir_long(ir, PROGSG__DO_DIV, count,
                               progsg__memory_leaves(ir, port->type->element));
    }
    return NULL;
}

static void progsg__control_port(progsg__ir *ir, const progsg__variable *parameter) {
    progsg__ir_object *port = progsg__memory_object(ir, parameter, PROGSG__ARRAY_PORT);
    const progsg__type *declared = parameter->declared;
    if (!declared || declared->kind != PROGSG__TYPE_ARRAY) port->dims = 1;
    progsg__memory_shape(ir, port, port->dims ? parameter->type->element : declared);
    if (!port->extent[0]) port->extent[0] = progsg__control_depth(ir, parameter);
    progsg__ir_object *pointer = progsg__lower_declare(ir, parameter, PROGSG__ARRAY_LOCAL);
    progsg__memory_store(ir, progsg__memory_address(ir, pointer), parameter->type,
                         progsg__memory_pointer(progsg__memory_address(ir, port)));
}

/* Marks what outlasts a run: the result, and static scalars. */
static void progsg__control_outputs(progsg__ir *ir, const progsg__ir_object *result) {
    for (const progsg__ir_object *object = ir->objects; object; object = object->next) {
        const progsg__ir_object *whole = object;
        while (whole->parent) whole = whole->parent;
        if (object->slots && (whole == result || object->kind == PROGSG__ARRAY_STATIC))
            object->slots->value->is_live = 1;
    }
}

/* Builds the whole list. Nodes that it marks live are the kernel's scalar outputs. */
PROGSG__FN void progsg__control_kernel(progsg__ir *ir) {
    const progsg__function *top = ir->function = ir->unit->functions[0];
    progsg__ir_type type = progsg__ir_integer_type(64, 0);
    ir->place = top->place;
    ir->variables = PROGSG__TEMP(ir->job, progsg__ir_object *, ir->unit->variable_count);
    ir->arguments = PROGSG__TEMP(ir->job, progsg__ir_node *, top->parameter_count);
    ir->guard = PROGSG__TEMP(ir->job, progsg__ir_guard, 1);
    ir->kernel = progsg__ir_scope_open(ir, PROGSG__REGION_KERNEL, top->name);
    progsg__ir_scope_keep(ir, ir->kernel);
    ir->zero = progsg__memory_zero(ir, type);
    ir->undefined = progsg__ir_insert(ir, ir->last, PROGSG__IR_UNDEFINED, type);
    for (int32_t i = 0; i < top->parameter_count; i++) {
        const progsg__variable *parameter = top->parameters[i];
        if (parameter->type->kind == PROGSG__TYPE_POINTER) continue;
        progsg__ir_object *object = progsg__lower_declare(ir, parameter, PROGSG__ARRAY_PORT);
        if (parameter->type->kind != PROGSG__TYPE_INT) continue;
        progsg__ir_node *input = ir->arguments[i] = progsg__memory_slots(ir, object)->value;
        input->argument = parameter;
        if (!ir->unit->arguments || !ir->unit->arguments[i].known) continue;
        input->range = progsg__range_integer((uint64_t)ir->unit->arguments[i].value, input->type);
        input->given = PROGSG__IR_ARGUMENT(i);
    }
    for (int32_t i = 0; i < top->parameter_count; i++)
        if (top->parameters[i]->type->kind == PROGSG__TYPE_POINTER)
            progsg__control_port(ir, top->parameters[i]);
    const progsg__ir_object *before = ir->last_object;
    (void)progsg__control_body(ir);
    const progsg__ir_object *first_new = before ? before->next : ir->objects;
    progsg__control_outputs(ir, top->result->kind == PROGSG__TYPE_VOID ? NULL : first_new);
    progsg__ir_scope_close(ir);
}

#endif
