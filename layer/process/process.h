/* What is the same for the whole process: its settings and its output. */
#pragma once

#include "base/system/error.h"
#include "settings/output.h"
#include "settings/settings.h"

/* Marks a static variable that the child of a fork finds zeroed, as a new process would. */
#define PER_PROCESS __attribute__((section("vkrmv_per_process")))

/* Zeroes them all. */
void process_reset(void);

/* Notes the folder that relative paths start from. Called once, when the layer is loaded. */
void process_note_folder(void);

/* Reads the settings, some of which may be in an instance's pNext chain, and warns of each mistake
 * once. One thread at a time, and only while no GPU is being recorded. */
void process_load_settings(const void *chain);

/* These are for use once the settings have been read. */
const struct settings *process_settings(void);
bool process_is_selected(void); /* By the `process` setting. */
struct output_context process_path_context(void);
const char *process_output(struct error *error); /* An absolute path, or NULL. */
