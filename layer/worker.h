/* The thread that drains every recorder's queue, polls the triggers and takes the samples. */
#pragma once

#include "layer/recorder.h"

extern atomic_uint worker_bell;

/* Takes on a new recorder, starting the thread if need be. Called with the process's lock held. */
void worker_serve(struct recorder *recorder);

/* Ends recording and writes the captures. Returns when that is done, or has come to a halt. */
void worker_finish(void);

/* In the child of a fork. */
void worker_forget(void);
