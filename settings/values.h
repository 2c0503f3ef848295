/* Between text and the members of struct settings. For use inside settings/. */
#pragma once

#include "settings/settings.h"

/* Stores `text` in the setting's member. Returns NULL, or a static phrase saying what is wrong; the
 * member must then be set again. `settings` may be NULL, to check the text only. */
const char *setting_store(const struct setting *setting, const char *text,
                          struct settings *settings);
