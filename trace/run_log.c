#include "trace/run_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/containers/arithmetic.h"
#include "base/system/file.h"
#include "base/text/slice.h"

/* An entry is its letter, the pid, a space, the text and a NUL. */
#define ENTRY_FORMAT "%c%u %s"
#define MESSAGE_SIZE 128

static void visit_entry(char *entry, trace_run_visitor *visit, void *data)
{
    char *text = entry;
    const uint32_t pid = *entry ? (uint32_t)strtoul(entry + 1, &text, 10) : 0;
    if (*text == ' ')
        visit(data, (enum trace_run_entry)entry[0], pid, text + 1);
}

static int open_socket(struct sockaddr_un *address, const char *log)
{
    *address = (struct sockaddr_un){AF_UNIX};
    snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "%s", basename(log));
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* If the socket is full, the run has heard of a missing entry already. */
static void send_failure(const char *log, uint32_t pid, int code)
{
    struct sockaddr_un address;
    char message[MESSAGE_SIZE];
    const int sender = open_socket(&address, log);
    if (sender < 0)
        return;
    snprintf(message, sizeof message, ENTRY_FORMAT, TRACE_RUN_UNLOGGED, pid, strerror(code));
    sendto(sender, message, strlen(message), MSG_NOSIGNAL, (struct sockaddr *)&address,
           sizeof address);
    close(sender);
}

static int append(const char *log, enum trace_run_entry entry, uint32_t pid, const char *text)
{
    char *line;
    const int length = asprintf(&line, ENTRY_FORMAT, entry, pid, text);
    if (length < 0)
        return -ENOMEM;

    struct file *file;
    uint64_t size = 0;
    int result = file_open(&file, log, O_WRONLY | O_APPEND | O_NOFOLLOW);
    if (!result)
        result = file_size(file, &size);
    if (!result) /* With O_APPEND the offset serves only to check the file-size limit. */
        result = file_write(file, line, length + 1, size);
    file_close(&file);
    free(line);
    return result;
}

void trace_run_logs_append(const char *logs, enum trace_run_entry entry, uint32_t pid,
                           const char *text)
{
    for (struct slice rest = slice_of(logs); rest.at < rest.end;) {
        char log[PATH_MAX];
        const struct slice item = slice_split(&rest, TRACE_RUN_LOG_SEPARATOR);
        snprintf(log, sizeof log, "%.*s", (int)slice_length(item), item.at);
        const int result = append(log, entry, pid, text);
        if (result && entry != TRACE_RUN_SKIPPED && entry != TRACE_RUN_CHILD)
            send_failure(log, pid, -result);
        if (entry == TRACE_RUN_JOURNAL)
            entry = TRACE_RUN_INNER_JOURNAL;
    }
}

const char *trace_run_logs_outermost(const char *logs)
{
    const char *separator = strrchr(logs, *TRACE_RUN_LOG_SEPARATOR);
    return separator ? separator + 1 : logs;
}

int trace_run_log_read(const char *log, uint64_t *offset, trace_run_visitor *visit, void *data)
{
    struct file *file;
    uint64_t size = 0;
    char *content = NULL;
    int result = file_open(&file, log, O_RDONLY | O_NOFOLLOW);
    if (!result)
        result = file_size(file, &size);
    size = excess_over(size, *offset);
    if (!result)
        result = size < SIZE_MAX && (content = malloc(size + 1)) ? 0 : -ENOMEM;
    if (!result)
        result = file_read(file, content, size, *offset);
    file_close(&file);

    for (char *at = content, *end; !result && (end = memchr(at, 0, content + size - at));
         at = end + 1) {
        visit_entry(at, visit, data);
        *offset += end + 1 - at;
    }
    free(content);
    return result;
}

int trace_run_log_listen(const char *log)
{
    struct sockaddr_un address;
    const int listener = open_socket(&address, log);
    if (listener >= 0 && !bind(listener, (struct sockaddr *)&address, sizeof address))
        return listener;
    const int result = -errno;
    if (listener >= 0)
        close(listener);
    return result;
}

void trace_run_log_receive(int listener, trace_run_visitor *visit, void *data)
{
    char message[MESSAGE_SIZE];
    for (ssize_t length; (length = recv(listener, message, sizeof message - 1, 0)) >= 0;) {
        message[length] = 0;
        if (*message == TRACE_RUN_UNLOGGED)
            visit_entry(message, visit, data);
    }
}
