#include "cli/input/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "trace/journal/journal.h"
#include "trace/open.h"
#include "trace/replay/source.h"

/* What input->capture points to. It keeps its address, and passes reads on to the open file. */
struct proxy {
    struct trace_capture capture;
    struct trace_source source;
    struct trace_capture *opened; /* NULL while the file is closed. */
    unsigned loads;
    bool held;          /* The file stays open between loads. */
    struct stat status; /* From just before the file was first opened. */
};

static void *open_cursor(struct trace_capture *capture, enum trace_section section,
                         struct error *error)
{
    struct trace_capture *opened = ((struct proxy *)capture)->opened;
    if (opened)
        return opened->source->open(opened, section, error);
    error_set(error, EBADF, "the capture is not loaded");
    return NULL;
}

static void attach(struct proxy *proxy, struct trace_capture *opened)
{
    proxy->opened = opened;
    proxy->source = *opened->source;
    proxy->source.open = open_cursor;
    proxy->source.destroy = NULL; /* input_close() frees a proxy. */
    proxy->capture = *opened;
    proxy->capture.source = &proxy->source;
}

static void close_if_unused(struct proxy *proxy)
{
    if (proxy->loads || proxy->held)
        return;
    trace_capture_close(&proxy->opened);
    proxy->capture.symbols = NULL;
    proxy->capture.symbols_size = 0;
    proxy->capture.edits = (struct trace_snapshot_edits){0};
}

int input_open(struct input *input, const char *path, struct error *error)
{
    struct stat status = {0};
    struct trace_capture *opened;
    stat(path, &status);
    if (trace_capture_open_patiently(&opened, path, error))
        return -1;

    struct proxy *proxy = new_array(1, sizeof *proxy);
    proxy->held = true;
    proxy->status = status;
    attach(proxy, opened);
    *input = (struct input){
        .path = new_text("%s", path),
        .capture = &proxy->capture,
        .is_live = opened->origin == TRACE_FROM_JOURNAL && trace_journal_is_live(opened),
    };
    return 0;
}

/* A process removes its journal before it stops being live. So one that ended while its journal was
 * being opened has left no file to open again. */
void input_stop_holding(struct input *input)
{
    struct proxy *proxy = (struct proxy *)input->capture;
    const bool has_gone = input->capture->origin == TRACE_FROM_JOURNAL && access(input->path, F_OK);
    proxy->held = input->is_live || input->capture->extent.ended == TRACE_ENDED_RUNNING || has_gone;
    close_if_unused(proxy);
}

static bool is_unmodified(const char *path, const struct stat *before)
{
    struct stat now;
    return !stat(path, &now) && now.st_size == before->st_size &&
           now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

/* One of our own files may have been rewritten with its symbols, and is still the same capture.
 * Another producer's file has no id, so it must be unmodified. */
static bool is_same_capture(const struct proxy *proxy, const struct trace_capture *opened,
                            const char *path)
{
    const struct trace_capture *first = &proxy->capture;
    return opened->origin == first->origin &&
           !memcmp(&opened->info, &first->info, sizeof first->info) &&
           !memcmp(&opened->extent, &first->extent, sizeof first->extent) &&
           (opened->origin != TRACE_FROM_FOREIGN_RMV || is_unmodified(path, &proxy->status));
}

int input_load(struct input *input, struct error *error)
{
    struct proxy *proxy = (struct proxy *)input->capture;
    if (!proxy->opened) {
        struct trace_capture *opened;
        if (trace_capture_open(&opened, input->path, error))
            return -1;
        if (!is_same_capture(proxy, opened, input->path)) {
            trace_capture_close(&opened);
            return error_set(error, ESTALE, "the file was replaced after this command had started");
        }
        attach(proxy, opened);
    }
    proxy->loads++;
    return 0;
}

void input_unload(struct input *input)
{
    struct proxy *proxy = (struct proxy *)input->capture;
    if (proxy->loads)
        proxy->loads--;
    close_if_unused(proxy);
}

void input_close(struct input *input)
{
    struct proxy *proxy = (struct proxy *)input->capture;
    trace_capture_close(&proxy->opened);
    free(proxy);
    free(input->path);
    free(input->name);
}
