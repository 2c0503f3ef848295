/* The setting `tracy`: tells the program's Tracy client of one GPU's memory as it changes.
 *
 * Tracy dates what it is told, and gives it to the zone that is open on that thread. So this is
 * done in the hooks and not by the worker. Its viewer ends the session at a free without its
 * allocation, so each event goes through a ledger, whose changes always come in pairs. */
#pragma once

#include "layer/process/recorder.h"
#include "layer/tracy/client.h"

/* Finds the client, or warns once and returns false. Not under a lock. */
bool tracy_feed_prepare(struct tracy_client *client);

/* Becomes the listener of a recorder that no other thread knows yet. One thread at a time. */
void tracy_feed_start(struct recorder *recorder, const struct tracy_client *client);

/* For the worker: passes on its latest sample, and notices a viewer even while the program is
 * idle. Does nothing without a feed, and never waits. */
void tracy_feed_poll(struct recorder *recorder);

/* In the child of a fork, where the client has lost its threads and may have its locks held. */
void tracy_feed_forbid(void);
