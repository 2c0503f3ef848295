/* The command `vkrmv`: its help, its version and the choice of a subcommand. */
#include <errno.h>
#include <locale.h>
#include <string.h>

#include "base/containers/array.h"
#include "base/program/message.h"
#include "base/system/huge_pages.h"
#include "cli/commands/commands.h"

static const struct command *const commands[] = {
#define X(name) &name##_command,
    COMMANDS(X)
#undef X
};

static void print_help(FILE *out)
{
    fputs("Usage: vkrmv COMMAND [OPTION]... [ARGUMENT]...\n"
          "Record, explain and gate a Vulkan program's use of GPU memory.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < LENGTH(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nOptions:\n"
          "  -h, --help     Show this help; after a command, that command's\n"
          "  -V, --version  Show the version\n\n"
          "A CAPTURE is an .rmv file, the journal of a running or crashed program, or a\n"
          "folder of them. AMD's and RADV's .rmv files are read too.\n"
          "Exit status: 0 fine, 1 a limit was exceeded, 2 no verdict is possible.\n\n"
          "To begin:  vkrmv run -o game.rmv -- ./game  &&  vkrmv report game.rmv\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 1) {
        print_help(stderr);
        return STATUS_NO_VERDICT;
    }
    const char *word = argv[0];
    if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
        puts("vkrmv " VKRMV_VERSION);
        return STATUS_OK;
    }

    char *help_of_command[] = {argv[1], "--help", NULL};
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        if (argc == 1) {
            print_help(stdout);
            return STATUS_OK;
        }
        argv = help_of_command;
        argc = 2;
    }
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (!strcmp(argv[0], commands[i]->name))
            return command_execute(commands[i], argc, argv);
    }
    return say_error("unknown command '%.*s' (see 'vkrmv --help')", (int)strcspn(argv[0], "="),
                     argv[0]);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* For the letters in patterns. Numbers never follow the locale. */
    huge_pages_allow();
    const int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) || ferror(stdout))
        return say_error("cannot write to standard output: %s", strerror(errno));
    return status;
}
