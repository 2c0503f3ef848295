#include "layer/writer/triggers.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/array.h"
#include "base/text/phrase.h"
#include "layer/process/log.h"
#include "layer/process/process.h"

static char trigger_file[PATH_MAX];
PER_PROCESS static struct stat kept_file; /* The trigger file, when it last had content. */
PER_PROCESS static atomic_bool signalled;
PER_PROCESS static int handled_signal;
static struct sigaction displaced;

static void mark(struct recorder *recorder, enum trace_trigger reason, const char *name)
{
    recorder_append(recorder, TRACE_EVENT_SNAPSHOT, 0, &(struct trace_snapshot){reason}, name,
                    strlen(name));
    if (reason != TRACE_TRIGGER_NONE)
        trace_queue_wake_reader(&recorder->queue);
}

void triggers_end_frame(struct recorder *recorder)
{
    const uint64_t frame = atomic_fetch_add_explicit(&recorder->frames, 1, memory_order_relaxed);
    if (recorder->journal && frame_set_contains(&process_settings()->frames, frame))
        mark(recorder, TRACE_TRIGGER_FRAME, phrase("frame %" PRIu64, frame).text);
}

void triggers_fail_allocation(struct recorder *recorder)
{
    if (!atomic_exchange(&recorder->allocation_failed, true))
        mark(recorder, TRACE_TRIGGER_FAILED_ALLOCATION, "allocation failed");
}

void triggers_read_label(struct recorder *recorder, const char *label)
{
    static const struct {
        const char *word;
        enum trace_trigger reason;
    } commands[] = {{"vkrmv:capture", TRACE_TRIGGER_LABEL}, {"vkrmv:snapshot", TRACE_TRIGGER_NONE}};

    for (size_t i = 0; label && i < LENGTH(commands); i++) {
        const size_t length = strlen(commands[i].word);
        if (strncmp(label, commands[i].word, length) != 0 ||
            (label[length] && label[length] != ' '))
            continue;
        const char *name = label + length + strspn(label + length, " ");
        mark(recorder, commands[i].reason, *name ? name : trace_trigger_name(commands[i].reason));
    }
}

static void on_signal(int number)
{
    atomic_store(&signalled, true);
}

static void warn_of_handler(int number)
{
    log_message(LOG_LEVEL_WARNING,
                "trigger_signal: the program handles signal %d itself, so it will not trigger",
                number);
}

static void handle_signal(int number)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &displaced) ||
        (displaced.sa_handler != SIG_DFL && displaced.sa_handler != SIG_IGN))
        warn_of_handler(number);
    else if (!sigaction(number, &action, NULL))
        handled_signal = number;
}

void triggers_start(void)
{
    const struct settings *settings = process_settings();
    const struct output_context context = process_path_context();
    if (settings->trigger_signal)
        handle_signal(settings->trigger_signal);
    const int result = *settings->trigger_file ? output_expand(trigger_file, sizeof trigger_file,
                                                               settings->trigger_file, &context)
                                               : 0;
    if (result) {
        log_message(LOG_LEVEL_WARNING, "trigger_file: cannot use \"%s\": %s",
                    settings->trigger_file, strerror(-result));
        *trigger_file = 0;
    }
}

/* A file with content may be anyone's, so it stays, and triggers each time that it has changed. */
static bool has_changed(const struct stat *status)
{
    const bool changed = status->st_ino != kept_file.st_ino ||
                         status->st_mtim.tv_sec != kept_file.st_mtim.tv_sec ||
                         status->st_mtim.tv_nsec != kept_file.st_mtim.tv_nsec;
    kept_file = *status;
    return changed;
}

bool triggers_poll_file(void)
{
    struct stat status;
    if (!*trigger_file || lstat(trigger_file, &status))
        return false;
    const bool special = !S_ISREG(status.st_mode);
    if (!special && status.st_size)
        return has_changed(&status);
    if (!special && !unlink(trigger_file))
        return true;
    if (!special && errno == ENOENT)
        return false; /* Another process took it. */
    log_message(LOG_LEVEL_WARNING, "trigger_file: cannot delete %s (%s), so it triggers only once",
                trigger_file, special ? "not a regular file" : strerror(errno));
    *trigger_file = 0;
    return true;
}

static bool still_handles_signal(void)
{
    struct sigaction current;
    return !sigaction(handled_signal, NULL, &current) && current.sa_handler == on_signal;
}

bool triggers_poll_signal(void)
{
    if (handled_signal && !still_handles_signal()) {
        warn_of_handler(handled_signal);
        handled_signal = 0;
    }
    return atomic_exchange(&signalled, false);
}

void triggers_stop(void)
{
    if (handled_signal && still_handles_signal())
        sigaction(handled_signal, &displaced, NULL);
}
