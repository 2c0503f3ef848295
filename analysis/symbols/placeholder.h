/* Object names that say nothing of the object. */
#pragma once

#include <stdbool.h>

/* Whether DXVK or vkd3d-proton made the name up for an object that the program left unnamed, as
 * "Image (7)" and "Placed Texture (cookie 7)" are. A site says more than such a name. Names that
 * give a purpose, such as "Staging buffer (7)", are not placeholders. Accepts NULL. */
bool name_is_placeholder(const char *name);
