/* A connection of the layer's own to the X server, on which it hears of every key. It grabs
 * nothing: XInput's raw events are copies, sent whatever window has the focus.
 *
 * libxcb is loaded at run time. The few requests are spelled out here as the protocol defines them,
 * so that neither its headers nor its XInput library are needed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Loads libxcb for good. Returns false if there is none. */
bool x11_load(void);

/* The following are for one thread, which blocks SIGPIPE, and may take as long as the server does.
 * Those that return text give NULL, or a static phrase saying why there will be no more keys. */

const char *x11_connect(const char *display);

/* Waits until a key goes down. Its repeats while it is held do not count. */
const char *x11_await_press(uint8_t *keycode);

/* Whether that key gives that symbol, at any level. */
bool x11_key_gives(uint8_t keycode, uint32_t keysym);

/* Whether any key that gives that symbol is down. */
bool x11_is_held(uint32_t keysym);

/* In the child of a fork: closes its copy of the socket, for which the server would otherwise go on
 * queueing keys once the parent has gone. */
void x11_disown(void);
