/* The thread that writes .rmv files and folds journals, so that draining does not pause for either.
 * It starts when there is first work for it. Only the worker calls these functions. */
#pragma once

#include "layer/process/recorder.h"

/* Asks for the run up to the end of the history as the file of the trigger with this number, or
 * with 0 as the output itself. */
void converter_add_job(struct recorder *recorder, unsigned number, uint32_t request);

/* Asks for whatever else is due: a fold, or a file because the last device went. Waits, briefly,
 * only if events come faster than they can be folded. */
void converter_poll(struct recorder *recorder);

/* False for a GPU on which nothing was created, unless it is the only one. */
bool converter_wants_file(const struct recorder *recorder);

/* Writes the files that triggers are owed and the final ones, and removes the journals. */
void converter_finish(void);

/* Ends the thread once it has done its work. More work starts it again. */
void converter_pause(void);
