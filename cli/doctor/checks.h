/* The sections of `vkrmv doctor`. Each prints its findings. */
#pragma once

#include <stdbool.h>

/* Whether the loader finds and loads the layer of each word size, in each way of switching it on,
 * and what the layer then learns of each GPU. */
void check_layers(void);

/* Variables and files of vkconfig's that change what the loader does. */
void check_environment(void);

/* The part of that which is vkconfig's. Returns whether it has any such file. */
bool check_vkconfig(void);

/* Which settings apply to a program started here, and from where. */
void check_settings(void);

/* What crashes have left in /dev/shm. Prints nothing if they have left nothing. */
void check_queues(void);
