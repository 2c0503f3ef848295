#include "layer/log.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "layer/guest.h"
#include "trace/util/text.h"

static atomic_int threshold = LOG_LEVEL_INFO;

void log_set_level(enum log_level level)
{
    atomic_store(&threshold, level);
}

static void write_without_signals(const char *line, size_t size)
{
    sigset_t ours, before, pending;
    sigemptyset(&ours);
    sigaddset(&ours, SIGPIPE);
    sigaddset(&ours, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &ours, &before);
    sigpending(&pending);

    if (write(STDERR_FILENO, line, size) < 0 && (errno == EPIPE || errno == EFBIG)) {
        const int raised = errno == EPIPE ? SIGPIPE : SIGXFSZ;
        sigemptyset(&ours);
        sigaddset(&ours, raised);
        if (!sigismember(&pending, raised))
            sigtimedwait(&ours, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void log_message(enum log_level level, const char *format, ...)
{
    if ((int)level > atomic_load(&threshold))
        return;
    const struct guest guest = guest_enter();

    char text[1024], line[sizeof text + 32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    size_t size = snprintf(line, sizeof line, "vkrmv: %s",
                           level == LOG_LEVEL_ERROR     ? "error: "
                           : level == LOG_LEVEL_WARNING ? "warning: "
                                                        : "");
    size += trace_text_printable(line + size, sizeof line - size, text, sizeof text);
    line[size++] = '\n';
    write_without_signals(line, size);
    guest_leave(guest);
}
