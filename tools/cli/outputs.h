/* Keeps the outputs that were asked for from replacing each other, or the user's own files. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "options.h"

/* Fails now, before any long work, for all that the command line alone shows. */
void check_outputs(const options *given);
/* Fails if an output would replace the file without --overwrite. input may be NULL. */
void check_input_survives(const options *given, const char *input);
/* Whether one of them takes the report's place. */
int emits_to_standard_output(const options *given);

#endif
