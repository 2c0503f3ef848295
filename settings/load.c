/* Loading the settings: the environment, the choice among the sources' offers, and the warnings. */
#include "settings/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define MAX_WARNINGS 20
#define WARNING_SIZE 640
#define QUOTED_SIZE 128

struct offer {
    struct setting_origin origin;
    const char *problem;
    char text[SETTINGS_TEXT_MAX + 1]; /* One more than fits, so that a cut value is refused. */
};

struct settings_loader {
    struct settings *settings;
    struct offer offers[SETTING_COUNT];
    /* Warnings wait here until log_level is known. */
    char warnings[MAX_WARNINGS][WARNING_SIZE];
    unsigned warning_count;
    bool warnings_dropped;
};

/* `problem` is NULL unless the value is known to be bad. */
static void store_offer(struct settings_loader *loader, const struct setting *setting,
                        struct slice value, struct setting_origin origin, const char *problem)
{
    struct offer *offer = &loader->offers[setting - settings_table];
    size_t length =
        slice_length(value) < SETTINGS_TEXT_MAX ? slice_length(value) : SETTINGS_TEXT_MAX;

    if (origin.source < offer->origin.source)
        return;
    offer->origin = origin;
    offer->problem = problem;
    memcpy(offer->text, value.at, length);
    offer->text[length] = '\0';
}

void settings_offer(struct settings_loader *loader, const struct setting *setting,
                    struct slice value, struct setting_origin origin)
{
    if (slice_length(slice_trim(value)))
        store_offer(loader, setting, value, origin, NULL);
}

void settings_offer_bad(struct settings_loader *loader, const struct setting *setting,
                        struct slice value, struct setting_origin origin, const char *problem)
{
    store_offer(loader, setting, value, origin, problem);
}

void settings_withdraw(struct settings_loader *loader, const struct setting *setting)
{
    loader->offers[setting - settings_table].origin.source = SETTING_FROM_DEFAULT;
}

bool settings_withdraw_defaults(struct settings_loader *loader)
{
    bool any = false;

    for (size_t i = 0; i < SETTING_COUNT; i++) {
        struct offer *offer = &loader->offers[i];

        if (!offer->problem && strcmp(offer->text, settings_table[i].default_text) == 0)
            settings_withdraw(loader, &settings_table[i]);
        any |= offer->origin.source != SETTING_FROM_DEFAULT;
    }
    return any;
}

/* Queues `WHERE: message`, unless the same is queued already. */
static void add_warning(struct settings_loader *loader, struct setting_origin origin,
                        const char *message)
{
    char file[2 * QUOTED_SIZE];

    if (loader->warning_count == MAX_WARNINGS) {
        loader->warnings_dropped = true;
        return;
    }

    char *warning = loader->warnings[loader->warning_count];
    slice_printable(slice_of(*loader->settings->file ? loader->settings->file : "settings"), file,
                    sizeof(file));
    if (origin.source == SETTING_FROM_FILE && origin.line)
        snprintf(warning, WARNING_SIZE, "%s:%u: %s", file, origin.line, message);
    else if (origin.source == SETTING_FROM_PROGRAM)
        snprintf(warning, WARNING_SIZE, "VK_EXT_layer_settings: %s", message);
    else
        snprintf(warning, WARNING_SIZE, "%s", message);

    for (unsigned i = 0; i < loader->warning_count; i++) {
        if (strcmp(loader->warnings[i], warning) == 0)
            return;
    }
    loader->warning_count++;
}

void settings_warn(struct settings_loader *loader, struct slice subject,
                   struct setting_origin origin, const char *problem)
{
    char quoted[QUOTED_SIZE], message[WARNING_SIZE / 2];

    snprintf(message, sizeof(message), "\"%s\": %s",
             slice_printable(subject, quoted, sizeof(quoted)), problem);
    add_warning(loader, origin, message);
}

/* The setting that `key` is a misspelling or a part of, or NULL. */
static const struct setting *nearest_setting(struct slice key)
{
    const struct setting *nearest = NULL;
    unsigned best = 3;
    char part[QUOTED_SIZE];

    slice_printable(key, part, sizeof(part));
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++) {
        unsigned distance = slice_distance(key, row->key);

        if (distance > 2 && slice_length(key) > 2 &&
            (slice_contains(key, row->key) || slice_contains(slice_of(row->key), part)))
            distance = 2;
        if (distance < best) {
            best = distance;
            nearest = row;
        }
    }
    return nearest;
}

void settings_warn_unknown(struct settings_loader *loader, struct slice name, struct slice key,
                           struct setting_origin origin)
{
    const struct setting *nearest = nearest_setting(key);
    char problem[QUOTED_SIZE] = "no such setting";

    if (nearest)
        snprintf(problem, sizeof(problem), "no such setting; did you mean %s%s?",
                 origin.source == SETTING_FROM_FILE ? SETTINGS_FILE_PREFIX : "",
                 origin.source == SETTING_FROM_ENVIRONMENT ? nearest->variable : nearest->key);
    settings_warn(loader, name, origin, problem);
}

/* Whether `name` is a setting's variable, or one of the project's that is not a setting. */
static bool is_known_variable(struct slice name)
{
    char text[QUOTED_SIZE];

    slice_printable(name, text, sizeof(text));
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++) {
        if (strcmp(text, row->variable) == 0 || strcmp(text, row->khronos_variable) == 0)
            return true;
    }
    return strcmp(text, "VKRMV_DISABLE") == 0 || strcmp(text, "VKRMV_RUN_LOG") == 0 ||
           strcmp(text, "VKRMV_TRACEFS") == 0 || slice_take(&name, "VKRMV_TEST_");
}

static void read_environment(struct settings_loader *loader)
{
    struct setting_origin origin = {.source = SETTING_FROM_ENVIRONMENT};

    for (char **entry = environ; entry && *entry; entry++) {
        struct slice value = slice_of(*entry), name = slice_split(&value, "="), key = name;

        if ((slice_take(&key, "VK_VKRMV_CAPTURE_") || slice_take(&key, "VK_VKRMV_") ||
             slice_take(&key, "VKRMV_")) &&
            slice_length(value) && !is_known_variable(name))
            settings_warn_unknown(loader, name, key, origin);
    }
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++) {
        const char *variables[] = {row->khronos_variable, row->variable};

        for (size_t i = 0; i < LENGTH(variables); i++) {
            const char *value = secure_getenv(variables[i]);

            origin.variable = variables[i];
            if (value)
                settings_offer(loader, row, slice_of(value), origin);
        }
    }
}

static void accept_offer(struct settings_loader *loader, const struct setting *setting)
{
    const struct offer *offer = &loader->offers[setting - settings_table];
    const char *problem = offer->problem;
    char quoted[QUOTED_SIZE], message[WARNING_SIZE / 2 + 40];

    if (offer->origin.source == SETTING_FROM_DEFAULT)
        return;
    if (!problem)
        problem = setting_store(setting, offer->text, loader->settings);
    if (!problem) {
        loader->settings->origin[setting - settings_table] = offer->origin;
        return;
    }
    setting_store(setting, setting->default_text, loader->settings);
    snprintf(message, sizeof(message), "%s = \"%s\": %s (%s%s)",
             offer->origin.variable ? offer->origin.variable : setting->key,
             slice_printable(slice_of(offer->text), quoted, sizeof(quoted)), problem,
             *setting->default_text ? "using " : "ignored", setting->default_text);
    add_warning(loader, offer->origin, message);
}

struct settings_loader *settings_begin(struct settings *settings)
{
    struct settings_loader *loader = calloc(1, sizeof(*loader));

    memset(settings, 0, sizeof(*settings));
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++)
        setting_store(row, row->default_text, settings);
    if (loader)
        loader->settings = settings;
    return loader;
}

void settings_finish(struct settings_loader *loader, settings_warn_fn *warn, void *context)
{
    if (!loader) {
        if (warn)
            warn(context, "out of memory while reading settings (using the defaults)");
        return;
    }
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++)
        accept_offer(loader, row);
    for (unsigned i = 0; warn && i < loader->warning_count; i++)
        warn(context, loader->warnings[i]);
    if (warn && loader->warnings_dropped)
        warn(context, "more settings are wrong than these");
    free(loader);
}

void settings_load(struct settings *settings, const void *chain, settings_warn_fn *warn,
                   void *context)
{
    struct settings_loader *loader = settings_begin(settings);

    /* Whoever starts a set-uid program also picks its working folder, and so its settings file. */
    if (loader && !getauxval(AT_SECURE)) {
        settings_read_file(loader, settings);
        read_environment(loader);
    }
    if (loader)
        settings_read_chain(loader, chain);
    settings_finish(loader, warn, context);
}
