/* The setting `trigger_key`. It has a thread of its own, so that an X server that hangs holds up
 * neither the program nor the recording. */
#pragma once

/* Starts listening, if there is such a key and this is the first call. Not under a lock: it loads
 * a library, and waits a moment for the server. */
void hotkey_start(void);

/* How often the key has been pressed since the last call. */
unsigned hotkey_take_presses(void);
