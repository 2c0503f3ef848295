/* How the sources of settings (file.c, chain.c, the environment) hand values to load.c. For use
 * inside settings/. */
#pragma once

#include "base/text/slice.h"
#include "settings/settings.h"

#define SETTINGS_FILE_MAX (1 << 20)

/* One run of settings_load(). */
struct settings_loader;

/* Sets the defaults. Returns NULL when out of memory, which only settings_finish() accepts. */
struct settings_loader *settings_begin(struct settings *settings);
void settings_finish(struct settings_loader *loader, settings_warn_fn *warn, void *context);

/* Proposes a value. The last offer from the highest source wins, and only that one is parsed. An
 * empty value is no offer. */
void settings_offer(struct settings_loader *loader, const struct setting *setting,
                    struct slice value, struct setting_origin origin);

/* Proposes something that the source already knows to be bad, for a static reason. */
void settings_offer_bad(struct settings_loader *loader, const struct setting *setting,
                        struct slice value, struct setting_origin origin, const char *problem);

/* Takes back the offer so far. For the file, which is read first: its last line for a key wins
 * even when it is empty. */
void settings_withdraw(struct settings_loader *loader, const struct setting *setting);

/* Takes back the offers that only repeat a default. Returns whether any other is left. */
bool settings_withdraw_defaults(struct settings_loader *loader);

/* Warns that `name` is no setting. `key` is its part after any prefix; the setting nearest to that
 * is suggested. */
void settings_warn_unknown(struct settings_loader *loader, struct slice name, struct slice key,
                           struct setting_origin origin);

/* Warns of anything else, as `WHERE: "subject": problem`. */
void settings_warn(struct settings_loader *loader, struct slice subject,
                   struct setting_origin origin, const char *problem);

/* Stores `text` in the setting's member. Returns NULL, or a static phrase saying what is wrong; the
 * member must then be set again. */
const char *setting_store(const struct setting *setting, const char *text,
                          struct settings *settings);

/* The row whose key or flag is `key`, or NULL. */
const struct setting *setting_find_slice(struct slice key);

void settings_read_chain(struct settings_loader *loader, const void *chain);
void settings_read_content(struct settings_loader *loader, const void *content, size_t size);

/* Reads vk_layer_settings.txt, and notes in `settings` which. */
void settings_read_file(struct settings_loader *loader, struct settings *settings);
