/* The guard on every option that names an output. It runs before the command does. */
#pragma once

#include "cli/options/command.h"

/* Refuses an output that is given twice, that shares its file with another option or an operand, or
 * that would replace a capture, a program or a budget. Then withdraws the earlier results at the
 * outputs, so that none outlasts this command however it ends. Returns false after saying why. */
bool outputs_prepare(const struct arguments *arguments);

/* For a command that has failed. If it was to write JUnit and has not, this writes that there is no
 * verdict. */
void outputs_note_failure(const struct arguments *arguments);
