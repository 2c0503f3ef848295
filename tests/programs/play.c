/* Plays a script of Vulkan calls, so that a test needs no C of its own.
 *
 *     play 'allocate block 1MiB; buffer b 4096; bind b block; name b vertex data' \
 *          'repeat 10; allocate leak%i 64KiB; submit; end'
 *
 * Commands come from the arguments, or from stdin as they arrive if there are none. They end at a
 * semicolon, a newline or the end of an argument. `play --help` lists them.
 *
 * An ID is any word. Creating with an ID that is in use forgets the older object, which leaks it.
 * Numbers may be hexadecimal and may end in KiB, MiB or GiB. TEXT is the rest of the command, where
 * \xNN is a byte. %i is the round of the innermost `repeat`, %j that of the one around it, and %t
 * the number of the thread; all count from 0. %p is the process id.
 *
 * The first command that needs an instance and a device creates them. At the end of the script
 * every device and instance is destroyed, but no other object; `exit` destroys nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/programs/play/play.h"

enum {
    MAX_THREADS = 256
};

/* Commands that have been read and not yet run. */
struct script {
    char **lines;
    size_t count;
    int open_blocks;
};

/* Some lines of a script, and the values of %i, %j and %t in them. */
struct body {
    char **begin, **end;
    uint64_t round, outer_round, thread;
};

static void *run_block(void *block);

static void run_repeat(struct call *call, struct body body)
{
    uint64_t rounds = strcmp(call_word(call, 1), "forever") ? call_number(call, 1) : UINT64_MAX;

    body.outer_round = body.round;
    for (body.round = 0; body.round < rounds; body.round++)
        run_block(&body);
}

static void run_threads(struct call *call, struct body body)
{
    pthread_t threads[MAX_THREADS];
    struct body bodies[MAX_THREADS];
    uint64_t count = call_number(call, 1);

    CHECK(count <= MAX_THREADS);
    current_gpu();
    for (uint64_t i = 0; i < count; i++) {
        bodies[i] = body;
        bodies[i].thread = i;
        CHECK(pthread_create(&threads[i], NULL, run_block, &bodies[i]) == 0);
    }
    for (uint64_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void run_fork(struct call *call, struct body body)
{
    pid_t child = fork();

    if (child == 0) {
        run_block(&body);
        exit(0);
    }
    check_child(child);
}

static const struct block_command {
    const char *name, *help;
    void (*run)(struct call *call, struct body body);
} block_commands[] = {
    {"repeat", "COUNT|forever; ...; end", run_repeat},
    {"threads", "COUNT; ...; end: all at once. Put %t into IDs", run_threads},
    {"fork", "; ...; end: in a child, which then calls exit(0) and is waited for", run_fork},
};

static const struct command *const command_groups[] = {device_commands, object_commands,
                                                       pool_commands, process_commands};

static bool starts_with_word(const char *line, const char *word)
{
    size_t length = strlen(word);

    return strncmp(line, word, length) == 0 && (line[length] == ' ' || line[length] == '\0');
}

static const struct block_command *find_block_command(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(block_commands); i++) {
        if (starts_with_word(line, block_commands[i].name))
            return &block_commands[i];
    }
    return NULL;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(command_groups); i++) {
        for (const struct command *command = command_groups[i]; command->name; command++) {
            if (strcmp(command->name, name) == 0)
                return command;
        }
    }
    die("unknown command '%s'", name);
}

/* 1 if the line opens a block, -1 if it closes one. */
static int nesting(const char *line)
{
    return find_block_command(line) ? 1 : -(int)starts_with_word(line, "end");
}

static char **find_end(char **opening)
{
    char **line = opening;

    for (int depth = 1; depth > 0;)
        depth += nesting(*++line);
    return line;
}

/* A copy of `line` with its % fields filled in. */
static char *expand(const char *line, const struct body *block)
{
    enum {
        MAX_DIGITS = 20
    };
    char *expanded = malloc(strlen(line) * (MAX_DIGITS / 2) + 1), *out = expanded;

    CHECK(expanded);
    for (; *line; line++) {
        if (line[0] != '%' || !line[1] || !strchr("ijtp", line[1])) {
            *out++ = *line;
            continue;
        }
        char field = *++line;
        unsigned long long value = field == 'i'   ? block->round
                                   : field == 'j' ? block->outer_round
                                   : field == 't' ? block->thread
                                                  : (uint64_t)getpid();
        out += sprintf(out, "%llu", value);
    }
    *out = '\0';
    return expanded;
}

static void *run_block(void *argument)
{
    const struct body *block = argument;

    for (char **line = block->begin; line < block->end; line++) {
        const struct block_command *opens = find_block_command(*line);
        struct call call;

        call_parse(&call, expand(*line, block));
        if (opens) {
            struct body body = *block;

            body.begin = line + 1;
            body.end = line = find_end(line);
            opens->run(&call, body);
        } else {
            find_command(call.words[0])->run(&call);
        }
        call_finish(&call);
    }
    return NULL;
}

/* Adds the commands in `text`, and runs each as soon as no block is open. */
static void feed(struct script *script, char *text)
{
    for (char *line; (line = strsep(&text, ";\n"));) {
        line += strspn(line, " \t");
        if (!*line)
            continue;
        script->lines = realloc(script->lines, (script->count + 1) * sizeof(char *));
        CHECK(script->lines && (script->lines[script->count++] = strdup(line)));
        script->open_blocks += nesting(line);
        if (script->open_blocks < 0)
            die("'end' closes nothing");
        if (script->open_blocks > 0)
            continue;
        run_block(&(struct body){script->lines, script->lines + script->count});
        while (script->count)
            free(script->lines[--script->count]);
    }
}

static void print_help(void)
{
    for (size_t i = 0; i < COUNT_OF(command_groups); i++) {
        for (const struct command *command = command_groups[i]; command->name; command++)
            printf("%-17s%s\n", command->name, command->help);
    }
    for (size_t i = 0; i < COUNT_OF(block_commands); i++)
        printf("%-17s%s\n", block_commands[i].name, block_commands[i].help);
}

int main(int argc, char **argv)
{
    static struct script script;
    static char *input;
    size_t capacity = 0;

    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        print_help();
        return 0;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < argc; i++) {
        /* Splitting in place would change what /proc shows as the command line. */
        CHECK((input = strdup(argv[i])));
        feed(&script, input);
        free(input);
    }
    while (argc == 1 && getline(&input, &capacity, stdin) > 0)
        feed(&script, input);
    if (script.open_blocks)
        die("an 'end' is missing");
    close_gpus();
    return 0;
}
