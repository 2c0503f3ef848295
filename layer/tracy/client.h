/* The Tracy client that the program has loaded, reached through its exported functions. The
 * protocol is thus the client's own, whatever its version. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tracy_client {
    /* Before Tracy 0.14, the pool's name came after a flag, `secure`, which asks the client to
     * check that it has not shut down. Now it always checks, and the name has taken the flag's
     * place. Giving the name in both places suits either, on every ABI. */
    void (*allocate)(uintptr_t address, size_t size, const char *pool, const char *pool_again);
    void (*free)(uintptr_t address, const char *pool, const char *pool_again);
    void (*plot)(const char *name, double value);

    /* Each of these may be NULL. */
    void (*configure_plot)(const char *name, int format, int stepped, int filled, uint32_t colour);
    /* Only with TRACY_ON_DEMAND, which drops what no viewer is there for. */
    int (*connected)(void);
    int (*started)(void); /* Only with TRACY_MANUAL_LIFETIME: the program may stop it at will. */
    bool (*available)(void);
};

/* Searches all that is loaded, and keeps the library that has the client from being unloaded.
 * Returns false if there is none. Not under a lock: it may wait for the dynamic linker. */
bool tracy_client_find(struct tracy_client *client);

/* Whether it is running, and keeps what it is told. */
bool tracy_client_listens(const struct tracy_client *client);
