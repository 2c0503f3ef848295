#include "layer/process/log.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text/phrase.h"
#include "base/text/utf8.h"
#include "layer/process/guest.h"

static atomic_int threshold = LOG_LEVEL_INFO;
static struct stat known_stderr;
static bool has_stderr;

static bool is_known_stderr(const struct stat *file)
{
    return file->st_dev == known_stderr.st_dev && file->st_ino == known_stderr.st_ino;
}

static bool is_parents_stderr(void)
{
    struct stat file;
    return !stat(phrase("/proc/%d/fd/2", (int)getppid()).text, &file) && is_known_stderr(&file);
}

void log_find_stderr(bool supervised)
{
    /* The program may have replaced it already. What it inherited is never close-on-exec, and has
     * not been through fclose(). */
    has_stderr = fcntl(STDERR_FILENO, F_GETFD) == 0 && fileno(stderr) == STDERR_FILENO &&
                 !fstat(STDERR_FILENO, &known_stderr);
    /* Any other file looks the same whether the program opened it or a shell's 2> did. `vkrmv run`
     * reports what matters by itself, so under it a doubtful file is left alone. */
    if (has_stderr && supervised && S_ISREG(known_stderr.st_mode))
        has_stderr = is_parents_stderr();
}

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

    /* Takes back the signal that a failed write raises, unless the program had one coming. */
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
    size += text_printable(line + size, sizeof line - size, text, sizeof text);
    line[size++] = '\n';
    struct stat file;
    if (has_stderr && !fstat(STDERR_FILENO, &file) && is_known_stderr(&file))
        write_without_signals(line, size);
    guest_leave(guest);
}
