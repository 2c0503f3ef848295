#include "cli/watch/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

#include "base/system/clock.h"

#define ESCAPE '\033'
/* The alternate screen, without a cursor and without wrapping; and back. */
#define TAKE_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define GIVE_BACK_SCREEN "\033[m\033[?7h\033[?25h\033[?1049l"

static volatile sig_atomic_t entered, must_redraw;
static bool has_keys;
static struct termios usual_mode;
static int real_stderr = -1;

static void write_all(int descriptor, const char *bytes, size_t size)
{
    for (ssize_t done = 0; size && (done >= 0 || errno == EINTR);) {
        if ((done = write(descriptor, bytes, size)) > 0) {
            bytes += done;
            size -= done;
        }
    }
}

/* The next four functions are safe in a signal handler. */

static void take_screen(void)
{
    /* Read each time, as the user may change it while the process is stopped. */
    if (has_keys && tcgetattr(STDIN_FILENO, &usual_mode) == 0) {
        struct termios mode = usual_mode;
        mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        mode.c_cc[VMIN] = 1;
        mode.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    }
    write_all(STDOUT_FILENO, TAKE_SCREEN, strlen(TAKE_SCREEN));
}

static void give_back_screen(void)
{
    write_all(STDOUT_FILENO, GIVE_BACK_SCREEN, strlen(GIVE_BACK_SCREEN));
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_mode);
}

static void release_stderr(void)
{
    char bytes[1024];
    if (real_stderr < 0)
        return;
    lseek(STDERR_FILENO, 0, SEEK_SET);
    for (ssize_t size; (size = read(STDERR_FILENO, bytes, sizeof bytes)) > 0;)
        write_all(real_stderr, bytes, size);
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    real_stderr = -1;
}

void terminal_leave(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (entered) {
        entered = false;
        give_back_screen();
        release_stderr();
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void hold_stderr(void)
{
    const int held = isatty(STDERR_FILENO) ? memfd_create("stderr", MFD_CLOEXEC) : -1;
    if (held < 0)
        return;
    if ((real_stderr = dup(STDERR_FILENO)) >= 0)
        dup2(held, STDERR_FILENO);
    close(held);
}

/* Does what the signal would have done, and returns if the process lives on. */
static void act_by_default(int number)
{
    struct sigaction ours;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigaction(number, &ours, NULL);
}

static void on_signal(int number)
{
    const int saved_errno = errno;
    if (number == SIGTSTP && entered) {
        give_back_screen();
        act_by_default(number);
        take_screen();
    } else if (number != SIGWINCH && number != SIGCONT) {
        terminal_leave();
        act_by_default(number);
    }
    must_redraw = true;
    errno = saved_errno;
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before;
    sigaddset(&action.sa_mask, SIGTSTP);
    for (int number = 1; number < NSIG; number++) {
        const bool is_harmless =
            number == SIGCHLD || number == SIGURG || number == SIGTTIN || number == SIGTTOU;
        if (!is_harmless && sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(number, &action, NULL);
    }
}

void terminal_enter(void)
{
    /* In the background, this stops the process before it can change anything. */
    tcdrain(STDOUT_FILENO);
    has_keys = tcgetattr(STDIN_FILENO, &usual_mode) == 0;
    atexit(terminal_leave);
    catch_signals();
    hold_stderr();
    entered = true;
    take_screen();
}

/* Returns 0 if no byte came in time, or a signal did. */
static int read_byte(int milliseconds)
{
    static bool input_ended;
    struct pollfd input = {has_keys && !input_ended ? STDIN_FILENO : -1, POLLIN};
    unsigned char byte = 0;
    if (poll(&input, 1, milliseconds) > 0 && read(STDIN_FILENO, &byte, 1) <= 0)
        input_ended = true;
    return byte;
}

/* After the escape comes one character, or '[' or 'O' and then all up to one from '@' on. */
static void skip_sequence(void)
{
    int byte = read_byte(0);
    if (byte == '[' || byte == 'O') {
        while ((byte = read_byte(0)) && byte < '@')
            continue;
    }
}

int terminal_read_key(uint64_t deadline)
{
    for (;;) {
        if (must_redraw) {
            must_redraw = false;
            return KEY_REDRAW;
        }
        const uint64_t now = clock_ns(CLOCK_MONOTONIC);
        const int byte = read_byte(now < deadline ? (deadline - now) / NS_PER_MS + 1 : 0);
        if (byte == ESCAPE)
            skip_sequence();
        else if (byte)
            return byte;
        if (now >= deadline)
            return KEY_NONE;
    }
}
