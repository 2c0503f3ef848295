/* The captures in a folder, in which processes may be starting and ending. */
#pragma once

#include "cli/input/input.h"

/* Fills empty `inputs`, oldest process first. Returns false after saying why. */
bool folder_add(struct inputs *inputs, const char *folder);
