/* The commands, each of which returns the exit status, and the steps that they share. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "session.h"

int run_predict(const session *run);
int run_explore(const session *run);
int run_import(const session *run);
int run_check(const options *given);

/* Fails now, before any long work, if the outputs that were asked for cannot be made. */
void check_emitting(const session *run);
/* Writes them, all or none. point is NULL for the space command. */
void emit(const session *run, const int32_t *point);
/* Any form of a design, as text. */
const char *emit_text(const session *run, const int32_t *point,
                      const progsg_emit_options *settings);

/* Fails now, before any long work, if write_shortlist is bound to. */
void check_shortlist(const session *run);
void write_shortlist(const session *run, const results *all);
/* Leaves the file staged. */
void write_page(const session *run, const results *all);

void print_text_report(const session *run, const results *all);
void print_json_report(const session *run, const results *all);
void print_json_part(const progsg_part *part);
const char *estimate_as_json(progsg_estimate estimate);
/* Emits the chosen design, if there is one, and prints the report that was asked for. */
void deliver(const session *run, const results *all);

#endif
