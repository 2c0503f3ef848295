/* libtracefs and libtraceevent, loaded on demand so that vkrmv starts on a system without them. */
#pragma once

#include <event-parse.h>
#include <kbuffer.h>
#include <stdbool.h>
#include <tracefs.h>

#define TRACEFS_FUNCTIONS(X)       \
    X(tracefs_instance_alloc)      \
    X(tracefs_instance_file_open)  \
    X(tracefs_instance_file_read)  \
    X(tracefs_instance_file_write) \
    X(tracefs_instance_free)

#define TRACEEVENT_FUNCTIONS(X) \
    X(kbuffer_alloc)            \
    X(kbuffer_event_size)       \
    X(kbuffer_free)             \
    X(kbuffer_load_subbuffer)   \
    X(kbuffer_missed_events)    \
    X(kbuffer_next_event)       \
    X(kbuffer_read_event)       \
    X(kbuffer_start_of_data)    \
    X(kbuffer_subbuffer_size)   \
    X(kbuffer_timestamp)        \
    X(tep_alloc)                \
    X(tep_find_any_field)       \
    X(tep_free)                 \
    X(tep_get_header_page_size) \
    X(tep_get_sub_buffer_size)  \
    X(tep_parse_format)         \
    X(tep_parse_header_page)    \
    X(tep_read_number)          \
    X(tep_read_number_field)    \
    X(tep_set_file_bigendian)

struct ftrace_functions {
#define X(name) __typeof__(name) *(name);
    TRACEFS_FUNCTIONS(X)
    TRACEEVENT_FUNCTIONS(X)
#undef X
};

/* Valid once ftrace_load() has succeeded. */
extern struct ftrace_functions ftrace;

/* Returns false after saying what is missing, and which packages have it. */
bool ftrace_load(void);
