/* Subcommands and their options, as tables that drive both parsing and --help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/program/status.h"

/* An option that names an output says so, and outputs.h then guards it. */
enum option_writes {
    WRITES_NOTHING,
    WRITES_RESULT,
    WRITES_JUNIT,
};

/* The members are in the order that tables of options give them. */
struct command_option { // NOLINT(clang-analyzer-optin.performance.Padding)
    const char *name;   /* Without the dashes. NULL ends a table. */
    char letter;        /* Or 0. */
    const char *value;  /* How --help names the value, such as "FILE" or "a|b"; NULL for a flag. */
    const char *help;
    const char *implied; /* If set, the value may be left out, and then is this. */
    enum option_writes writes;
    bool takes_captures; /* The captures and folders that follow its value are further values. */
};

struct given_option {
    const struct command_option *option;
    const char *value; /* "" for a flag. */
    bool is_further;   /* It is not the first value of a list. */
};

struct arguments {
    const struct command *command;
    struct given_option *options; /* In the order given. */
    size_t option_count;
    char **operands; /* Ends with NULL. */
    size_t operand_count;
    char **own_operands; /* Private. */
};

#define COMMAND_OPTION_TABLES 5

struct command {
    const char *name;
    const char *operands; /* For the usage line. */
    const char *summary;  /* One short line. */
    const char *details;  /* Paragraphs for --help, already wrapped; or NULL. */
    size_t min_operands, max_operands;
    bool takes_command; /* Options end at the first operand. */
    const struct command_option *options[COMMAND_OPTION_TABLES];
    void (*prepare)(void); /* Fills in a table that is derived from another; or NULL. */
    int (*run)(const struct arguments *arguments); /* Returns the exit status. */
};

/* Parses a subcommand's arguments, argv[0] being its name, and runs it or prints its help. */
int command_execute(const struct command *command, int argc, char **argv);

/* The value given last for an option, or NULL. */
const char *argument(const struct arguments *arguments, const char *name);

/* How often the option was given. */
size_t argument_count(const struct arguments *arguments, const char *name);

/* The index of an option's value among the choices in its "a|b|c"; 0 if it was not given. For any
 * other value, prints the choices and returns -1. */
int argument_choice(const struct arguments *arguments, const char *name);

/* Prints the message and where to find help. Returns STATUS_NO_VERDICT. */
int usage_error(const struct command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
