#include "trace/run_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/util/file.h"

/* An entry is its letter, the pid, a space, the text and a NUL. */

int trace_run_log_append(const char *log, enum trace_run_entry entry, const char *text)
{
    char *line;
    const int length = asprintf(&line, "%c%u %s", entry, (unsigned)getpid(), text);
    if (length < 0)
        return -ENOMEM;

    struct trace_file *file;
    uint64_t size = 0;
    int result = trace_file_open(&file, log, O_WRONLY | O_APPEND | O_NOFOLLOW);
    if (!result)
        result = trace_file_size(file, &size);
    if (!result) /* With O_APPEND the offset serves only to check the file-size limit. */
        result = trace_file_write(file, line, length + 1, size);
    trace_file_close(&file);
    free(line);
    return result;
}

int trace_run_log_read(const char *log,
                       bool (*visit)(void *data, enum trace_run_entry entry, uint32_t pid,
                                     const char *text),
                       void *data)
{
    struct trace_file *file;
    uint64_t size = 0;
    char *content = NULL;
    int result = trace_file_open(&file, log, O_RDONLY | O_NOFOLLOW);
    if (!result)
        result = trace_file_size(file, &size);
    if (!result)
        result = size < SIZE_MAX && (content = malloc(size + 1)) ? 0 : -ENOMEM;
    if (!result)
        result = trace_file_read(file, content, size, 0);
    trace_file_close(&file);

    for (char *at = content, *end; !result && (end = memchr(at, 0, content + size - at));
         at = end + 1) {
        char *text = at;
        const uint32_t pid = *at ? (uint32_t)strtoul(at + 1, &text, 10) : 0;
        if (*text == ' ' && !visit(data, (enum trace_run_entry)at[0], pid, text + 1))
            break;
    }
    free(content);
    return result;
}
