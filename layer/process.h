/* The layer's state for the whole process: its settings and recorders, and what becomes of them at
 * a fork and at exit. */
#pragma once

#include "layer/recorder.h"
#include "settings/settings.h"

/* Reads the settings for a new instance, whose pNext chain may hold some. They are fixed once a GPU
 * is being recorded. Returns whether this program is to be recorded. */
bool process_configure(const void *chain, bool *real_addresses);

/* These are for use once a recorder exists or is being created. */
const struct settings *process_settings(void);
const char *process_output(struct trace_error *error); /* An absolute path, or NULL. */

/* The recorder for a GPU, started if need be; or &recorder_none. */
struct recorder *process_recorder(const struct gpu_access *access, uint64_t identity);

/* The recorders in order of creation, and then NULL. Needs no lock. */
struct recorder *process_recorder_at(unsigned index);

/* Guards changes to the tables of instances and devices. Never held across a call down. */
void process_lock(void);
void process_unlock(void);
