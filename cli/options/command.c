#include "cli/options/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/path.h"
#include "base/program/protected.h"
#include "base/text/slice.h"
#include "cli/options/outputs.h"

#define HELP_COLUMN 30
#define HELP_WIDTH 80
#define FIRST_LONG_CODE 256

static const struct command_option help_option = {"help", 'h', NULL, "Show this help"};

/* A command's tables as one list, and in the forms that getopt_long() wants. */
struct option_list {
    const struct command_option **at;
    size_t count;
    struct option *longs;
    char *letters;
};

static struct option_list list_options(const struct command *command)
{
    struct option_list list = {0};
    for (size_t table = 0; table < COMMAND_OPTION_TABLES; table++) {
        for (const struct command_option *o = command->options[table]; o && o->name; o++)
            *APPEND(list.at, list.count) = o;
    }
    *APPEND(list.at, list.count) = &help_option;

    list.longs = new_array(list.count + 1, sizeof *list.longs);
    list.letters = new_array(2 * list.count + 3, 1);
    char *letter = stpcpy(list.letters, command->takes_command ? "+:" : ":");
    for (size_t i = 0; i < list.count; i++) {
        const struct command_option *option = list.at[i];
        const int takes = option->implied ? optional_argument : option->value != NULL;
        list.longs[i] = (struct option){option->name, takes, NULL, FIRST_LONG_CODE + (int)i};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && takes == required_argument)
            *letter++ = ':';
    }
    return list;
}

static void print_option(const struct command_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s", option->name);
    if (option->value)
        column += printf(option->implied ? "[=%s]" : " %s", option->value);

    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        if (word == option->help ? column > HELP_COLUMN - 2 : column + 1 + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_help(const struct command *command, const struct option_list *list)
{
    const char *operands = command->operands ? command->operands : "";
    printf("Usage: vkrmv %s [OPTION]...%s%s\n%s\n\n", command->name, *operands ? " " : "", operands,
           command->summary);
    if (command->details && *command->details)
        printf("%s%s\n", command->details,
               command->details[strlen(command->details) - 1] == '\n' ? "" : "\n");
    puts("Options:");
    for (size_t i = 0; i < list->count; i++)
        print_option(list->at[i]);
}

int usage_error(const struct command *command, const char *format, ...)
{
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return say_error("%s (see 'vkrmv %s --help')", message, command->name);
}

static const struct command_option *option_for(const struct option_list *list, int code)
{
    for (size_t i = 0; code && i < list->count; i++) {
        if (code == list->longs[i].val || code == list->at[i]->letter)
            return list->at[i];
    }
    return NULL;
}

/* Abbreviations are refused: one that works today would break when an option is added. */
static bool is_spelt_out(const char *word, const char *name)
{
    return strcspn(word + 2, "=") == strlen(name);
}

/* If it is not, this says why. A value after '=' is not shown, since it may be a secret. */
static bool is_sound(const struct command *command, const struct command_option *option, int code,
                     const char *word)
{
    const int length = (int)strcspn(word, "=");
    if (code == ':')
        usage_error(command, "%s needs a value", word);
    else if (!option && optopt && optopt < FIRST_LONG_CODE)
        usage_error(command, "unknown option -%c", optopt);
    else if (!option && optopt)
        usage_error(command, "%.*s takes no value", length, word);
    else if (!option || (code >= FIRST_LONG_CODE && !is_spelt_out(word, option->name)))
        usage_error(command, "unknown option %.*s", length, word);
    else
        return true;
    return false;
}

/* Whether a word that stands where a value should is "--" or one of the command's options. */
static bool is_option_word(const struct option_list *list, const char *word)
{
    for (size_t i = 0; word[0] == '-' && word[1] && i < list->count; i++) {
        const struct command_option *option = list->at[i];
        if (word[1] == '-' ? starts_with(word + 2, option->name) && is_spelt_out(word, option->name)
                           : word[1] == option->letter && !word[2])
            return true;
    }
    return !strcmp(word, "--");
}

static bool names_captures(const char *word)
{
    if (word[0] == '-' || access(word, F_OK))
        return false;
    const enum protected_kind kind = protected_kind_of(word);
    return path_is_folder(word) || path_has_ending(word, ".rmv .journal") ||
           kind == PROTECTED_CAPTURE || kind == PROTECTED_LEGACY_CAPTURE;
}

/* Without any other operand, the further values of a list were meant as the operands. */
static void give_back_values(struct arguments *arguments)
{
    size_t count = 0;
    arguments->operands = arguments->own_operands =
        new_array(arguments->option_count + 1, sizeof *arguments->operands);
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (arguments->options[i].is_further)
            arguments->operands[arguments->operand_count++] = (char *)arguments->options[i].value;
        else
            arguments->options[count++] = arguments->options[i];
    }
    arguments->option_count = count;
}

/* Returns -1 to go on, or an exit status. It reads on after a mistake, to find the outputs. */
static int parse(struct arguments *arguments, const struct option_list *list, int argc, char **argv)
{
    const struct command *command = arguments->command;
    bool sound = true;
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, list->letters, list->longs, NULL)) != -1;) {
        const struct command_option *option = option_for(list, code);
        const char *word = argv[optind - 1 - (option && optarg == argv[optind - 1])];
        if (option && optarg == argv[optind - 1] && is_option_word(list, optarg)) {
            code = ':'; /* The value was forgotten, so that word is read again as an option. */
            optind--;
        }
        if (!is_sound(command, option, code, word)) {
            sound = false;
        } else if (option != &help_option) {
            const char *value = optarg ? optarg : option->implied ? option->implied : "";
            *APPEND(arguments->options, arguments->option_count) =
                (struct given_option){option, value};
            while (option->takes_captures && optind < argc && names_captures(argv[optind]))
                *APPEND(arguments->options, arguments->option_count) =
                    (struct given_option){option, argv[optind++], true};
        } else if (sound) {
            print_help(command, list);
            return STATUS_OK;
        }
    }
    arguments->operands = argv + optind;
    arguments->operand_count = argc - optind;
    if (!arguments->operand_count && !command->takes_command)
        give_back_values(arguments);
    if (!sound)
        return STATUS_NO_VERDICT;
    if (arguments->operand_count < command->min_operands)
        return usage_error(command, "%s needs %s", command->name, command->operands);
    if (!command->takes_command && arguments->operand_count > command->max_operands)
        return usage_error(command, "unexpected argument '%s'",
                           arguments->operands[command->max_operands]);
    return -1;
}

int command_execute(const struct command *command, int argc, char **argv)
{
    if (command->prepare)
        command->prepare();
    struct option_list list = list_options(command);
    struct arguments arguments = {.command = command};
    int status = parse(&arguments, &list, argc, argv);
    if (status != STATUS_OK && !outputs_prepare(&arguments))
        status = STATUS_NO_VERDICT;
    if (status < 0)
        status = command->run(&arguments);
    if (status != STATUS_OK)
        outputs_note_failure(&arguments);
    free(arguments.own_operands);
    free(arguments.options);
    free(list.at);
    free(list.longs);
    free(list.letters);
    return status;
}

static const struct given_option *last_given(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->option_count; i--;) {
        if (!strcmp(arguments->options[i].option->name, name))
            return &arguments->options[i];
    }
    return NULL;
}

const char *argument(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = last_given(arguments, name);
    return given ? given->value : NULL;
}

size_t argument_count(const struct arguments *arguments, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < arguments->option_count; i++)
        count += !strcmp(arguments->options[i].option->name, name);
    return count;
}

int argument_choice(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = last_given(arguments, name);
    if (!given)
        return 0;
    struct slice choices = slice_of(given->option->value);
    for (int index = 0; slice_length(choices); index++) {
        if (slice_is(slice_split(&choices, "|"), given->value))
            return index;
    }
    usage_error(arguments->command, "--%s is one of %s, not '%s'", name, given->option->value,
                given->value);
    return -1;
}
