/* The layer's settings: one table, and the places their values come from.
 *
 * Nothing here prints, exits or keeps state, so every function is safe on any thread as long as
 * the environment is not being changed. docs/settings.md is the users' side of this. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "settings/frames.h"
#include "settings/hotkey.h"

#define SETTINGS_LAYER_NAME "VK_LAYER_VKRMV_capture"
#define SETTINGS_FILE_PREFIX "vkrmv_capture." /* before a key in vk_layer_settings.txt */
#define SETTINGS_TEXT_MAX 4096                /* a value or a path, with its NUL */
#define SETTINGS_MIN_HISTORY (UINT64_C(1) << 20)

/* A message is printed if its level is at most the setting. */
enum log_level {
    LOG_LEVEL_NONE,
    LOG_LEVEL_ERROR,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_INFO,
    LOG_LEVEL_DEBUG,
};

/* Indexes into settings_table and settings.origin. */
enum setting_id {
    SETTING_OUTPUT,
    SETTING_CAPTURE_AT_EXIT,
    SETTING_FRAMES,
    SETTING_TRIGGER_FILE,
    SETTING_TRIGGER_SIGNAL,
    SETTING_TRIGGER_KEY,
    SETTING_STACKS,
    SETTING_USE,
    SETTING_TOUCH,
    SETTING_TRACY,
    SETTING_MAX_HISTORY,
    SETTING_PROCESS,
    SETTING_REAL_ADDRESSES,
    SETTING_SAMPLING,
    SETTING_LABEL,
    SETTING_COMMAND_LINE,
    SETTING_LOG_LEVEL,
    SETTING_COUNT,
};

/* In rising order of precedence. */
enum setting_source {
    SETTING_FROM_DEFAULT,
    SETTING_FROM_PROGRAM, /* VK_EXT_layer_settings */
    SETTING_FROM_FILE,    /* settings.file */
    SETTING_FROM_ENVIRONMENT,
};

struct setting_origin {
    enum setting_source source;
    unsigned line;        /* in the file, from 1 */
    const char *variable; /* its name, for the environment; static */
};

/* Owns nothing and may be copied. About 24 KiB: in the layer, keep it off the stack. */
struct settings {
    char output[SETTINGS_TEXT_MAX]; /* as typed: see output_path() */
    bool capture_at_exit;
    struct frame_set frames;
    char trigger_file[SETTINGS_TEXT_MAX]; /* as typed, "" for none: see output_expand() */
    int trigger_signal;                   /* 0 for none; otherwise one that can be handled */
    struct hotkey trigger_key;
    bool stacks;
    bool use, touch;
    bool tracy;
    uint64_t max_history;            /* bytes, at least SETTINGS_MIN_HISTORY */
    char process[SETTINGS_TEXT_MAX]; /* see settings_match_process() */
    bool real_addresses;
    bool sampling;
    char label[SETTINGS_TEXT_MAX];
    bool command_line;
    enum log_level log_level;

    struct setting_origin origin[SETTING_COUNT];
    char file[SETTINGS_TEXT_MAX]; /* the vk_layer_settings.txt that was read, or "" */
    bool file_is_vkconfigs;
};

enum setting_type {
    SETTING_TYPE_BOOL,
    SETTING_TYPE_PATH, /* with `~` and the % placeholders of settings/output.h */
    SETTING_TYPE_FRAMES,
    SETTING_TYPE_SIGNAL,
    SETTING_TYPE_KEY,
    SETTING_TYPE_SIZE,
    SETTING_TYPE_PATTERNS,
    SETTING_TYPE_LEVEL,
    SETTING_TYPE_TEXT,
};

/* One row of the table. Every string is static. */
struct setting {
    const char *key;              /* "max_history" */
    const char *flag;             /* "max-history": `vkrmv run`'s long option, without dashes */
    const char *variable;         /* "VKRMV_MAX_HISTORY" */
    const char *khronos_variable; /* "VK_VKRMV_CAPTURE_MAX_HISTORY"; `variable` wins over it */
    enum setting_type type;
    const char *argument;     /* "SIZE", for usage lines; NULL for a boolean */
    const char *default_text; /* as one would type it; "" for none */
    const char *label;        /* a few words, for vkconfig */
    const char *help;         /* one short line, for --help */
    const char *description;  /* whole sentences, for vkconfig and the manual */
    size_t offset;            /* of the value in struct settings */
};

extern const struct setting settings_table[SETTING_COUNT];

/* The row for a key or a flag, in any letter case, or NULL. */
const struct setting *setting_find(const char *key);

/* NULL if `value` is good for `setting`. Otherwise a static phrase that says what is wrong and
 * reads well after `--flag "value": `. */
const char *setting_check(const struct setting *setting, const char *value);

/* Writes the value as one would type it, cut to fit `size`. */
void setting_format(const struct setting *setting, const struct settings *settings, char *text,
                    size_t size);

/* Receives one line of printable text, with no prefix or newline. */
typedef void settings_warn_fn(void *context, const char *message);

/* Fills `settings` from the environment, else vk_layer_settings.txt, else any
 * VkLayerSettingsCreateInfoEXT in `chain` (VkInstanceCreateInfo.pNext; may be NULL), else the
 * defaults. A set-uid program's environment and files are ignored.
 *
 * Cannot fail: a bad value or an unknown key gets one warning, and the default applies. `warn` may
 * be NULL. It is called only once `settings` is final, so it can consult log_level and process. */
void settings_load(struct settings *settings, const void *chain, settings_warn_fn *warn,
                   void *context);

/* Where vk_layer_settings.txt is looked for. The first one found is read. One of vkconfig's that
 * leaves all our settings at their defaults is skipped. */
enum settings_place {
    SETTINGS_PLACE_VKCONFIG, /* vulkan/settings.d in the user's data folder */
    SETTINGS_PLACE_VARIABLE, /* VK_LAYER_SETTINGS_PATH: a file or a folder */
    SETTINGS_PLACE_WORKING_FOLDER,
    SETTINGS_PLACE_COUNT,
};

/* Whether that place has the file. If so, `path` names it. */
bool settings_find_file(enum settings_place place, char path[SETTINGS_TEXT_MAX]);

/* Whether the `process` setting selects the program called `name` (see program_name()). */
bool settings_match_process(const struct settings *settings, const char *name);
