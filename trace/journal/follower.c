/* A replay whose journal keeps growing. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "trace/journal/view.h"
#include "trace/replay/replay.h"

#define RESTART_ATTEMPTS 10

static int refresh(struct trace_follower *follower, struct error *error)
{
    struct journal_view *view = follower->view;
    if (follower->final)
        return 0;
    if (journal_view_refresh(view, error))
        return -1;
    follower->final = !view->live;
    return follower->final ? journal_view_recover(view, error) : 0;
}

/* Starts from the latest checkpoint, which the next fold may overwrite while it is being read. */
static int restart(struct trace_follower *follower, struct error *error)
{
    for (int attempt = 1;; attempt++) {
        struct trace_replay *replay;
        if (refresh(follower, error))
            return -1;
        if (!trace_replay_open(&replay, &follower->view->capture, error)) {
            trace_replay_close(&follower->replay);
            follower->replay = replay;
            follower->ledger = replay->ledger;
            int result = 0;
            for (struct trace_consumer *const *at = follower->consumers; !result && at && *at; at++)
                result = trace_replay_attach(replay, *at, error);
            return result;
        }
        if (error->code != EBADMSG || attempt == RESTART_ATTEMPTS)
            return -1;
    }
}

int trace_follower_open(struct trace_follower **out, const char *path,
                        struct trace_consumer *const *consumers, struct error *error)
{
    struct file *file;
    *out = NULL;
    const int opened = file_open(&file, path, O_RDONLY);
    if (opened)
        return error_set_errno(error, -opened, "cannot open");
    struct trace_follower *follower = calloc(1, sizeof *follower);
    if (!follower) {
        file_close(&file);
        return error_set_memory(error);
    }

    *out = follower;
    follower->consumers = consumers;
    if (journal_view_load(&follower->view, file, error) || restart(follower, error)) {
        trace_follower_close(out);
        return -1;
    }
    follower->info = follower->view->capture.info;
    follower->extent = follower->view->capture.extent;
    return 0;
}

int trace_follower_poll(struct trace_follower *follower, uint64_t max_events, struct error *error)
{
    const struct trace_extent *extent = &follower->view->capture.extent;
    if (refresh(follower, error))
        return -1;

    int result = trace_replay_steps(follower->replay, max_events, error);
    if (result < 0 && error->code == EBADMSG) {
        const struct error damage = *error;
        if (refresh(follower, error))
            return -1;
        *error = damage;
        if (follower->ledger->totals.now.position < extent->first_position)
            result = restart(follower, error) ? -1 : 1;
    }
    follower->extent = *extent;
    return result;
}

void trace_follower_stop(struct trace_follower *follower)
{
    file_close(&follower->view->file);
    journal_view_drop_held(follower->view);
}

void trace_follower_close(struct trace_follower **address)
{
    struct trace_follower *follower = *address;
    if (!follower)
        return;
    struct trace_capture *capture = (struct trace_capture *)follower->view;
    trace_replay_close(&follower->replay);
    trace_capture_close(&capture);
    free(follower);
    *address = NULL;
}
