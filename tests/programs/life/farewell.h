/* A shared library with a static destructor. */
#pragma once

/* Called by that destructor, if set. */
void farewell_set(void (*function)(void));
