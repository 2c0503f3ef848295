/* The thread that drains every recorder's queue, polls the triggers and takes the samples. */
#pragma once

#include "layer/process/recorder.h"

/* The futex that it sleeps on. */
extern atomic_uint worker_wakeups;

/* Takes on a new recorder, starting the thread if need be. One thread at a time. */
void worker_serve(struct recorder *recorder);

/* Ends recording and writes the captures. Returns when that is done, or has come to a halt. */
void worker_finish(void);

/* Has the worker stop all recording, of later GPUs too, and mark the captures incomplete. */
void worker_stop_recording(enum trace_loss loss);

/* Ends the worker and the converter until the next worker_serve(). Returns false if they were not
 * there, or have come to a halt. */
bool worker_pause(void);
