#include "analysis/symbols/symbolizer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/symbols/names.h"
#include "base/text/slice.h"

#define PATIENCE_S 300 /* For one answer. The first may have to read gigabytes. */

/* With these options, all answer alike: the address, then a function and a "file:line" for each
 * frame, with "??" for what is unknown. */
static const struct {
    const char *name, *option;
} tools[] = {
    {"llvm-symbolizer", "--output-style=GNU"},
    {"x86_64-w64-mingw32-addr2line", NULL},
    {"addr2line", NULL},
};

struct symbolizer {
    pid_t pid;
    FILE *socket; /* Its input and output. Unlike a pipe, it can be written without SIGPIPE. */
    char *line;
    size_t line_size;
};

/* Without an environment, the tool knows of no debuginfod server. In a group of its own, it is
 * spared the Ctrl-C that is meant for the recorded program. */
static bool start_tool(pid_t *pid, const char *path, int socket)
{
    char *file = new_text("--exe=%s", path), *no_variables[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    bool started = false;

    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    for (size_t i = 0; i < LENGTH(tools) && !started; i++) {
        const char *words[] = {tools[i].name, "--addresses", "--functions",   "--inlines",
                               "--demangle",  file,          tools[i].option, NULL};

        started = !posix_spawnp(pid, *words, &actions, &attributes, (char **)words, no_variables);
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(file);
    return started;
}

struct symbolizer *symbolizer_open(const char *path)
{
    const struct timeval patience = {PATIENCE_S};
    int ends[2];
    pid_t pid;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return NULL;
    const bool started = start_tool(&pid, path, ends[1]);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return NULL;
    }
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

    struct symbolizer *symbolizer = new_array(1, sizeof *symbolizer);
    *symbolizer = (struct symbolizer){pid, must(fdopen(ends[0], "r"))};
    return symbolizer;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    fclose(symbolizer->socket);
    if (waitpid(symbolizer->pid, NULL, WNOHANG) == 0) { /* Else the pid may be another's by now. */
        kill(symbolizer->pid, SIGKILL);
        waitpid(symbolizer->pid, NULL, 0);
    }
    free(symbolizer->line);
    free(symbolizer);
}

/* Valid until the next call. After one failure, which would put answers out of step, always
 * NULL. */
static char *read_line(struct symbolizer *symbolizer)
{
    if (ferror(symbolizer->socket) ||
        getline(&symbolizer->line, &symbolizer->line_size, symbolizer->socket) < 0)
        return NULL;
    symbolizer->line[strcspn(symbolizer->line, "\n")] = '\0';
    return symbolizer->line;
}

/* Takes "C:\game\level.c:12 (discriminator 3)" apart. */
static void parse_position(char *position, struct texts *texts, struct source_place *place)
{
    char *colon = strrchr(position, ':');

    if (!colon || !(place->line = strtoul(colon + 1, NULL, 10)))
        return;
    *colon = '\0';
    for (char *at = position; (at = strchr(at, '\\'));)
        *at = '/';
    place->file = texts_keep(texts, position);
}

void symbolizer_look_up(struct symbolizer *symbolizer, uint64_t address, struct texts *texts,
                        struct inline_chain *chain)
{
    /* Nothing marks the end of an answer, so a second question does: one with a known answer. */
    char question[32], *line;
    const int length = snprintf(question, sizeof question, "0x%" PRIx64 "\n0x0\n", address);

    if (ferror(symbolizer->socket) ||
        send(fileno(symbolizer->socket), question, length, MSG_NOSIGNAL) != length)
        return;
    read_line(symbolizer);
    for (size_t count = 0; (line = read_line(symbolizer)) && !starts_with(line, "0x");) {
        struct source_place place = {0};

        if (*line && strcmp(line, "??") != 0)
            place.function = texts_take(texts, function_name_of_signature(line));
        if ((line = read_line(symbolizer)))
            parse_position(line, texts, &place);
        count -= count == MAX_INLINE_DEPTH; /* The outermost is kept. */
        chain->at[count++] = place;
        chain->count = count;
    }
    read_line(symbolizer);
    read_line(symbolizer);
}
