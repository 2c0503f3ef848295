/* The life of one input. input.h has input_load() and input_unload(). */
#pragma once

#include "cli/input/input.h"

/* Fills in `input`, with its file still open. Returns 0, or -1 with `error` set. */
int input_open(struct input *input, const char *path, struct error *error);

/* From now on its file is open only while it is loaded, unless its process may still change it. */
void input_stop_holding(struct input *input);

void input_close(struct input *input);
