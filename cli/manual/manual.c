/* vkrmv_manual TEMPLATE OUTPUT: copies TEMPLATE, replacing each line that holds one of the markers
 * below with text made from the tables of commands and settings. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/commands/commands.h"
#include "settings/settings.h"

static const struct command *const commands[] = {
#define X(name) &name##_command,
    COMMANDS(X)
#undef X
};

static FILE *out;

static void for_each_option(const struct command *command,
                            void (*visit)(const struct command_option *option))
{
    for (size_t i = 0; i < COMMAND_OPTION_TABLES; i++) {
        for (const struct command_option *option = command->options[i]; option && option->name;
             option++)
            visit(option);
    }
}

/* Writes `text` escaped for roff, between two pieces of markup. Backquotes make it bold. */
static void put_roff(const char *before, const char *text, const char *after)
{
    static const char *const escapes[UCHAR_MAX + 1] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq",
        ['~'] = "\\(ti", ['^'] = "\\(ha", ['\n'] = "\n\\&"};
    bool is_bold = false;

    fprintf(out, "%s\\&", before);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '`')
            fputs((is_bold = !is_bold) ? "\\fB" : "\\fR", out);
        else if (escapes[*at])
            fputs(escapes[*at], out);
        else
            fputc(*at, out);
    }
    fputs(after, out);
}

/* A paragraph with an indented line is an example or a table, and keeps its layout. */
static void put_paragraphs(const char *text)
{
    while (text && *(text += strspn(text, "\n"))) {
        const char *gap = strstr(text, "\n\n");
        size_t length = gap ? (size_t)(gap - text) : strlen(text);
        char *paragraph = new_text("%.*s", (int)(length - (text[length - 1] == '\n')), text);
        bool is_laid_out = *paragraph == ' ' || strstr(paragraph, "\n ");

        put_roff(is_laid_out ? ".PP\n.nf\n" : ".PP\n", paragraph, is_laid_out ? "\n.fi\n" : "\n");
        free(paragraph);
        text += length;
    }
}

static void man_option(const struct command_option *option)
{
    fputs(".TP\n", out);
    if (option->letter)
        fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
    put_roff("\\fB\\-\\-", option->name, "\\fR");
    if (option->value)
        put_roff(option->implied ? "[=\\fI" : " \\fI", option->value,
                 option->implied ? "\\fR]" : "\\fR");
    put_roff("\n", option->help, "\n");
}

static void man_command(const struct command *command)
{
    fprintf(out, ".SS \"vkrmv %s%s", command->name, command->options[0] ? " [OPTION]..." : "");
    put_roff(*command->operands ? " " : "", command->operands, "\"\n");
    put_roff("", command->summary, strchr(command->summary, '\0')[-1] == '.' ? "\n" : ".\n");
    put_paragraphs(command->details);
    for_each_option(command, man_option);
}

static void man_settings(void)
{
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++) {
        fprintf(out, ".TP\n\\fB%s\\fR=\\fI%s\\fR\n", row->variable,
                row->argument ? row->argument : "true|false");
        put_roff("", row->description, "\n");
        if (*row->default_text)
            put_roff("Default: \\fB", row->default_text, "\\fR\n");
    }
}

static void bash_option(const struct command_option *option)
{
    const char *separator = !option->value ? "" : option->implied ? "?" : "=";

    fprintf(out, "\n        '--%s%s%s'", option->name, separator,
            option->value ? option->value : "");
    if (option->letter)
        fprintf(out, " '-%c%s%s'", option->letter, separator, option->value ? option->value : "");
}

static void bash_commands(void)
{
    for (size_t i = 0; i < LENGTH(commands); i++) {
        fprintf(out, "    %s) operands='%s' options=(", commands[i]->name, commands[i]->operands);
        for_each_option(commands[i], bash_option);
        fputs(") ;;\n", out);
    }
    fputs("    '') operands='", out);
    for (size_t i = 0; i < LENGTH(commands); i++)
        fprintf(out, "%s ", commands[i]->name);
    fputs("' ;;\n", out);
}

static void put_line(const char *line)
{
    if (strstr(line, "@MAN_TITLE@")) {
        fputs(".TH VKRMV 1 \"\" \"vkrmv " VKRMV_VERSION "\" \"User Commands\"\n", out);
    } else if (strstr(line, "@MAN_COMMANDS@")) {
        for (size_t i = 0; i < LENGTH(commands); i++)
            man_command(commands[i]);
    } else if (strstr(line, "@MAN_SETTINGS@")) {
        man_settings();
    } else if (strstr(line, "@BASH_COMMANDS@")) {
        bash_commands();
    } else {
        fputs(line, out);
    }
}

int main(int argc, char **argv)
{
    struct output output;
    char line[1024];
    FILE *template = argc == 3 ? fopen(argv[1], "r") : NULL;

    if (!template)
        return say_error("usage: vkrmv_manual TEMPLATE OUTPUT, with a readable TEMPLATE");
    if (!output_open(&output, argv[2]))
        return STATUS_NO_VERDICT;
    out = output.stream;
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (commands[i]->prepare)
            commands[i]->prepare();
    }
    while (fgets(line, sizeof(line), template))
        put_line(line);
    fclose(template);
    return output_finish(&output) ? STATUS_OK : STATUS_NO_VERDICT;
}
