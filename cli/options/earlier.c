#include "cli/options/earlier.h"

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "base/system/file.h"
#include "output/json/json.h"
#include "output/junit/junit.h"

#define END_SIZE (128 << 10) /* So much of each end of a file is looked at. */
#define UNFINISHED "the command that writes this file has failed or is still running"

static void write_junit_notice(FILE *stream)
{
    struct junit junit = {0};
    junit_add_remark(&junit, STATUS_NO_VERDICT, "no verdict: " UNFINISHED);
    junit_print(&junit, stream);
    junit_free(&junit);
}

static void write_json_notice(FILE *stream)
{
    json_write_check(stream, STATUS_NO_VERDICT, "", (char *[]){"no verdict: " UNFINISHED}, 1, NULL,
                     0);
}

static void write_html_notice(FILE *stream)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<title>GPU memory</title>\n"
          "<p>No verdict: " UNFINISHED ".</p>\n</html>\n",
          stream);
}

static void write_text_notice(FILE *stream)
{
    fputs("No verdict: " UNFINISHED ".\n", stream);
}

/* The first pattern that matches decides. They must go on matching what released versions wrote. */
static const struct result_format {
    const char *pattern; /* An extended regular expression; ^ is the start of the file. */
    void (*write_notice)(FILE *stream);
} formats[] = {
    {"^<\\?xml[^>]*>\n<testsuites name=\"vkrmv\"", write_junit_notice},
    {"^\\{\n *\"schema\": [0-9]+,\n *\"verdict\":", write_json_notice},
    {"^\\{\n *\"schema\": [0-9]+,\n *\"(captures|comparisons|order)\":", NULL},
    {"^<!DOCTYPE html>\n.*<title>GPU memory</title>", write_html_notice},
    {"^name,label,program,file,", NULL},
    {"(^|\n)[*> ]*((Passed|Failed): ([0-9][0-9, of]* limits?|[a-z]+ bytes changed)|"
     "No faults found in [0-9]|Faults in [0-9,]+ of [0-9]|No verdict[.:]|No verdict on the whole)",
     write_text_notice},
    {"^(## )?[0-9,]+ of [0-9,]+ captures changed\n", write_text_notice},
};

/* The start and the end of a regular file as one string, for the caller to free; or NULL. */
static char *read_ends(const char *path)
{
    struct file *file;
    uint64_t size = 0;
    if (path_is_special(path) || file_open(&file, path, O_RDONLY))
        return NULL;
    file_size(file, &size);
    const size_t head = smaller(size, END_SIZE);
    const size_t tail = smaller(size - head, END_SIZE);
    char *text = new_array(head + tail + 1, 1);
    file_read(file, text, head, 0);
    file_read(file, text + head, tail, size - tail);
    file_close(&file);

    /* Patterns are in ASCII, and the locale's encoding must not matter. */
    for (char *at = text; *at; at++)
        *at = (unsigned char)*at < 0x80 ? *at : '?';
    return text;
}

static const struct result_format *format_of(const char *path)
{
    const struct result_format *found = NULL;
    char *text = read_ends(path);
    for (size_t i = 0; text && !found && i < LENGTH(formats); i++) {
        regex_t pattern;
        if (regcomp(&pattern, formats[i].pattern, REG_EXTENDED | REG_NOSUB))
            must(NULL);
        if (!regexec(&pattern, text, 0, NULL, 0))
            found = &formats[i];
        regfree(&pattern);
    }
    free(text);
    return found;
}

bool earlier_result_is_at(const char *path)
{
    return format_of(path) != NULL;
}

bool failure_may_be_written(const char *path)
{
    return !output_replaces_content(path) || earlier_result_is_at(path);
}

bool earlier_result_withdraw(const char *path)
{
    const struct result_format *format = output_replaces_content(path) ? format_of(path) : NULL;
    if (!format)
        return true;

    /* Removing needs no room on the disk, and emptying needs no right to the folder. */
    if (unlink(path) && errno != ENOENT && truncate(path, 0)) {
        say_error("cannot remove the earlier result in %s: %s", path, strerror(errno));
        return false;
    }
    struct output output;
    if (format->write_notice && output_open(&output, path)) {
        format->write_notice(output.stream);
        output_finish(&output);
    }
    return true;
}
