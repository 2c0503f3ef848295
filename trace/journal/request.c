/* Both ends of the journal's mailbox, through which another process asks for a file or a mark. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text/utf8.h"
#include "trace/journal/store.h"

#define POLL_MS 10

bool trace_journal_take_request(struct trace_journal *journal, uint32_t *serial,
                                enum trace_request_kind *kind,
                                char name[static TRACE_REQUEST_NAME_SIZE])
{
    struct journal_request request;
    if (file_read(journal->file, &request, sizeof request, JOURNAL_REQUEST_OFFSET) ||
        request.serial == journal->request_taken)
        return false;
    *serial = journal->request_taken = request.serial;
    *kind = request.mark_serial == request.serial ? TRACE_REQUEST_MARK : TRACE_REQUEST_FILE;
    text_clean(name, TRACE_REQUEST_NAME_SIZE, request.name, sizeof request.name);
    file_write(journal->file, serial, sizeof *serial,
               JOURNAL_REPLY_OFFSET + offsetof(struct journal_reply, taken));
    return true;
}

void trace_journal_answer(struct trace_journal *journal, uint32_t serial, int error,
                          const char *name)
{
    struct journal_reply reply = {.error = error};
    const size_t from = offsetof(struct journal_reply, error);
    snprintf(reply.name, sizeof reply.name, "%s", name);
    /* The serial goes last, so whoever sees it sees the rest. */
    file_write(journal->file, &reply.error, sizeof reply - from, JOURNAL_REPLY_OFFSET + from);
    file_write(journal->file, &serial, sizeof serial,
               JOURNAL_REPLY_OFFSET + offsetof(struct journal_reply, done));
}

static int post(struct file *file, enum trace_request_kind kind, const char *name,
                unsigned timeout_ms, uint32_t *serial)
{
    int result;
    for (unsigned waited = 0;
         (result = file_lock(file, JOURNAL_LOCK_REQUEST)) == -EAGAIN && waited < timeout_ms;
         waited += POLL_MS)
        usleep(POLL_MS * 1000);
    if (result == -EAGAIN)
        return -EBUSY;

    struct journal_request request;
    if ((result = file_read(file, &request, sizeof request, JOURNAL_REQUEST_OFFSET)))
        return result;
    *serial = request.serial + 1 ? request.serial + 1 : 1;
    request.mark_serial = kind == TRACE_REQUEST_MARK ? *serial : 0;
    text_clean(request.name, sizeof request.name, name ? name : "", SIZE_MAX);
    if ((result = file_write(file, &request, sizeof request, JOURNAL_REQUEST_OFFSET)))
        return result;
    return file_write(file, serial, sizeof *serial, JOURNAL_REQUEST_OFFSET);
}

static int await(struct file *file, enum trace_request_kind kind, uint32_t serial,
                 unsigned timeout_ms, struct journal_reply *reply, struct error *error)
{
    const char *task = kind == TRACE_REQUEST_MARK ? "record the mark" : "write the capture";
    for (unsigned waited = 0;; waited += POLL_MS) {
        const bool live = journal_is_live(file);
        int result = file_read(file, reply, sizeof *reply, JOURNAL_REPLY_OFFSET);
        if (!result && reply->done == serial)
            result = file_read(file, reply, sizeof *reply, JOURNAL_REPLY_OFFSET);
        if (result)
            return error_set_errno(error, -result, "cannot read the answer");
        if (reply->done == serial && reply->error == ECANCELED)
            return error_set(error, ECANCELED, "could not %s, as recording has stopped", task);
        if (reply->done == serial)
            return reply->error ? error_set_errno(error, reply->error, "could not %s", task) : 0;
        if (!live)
            return error_set(error, ESRCH, "the process ended before it could %s", task);
        if (reply->taken != serial && waited >= timeout_ms)
            return error_set(error, ETIMEDOUT, "the process does not answer; is it stopped?");
        usleep(POLL_MS * 1000);
    }
}

int trace_journal_trigger(const char *path, enum trace_request_kind kind, const char *name,
                          unsigned timeout_ms, char answer[static TRACE_REQUEST_NAME_SIZE],
                          struct error *error)
{
    struct file *file;
    struct journal_preamble preamble;
    struct journal_reply reply = {0};
    uint32_t serial = 0;
    int result = file_open(&file, path, O_RDWR);
    if (result)
        return error_set_errno(error, -result, "cannot open");

    result = journal_read_preamble(file, &preamble, error);
    if (!result && !journal_is_live(file))
        result = error_set(error, ESRCH, "its process has ended");
    if (!result && kind == TRACE_REQUEST_MARK && !preamble.info.process.takes_marks)
        result = error_set(error, ENOTSUP,
                           "its layer is too old for --mark; trigger without it, or restart the "
                           "program with this vkrmv");
    if (!result && (result = post(file, kind, name, timeout_ms, &serial)))
        result = result == -EBUSY
                     ? error_set(error, EBUSY,
                                 "another trigger is still under way; try again when it is done")
                     : error_set_errno(error, -result, "cannot send the request");
    if (!result)
        result = await(file, kind, serial, timeout_ms, &reply, error);
    snprintf(answer, TRACE_REQUEST_NAME_SIZE, "%.*s", TRACE_REQUEST_NAME_SIZE - 1, reply.name);
    file_close(&file);
    return result;
}
