/* Commands that talk to the test, or end the process. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "tests/programs/play/play.h"

static void sleep_ms(uint64_t duration)
{
    struct timespec left = {duration / 1000, duration % 1000 * 1000000};

    while (nanosleep(&left, &left) != 0)
        continue;
}

static void run_print(struct call *call)
{
    puts(call_text(call, 1));
}

static void run_wait(struct call *call)
{
    for (int c = 0; c != '\n' && c != EOF;)
        c = getchar();
}

static void run_wait_file(struct call *call)
{
    const char *path = call_text(call, 1);

    while (access(path, F_OK) != 0)
        sleep_ms(5);
}

static void run_sleep(struct call *call)
{
    sleep_ms(call_number(call, 1));
}

static void run_touch(struct call *call)
{
    FILE *file = fopen(call_text(call, 1), "a");

    CHECK(file && fclose(file) == 0);
}

static void run_chdir(struct call *call)
{
    CHECK(chdir(call_text(call, 1)) == 0);
}

static void run_close(struct call *call)
{
    CHECK(close(call_number(call, 1)) == 0);
}

static void run_exit(struct call *call)
{
    exit(call_number_or(call, 1, 0));
}

static void run_exit_at_once(struct call *call)
{
    _exit(call_number_or(call, 1, 0));
}

static void run_raise(struct call *call)
{
    CHECK(raise(call_number(call, 1)) == 0);
}

static void run_exec(struct call *call)
{
    CHECK(call->count < MAX_WORDS);
    execvp(call_word(call, 1), call->words + 1);
    die("cannot run %s", call->words[1]);
}

static void run_name_thread(struct call *call)
{
    CHECK(prctl(PR_SET_NAME, call_text(call, 1)) == 0);
}

static void *library;

static void run_dlopen(struct call *call)
{
    CHECK((library = dlopen(call_text(call, 1), RTLD_NOW | RTLD_LOCAL)) != NULL);
}

static void run_dlclose(struct call *call)
{
    CHECK(dlclose(library) == 0);
}

const struct command process_commands[] = {
    {"print", "TEXT: a line on stdout, at once", run_print},
    {"wait", "waits for a line on stdin, or its end", run_wait},
    {"wait-file", "PATH: waits until it exists", run_wait_file},
    {"sleep", "MILLISECONDS", run_sleep},
    {"touch", "PATH", run_touch},
    {"chdir", "PATH", run_chdir},
    {"close", "DESCRIPTOR", run_close},
    {"exit", "[STATUS]: calls exit(), destroying nothing", run_exit},
    {"_exit", "[STATUS]: calls _exit()", run_exit_at_once},
    {"raise", "SIGNAL-NUMBER", run_raise},
    {"exec", "PROGRAM [ARGUMENT...]", run_exec},
    {"name-thread", "TEXT: names this thread", run_name_thread},
    {"dlopen", "PATH: loads a library, as a plugin is", run_dlopen},
    {"dlclose", "unloads that library", run_dlclose},
    {0},
};
