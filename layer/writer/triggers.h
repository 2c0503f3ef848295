/* What asks for a capture or a snapshot while the program runs. */
#pragma once

#include "layer/process/recorder.h"

/* From inside the program: these put the snapshot in the queue, at its exact place. */

void triggers_end_frame(struct recorder *recorder);
void triggers_fail_allocation(struct recorder *recorder);
void triggers_read_label(struct recorder *recorder, const char *label);

/* From outside: the worker polls for these. */

/* Set up the trigger signal and file, and give the signal back to the program. */
void triggers_start(void);
void triggers_stop(void);

/* Whether one of the triggers that are for every GPU has fired since the last call. */
bool triggers_poll_file(void);
bool triggers_poll_signal(void);
