#include "cli/options/outputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/gate/budget.h"
#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "base/program/path.h"
#include "base/program/protected.h"
#include "base/system/file.h"
#include "cli/options/earlier.h"
#include "output/junit/junit.h"
#include "trace/occupant.h"
#include "trace/open.h"

static bool is_same_file(const char *resolved, const char *other)
{
    char *other_resolved = path_resolve(other);
    struct stat a, b;
    const bool same =
        !strcmp(resolved, other_resolved) || (!stat(resolved, &a) && !stat(other_resolved, &b) &&
                                              a.st_dev == b.st_dev && a.st_ino == b.st_ino);
    free(other_resolved);
    return same;
}

static bool is_budget(const char *path)
{
    struct budget budget = {0};
    struct error error;
    const bool has_entries = !budget_read(&budget, path, &error) && budget.entry_count;
    budget_free(&budget);
    return has_entries || path_has_ending(path, ".ini");
}

/* The layer never writes the legacy container, so such a file of ours is an earlier export. */
static bool is_legacy_export(const char *path)
{
    struct trace_capture *capture;
    struct error error;
    if (protected_kind_of(path) != PROTECTED_LEGACY_CAPTURE ||
        trace_capture_open(&capture, path, &error))
        return false;
    const bool ours = capture->origin != TRACE_FROM_FOREIGN_RMV;
    trace_capture_close(&capture);
    return ours;
}

/* Each clash_with function says why an output may not go to the resolved `path`, or gives NULL. */

static const char *clash_with_inputs(const struct arguments *arguments, const char *path)
{
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *operand = arguments->operands[i], *moment = strrchr(operand, '@');
        char *file = new_text("%.*s", moment ? (int)(moment - operand) : 0, operand);
        const bool same = is_same_file(path, operand) || (*file && is_same_file(path, file));
        free(file);
        if (same)
            return arguments->command->takes_command ? "is part of the command"
                                                     : "is the capture itself";
    }
    for (size_t i = 0; i < arguments->option_count; i++) {
        const struct given_option *other = &arguments->options[i];
        const char *value_name = other->option->value ? other->option->value : "";
        const bool is_path = !strcmp(value_name, "FILE") || !strcmp(value_name, "PATH");
        if (is_path && !other->option->writes && is_same_file(path, other->value))
            return "is also the value of another option";
    }
    return NULL;
}

static const char *clash_with_content(const struct arguments *arguments,
                                      const struct given_option *given, const char *path)
{
    const char *format = argument(arguments, "to");
    const bool writes_legacy = format && !strcmp(format, "rmv-legacy");
    const bool writes_capture = writes_legacy || (format && !strcmp(format, "rmv"));
    if (writes_legacy && is_legacy_export(path))
        return NULL;

    const enum protected_kind kind = protected_kind_of(path);
    if (kind)
        return kind == PROTECTED_PROGRAM ? "is a program" : "is a capture";
    if (writes_capture && trace_occupant_is_other(path))
        return "exists and is not a capture";
    if (!writes_capture && path_has_ending(given->value, ".rmv .journal"))
        return "has the name of a capture";
    if (!output_replaces_content(path) || earlier_result_is_at(path))
        return NULL;
    if (is_budget(path))
        return "is a budget";
    if (given->option->writes == WRITES_JUNIT && !path_is_special(given->value) &&
        !path_has_ending(given->value, ".xml"))
        return "exists and is not a JUnit file";
    return NULL;
}

static const char *clash_with_outputs(const struct arguments *arguments,
                                      const struct given_option *given, const char *path)
{
    for (const struct given_option *other = arguments->options; other < given; other++) {
        if (other->option->writes && !output_means_stdout(other->value) &&
            is_same_file(path, other->value))
            return "is named for two outputs";
    }
    return NULL;
}

/* A stream or a device is written to and never replaced. A folder is refused by what opens it. */
static bool names_file(const char *value)
{
    struct stat status;
    return *value && !output_means_stdout(value) &&
           (stat(value, &status) || S_ISREG(status.st_mode));
}

/* Why the file that an output names must be left as it is, or NULL. */
static const char *why_kept(const struct arguments *arguments, const struct given_option *given,
                            const char *path)
{
    const char *why = clash_with_inputs(arguments, path);
    return why ? why : clash_with_content(arguments, given, path);
}

static bool prepare_file(const struct arguments *arguments, const struct given_option *given)
{
    char *path = path_resolve(given->value);
    const char *why = why_kept(arguments, given, path);
    const bool withdrawn = why || earlier_result_withdraw(given->value);
    if (!why && !path_is_special(given->value))
        why = clash_with_outputs(arguments, given, path);
    if (why)
        say_error("--%s: %s %s, so it is not written; give the output a name of its own",
                  given->option->name, given->value, why);
    free(path);
    return !why && withdrawn;
}

bool outputs_prepare(const struct arguments *arguments)
{
    bool fine = true;
    for (size_t i = 0; i < arguments->option_count; i++) {
        const struct given_option *given = &arguments->options[i];
        if (!given->option->writes)
            continue;
        if (names_file(given->value))
            fine &= prepare_file(arguments, given);
        if (argument(arguments, given->option->name) != given->value) {
            usage_error(arguments->command, "--%s is given twice", given->option->name);
            fine = false;
        }
    }
    return fine;
}

void outputs_note_failure(const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->option_count; i++) {
        const struct given_option *given = &arguments->options[i];
        if (given->option->writes != WRITES_JUNIT)
            continue;
        char *path = path_resolve(given->value);
        if (!names_file(given->value) ||
            (!why_kept(arguments, given, path) && failure_may_be_written(path)))
            junit_replace_stale(given->value);
        free(path);
    }
}
