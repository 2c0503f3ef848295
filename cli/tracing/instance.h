/* An ftrace instance that records amdgpu's page-table updates: our own, or the one that AMD's tools
 * and RADV use. Tracefs is never searched for or mounted, which libtracefs would do if asked. */
#pragma once

#include <stdbool.h>

#define PAGE_EVENT_SYSTEM "amdgpu"
#define PAGE_EVENT_NAME "amdgpu_vm_update_ptes"
#define PAGE_EVENT_FOLDER "events/" PAGE_EVENT_SYSTEM "/" PAGE_EVENT_NAME

struct instance;

/* Changes nothing in an instance that exists. Returns NULL after saying why, and what would
 * help. */
struct instance *instance_open(void);

/* Switches the event on, with CLOCK_MONOTONIC's times. Returns false after saying the same. */
bool instance_start(struct instance *instance);

/* A file's text, for the caller to free; or NULL after saying the same. */
char *instance_read(struct instance *instance, const char *file);

/* A descriptor that never blocks and that no program inherits; or -1 after saying the same. */
int instance_open_file(struct instance *instance, const char *file);

bool instance_has(struct instance *instance, const char *file);

/* Leaves tracing as it was found. Its files must be closed first. Accepts NULL. */
void instance_close(struct instance **instance);
