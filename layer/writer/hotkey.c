#include "layer/writer/hotkey.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/system/futex.h"
#include "layer/keyboard/x11.h"
#include "layer/process/guest.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/writer/threads.h"

PER_PROCESS static struct {
    atomic_bool started;
    atomic_uint answered; /* A futex, which is 0 until the server has answered or refused. */
    atomic_uint presses;
    char display[256];
} self;

static void warn(const char *why)
{
    log_message(LOG_LEVEL_WARNING,
                "trigger_key: %s, so the key will not trigger; `vkrmv trigger %d` still does", why,
                (int)getpid());
}

/* Other modifiers may be held too, as Shift is by a player who runs. */
static bool completes_hotkey(uint8_t keycode)
{
    const struct hotkey *key = &process_settings()->trigger_key;
    for (unsigned i = 0; i < HOTKEY_MODIFIER_COUNT; i++) {
        const struct hotkey_modifier *modifier = &hotkey_modifiers[i];
        if (key->modifiers >> i & 1 && !x11_is_held(modifier->left) &&
            !x11_is_held(modifier->right))
            return false;
    }
    return x11_key_gives(keycode, key->keysym);
}

static void run(void)
{
    pthread_setname_np(pthread_self(), "vkrmv-hotkey");
    const char *problem = x11_connect(self.display);
    if (!problem) {
        log_message(LOG_LEVEL_DEBUG, "trigger_key: listening on %s", self.display);
        futex_wake(&self.answered);
        for (uint8_t keycode; !(problem = x11_await_press(&keycode));)
            self.presses += completes_hotkey(keycode);
    }
    warn(problem);
    futex_wake(&self.answered);
    for (;;)
        pause(); /* Until it is joined, threads.c counts it among those that are alive. */
}

void hotkey_start(void)
{
    if (!process_settings()->trigger_key.keysym || atomic_exchange(&self.started, true))
        return;
    const char *display = secure_getenv("DISPLAY");
    snprintf(self.display, sizeof self.display, "%s", display ? display : "");
    if (!*self.display) {
        warn("there is no X display (DISPLAY is not set)");
    } else if (!x11_load()) {
        warn("cannot load libxcb.so.1");
    } else if (!threads_exists(THREAD_WORKER) || threads_start(THREAD_HOTKEY, run)) {
        warn("cannot start a thread");
    } else {
        /* While it connects, libxcb reads the environment, which the program may go on to set. */
        for (uint64_t waited_ns = 0; !self.answered && waited_ns < GUEST_BRIEF_WAIT_MS * NS_PER_MS;)
            waited_ns += futex_wait(&self.answered, 0, GUEST_BRIEF_WAIT_MS);
    }
}

unsigned hotkey_take_presses(void)
{
    return atomic_exchange(&self.presses, 0);
}
