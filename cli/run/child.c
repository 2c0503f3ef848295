#include "cli/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/containers/array.h"
#include "base/program/message.h"
#include "base/system/clock.h"
#include "cli/input/process.h"
#include "cli/run/collect.h"

/* How long a process that outlives the command is given to start recording, or after a failure or
 * an interruption, to end. */
#define GRACE_MS 2000
#define POLL_MS 100

/* Those that ask a program to end. */
static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

struct supervisor {
    const struct child_options *options;
    struct run_log *log;
    sigset_t taken;   /* Blocked, and taken with sigwaitinfo(). */
    pid_t child;      /* 0 once it has ended. */
    int interruption; /* The last signal that asked for the end, or 0. */
    bool busy;        /* The last turn had work, so the next does not wait. */
    struct child_result result;
};

/* All but those of job control, which must stop us along with the command, and of faults. */
static void choose_signals(sigset_t *set)
{
    static const int left_alone[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV, SIGBUS,
                                     SIGFPE,  SIGILL,  SIGTRAP, SIGSYS,  SIGKILL, SIGSTOP};
    sigfillset(set);
    for (size_t i = 0; i < LENGTH(left_alone); i++)
        sigdelset(set, left_alone[i]);
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* Returns 0 or an errno value. */
static int start(struct supervisor *supervisor)
{
    sigset_t inherited;
    int report[2], error = 0;
    if (pipe2(report, O_CLOEXEC))
        return errno;
    sigprocmask(SIG_BLOCK, &supervisor->taken, &inherited);
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL); /* Ignoring it would lose the status. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);                       /* Orphans stay our descendants. */

    const pid_t parent = getpid(), child = fork();
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* The one signal that we cannot pass on by hand. */
        if (getppid() != parent)
            raise(SIGKILL);
        trace_run_logs_append(supervisor->log->path, TRACE_RUN_CHILD, getpid(), "");
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        execvp(supervisor->options->command[0], supervisor->options->command);
        error = errno;
        _exit(write(report[1], &error, sizeof error) > 0 ? 127 : 126);
    }

    error = child < 0 ? errno : 0;
    close(report[1]);
    while (read(report[0], &error, sizeof error) < 0 && errno == EINTR)
        continue;
    close(report[0]);
    supervisor->child = child > 0 ? child : 0;
    return error;
}

/* Returns whether any child is left. */
static bool reap(struct supervisor *supervisor)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != supervisor->child)
            continue;
        struct child_result *result = &supervisor->result;
        result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        result->status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
        supervisor->child = 0;
    }
    return pid == 0;
}

static bool has_journal(pid_t pid, bool or_queue)
{
    struct process_journals journals = {0};
    const bool has = process_journals_add(&journals, pid) == -ESTALE || journals.count ||
                     (or_queue && journals.maps_queue);
    process_journals_close(&journals);
    return has;
}

/* The descendants that record; with `or_loaded`, also those that have only an instance so far, or a
 * device that they inherited across fork(). */
static pid_t *find_recording(struct supervisor *supervisor, bool or_loaded, size_t *count)
{
    size_t total;
    pid_t *pids = process_descendants(getpid(), &total);
    run_log_read(supervisor->log);
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        if (has_journal(pids[i], or_loaded) ||
            (or_loaded && run_log_find(supervisor->log, TRACE_RUN_LOADED, pids[i]) &&
             !run_log_find(supervisor->log, TRACE_RUN_SKIPPED, pids[i])))
            pids[(*count)++] = pids[i];
    }
    return pids;
}

static void pass_signal(const siginfo_t *signal, pid_t pid)
{
    /* The terminal signals our whole group, except that a hang-up goes to a session's leader. */
    const bool has_it = signal->si_code == SI_KERNEL
                            ? getpgid(pid) == getpgrp() && signal->si_signo != SIGALRM &&
                                  !(signal->si_signo == SIGHUP && getsid(0) == getpid())
                            : signal->si_pid == pid;
    if (!has_it)
        kill(pid, signal->si_signo);
}

static bool is_ending(int number)
{
    for (size_t i = 0; i < LENGTH(ending_signals); i++) {
        if (number == ending_signals[i])
            return !is_ignored(number);
    }
    return false;
}

/* Waits a moment for a signal, and passes it on. If none comes, collects a dead process. */
static void serve(struct supervisor *supervisor)
{
    siginfo_t signal;
    const struct timespec timeout = {.tv_nsec = supervisor->busy ? 0 : POLL_MS * NS_PER_MS};
    const int number = sigtimedwait(&supervisor->taken, &signal, &timeout);
    supervisor->busy =
        number > 0 || collect_dead_process(supervisor->log, supervisor->options->symbols);
    if (number < 0 || number == SIGCHLD || (signal.si_code <= 0 && signal.si_pid == getpid()))
        return;

    const bool triggers = number == supervisor->options->trigger_signal;
    if (!triggers && is_ending(number))
        supervisor->interruption = number;
    if (supervisor->child && !triggers) {
        pass_signal(&signal, supervisor->child);
        return;
    }
    size_t count;
    pid_t *pids = find_recording(supervisor, !triggers, &count);
    for (size_t i = 0; i < count; i++)
        pass_signal(&signal, pids[i]);
    if (triggers && !count)
        say_warning("the trigger signal is ignored: no process is being recorded yet");
    free(pids);
}

/* A descendant that is worth waiting for, or 0. */
static pid_t awaited(struct supervisor *supervisor)
{
    size_t count;
    pid_t *pids = supervisor->options->wait == CHILD_WAIT_ALL
                      ? process_descendants(getpid(), &count)
                      : find_recording(supervisor, true, &count);
    const pid_t pid = count ? pids[0] : 0;
    free(pids);
    return pid;
}

static uint64_t now_ms(void)
{
    return clock_ns(CLOCK_MONOTONIC) / NS_PER_MS;
}

/* Waits for a game that its launcher has left. A daemon without Vulkan delays us by GRACE_MS. */
static void wait_for_orphans(struct supervisor *supervisor)
{
    const uint64_t began = now_ms();
    bool told = false;
    for (uint64_t deadline = began + GRACE_MS; reap(supervisor) && now_ms() < deadline;) {
        serve(supervisor);
        const pid_t pid =
            supervisor->result.status || supervisor->interruption ? 0 : awaited(supervisor);
        if (!pid)
            continue;
        deadline = now_ms() + GRACE_MS;
        if (!told && now_ms() >= began + GRACE_MS / 4) {
            say("%s has ended; waiting for process %d, which it left running (see --wait)",
                child_command_name(supervisor->options).text, pid);
            told = true;
        }
    }
}

static void on_first_interruption(int number)
{
    static const char message[] = "vkrmv: finishing the capture; interrupt again to give up\n";
    signal(number, SIG_DFL);
    if (write(STDERR_FILENO, message, sizeof message - 1) < 0)
        return;
}

static void survive_one_interruption(void)
{
    for (size_t i = 0; i < LENGTH(ending_signals); i++) {
        const int number = ending_signals[i];
        sigset_t set;
        if (is_ignored(number) || number == SIGHUP) /* A hang-up can come more than once. */
            continue;
        signal(number, SIG_IGN); /* Drops one that was meant for the command. */
        sigaction(number,
                  &(struct sigaction){.sa_handler = on_first_interruption, .sa_flags = SA_RESTART},
                  NULL);
        sigemptyset(&set);
        sigaddset(&set, number);
        sigprocmask(SIG_UNBLOCK, &set, NULL);
    }
}

struct phrase child_command_name(const struct child_options *options)
{
    const char *command = options->command[0];
    const int length = (int)(access(command, F_OK) ? strcspn(command, " =") : strlen(command));
    return phrase("%.*s%s", length, command, command[length] ? "..." : "");
}

struct child_result child_run(const struct child_options *options, struct run_log *log)
{
    struct supervisor supervisor = {.options = options, .log = log};
    choose_signals(&supervisor.taken);
    const int error = start(&supervisor);
    while (reap(&supervisor) && supervisor.child)
        serve(&supervisor);
    if (error)
        return (struct child_result){.status = error == ENOENT ? 127 : 126, .start_error = error};

    /* The command may outlast a signal and succeed. A wait that is cut short has not. */
    const int earlier = supervisor.interruption;
    if (options->wait != CHILD_WAIT_NONE)
        wait_for_orphans(&supervisor);
    if (!supervisor.result.status && !earlier && supervisor.interruption)
        supervisor.result.status = 128 + supervisor.interruption;
    supervisor.result.left_some = reap(&supervisor);
    survive_one_interruption();
    return supervisor.result;
}
