#include "settings/output.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text/phrase.h"
#include "base/text/slice.h"
#include "base/text/utf8.h"
#include "settings/program.h"

/* Leaves room within NAME_MAX for the rest of the name and for suffixes such as ".journal". */
#define LONGEST_INSERTED_NAME 96

/* After an overflow `used` stays at least `size`, so one check at the end is enough. */
struct path_builder {
    char *path;
    size_t size, used;
};

PRINTF_LIKE(2) static void append(struct path_builder *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (out->used < out->size)
        out->used += vsnprintf(out->path + out->used, out->size - out->used, format, arguments);
    va_end(arguments);
}

static void append_slash(struct path_builder *out)
{
    if (!out->used || out->used >= out->size || out->path[out->used - 1] != '/')
        append(out, "/");
}

/* Whether a character needs no quoting in a shell and means nothing to `vkrmv` (as `@` does). */
static bool is_harmless(uint32_t code, bool is_first)
{
    if (code >= 0x80)
        return character_is_printable(code);
    char c = ascii_lower((char)code);
    return (c >= 'a' && c <= 'z') || ascii_is_digit(c) || c == '+' ||
           (!is_first && (c == '.' || c == '-'));
}

static void append_name(struct path_builder *out, const char *name)
{
    struct slice rest = slice_of(*name ? name : "unknown");

    for (const char *start = rest.at;
         rest.at < rest.end && rest.at - start < LONGEST_INSERTED_NAME;) {
        uint32_t code = 0;
        size_t length = utf8_decode(rest.at, slice_length(rest), &code);
        bool keep = length && is_harmless(code, rest.at == start);

        append(out, "%.*s", keep ? (int)length : 1, keep ? rest.at : "_");
        rest.at += length ? length : 1;
    }
}

/* Returns false if `letter` is no placeholder. */
static bool append_placeholder(struct path_builder *out, char letter,
                               const struct output_context *context)
{
    char text[HOST_NAME_MAX + 1] = "";
    struct tm local;
    int rank;

    switch (letter) {
    case '%':
        append(out, "%%");
        return true;
    case 'e':
    case 'l':
        if (letter == 'l' && context->label && *context->label)
            append_name(out, context->label);
        else
            append_name(out, context->program ? context->program : program_name().text);
        return true;
    case 'p':
        snprintf(text, sizeof(text), "%ld", (long)context->pid);
        break;
    case 't':
        if (localtime_r(&context->time, &local))
            strftime(text, sizeof(text), "%Y%m%d-%H%M%S", &local);
        break;
    case 'h':
        gethostname(text, sizeof(text) - 1);
        break;
    case 'r':
        rank = job_ranks_from_environment().rank;
        snprintf(text, sizeof(text), "%d", rank < 0 ? 0 : rank);
        break;
    default:
        return false;
    }
    append_name(out, text);
    return true;
}

static void append_pattern(struct path_builder *out, const char *pattern,
                           const struct output_context *context)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == '%' && append_placeholder(out, at[1], context))
            at++;
        else
            append(out, "%c", *at);
    }
}

/* The rest of `pattern` if it starts at the home folder. No shell reads a settings file, so its
 * forms of home are understood here. */
static const char *after_home(const char *pattern)
{
    static const char *const forms[] = {"~", "$HOME", "${HOME}"};

    for (size_t i = 0; i < LENGTH(forms); i++) {
        size_t length = strlen(forms[i]);

        if (strncmp(pattern, forms[i], length) == 0 && (!pattern[length] || pattern[length] == '/'))
            return pattern + length + (pattern[length] == '/');
    }
    return NULL;
}

static int expand(struct path_builder *out, const char *pattern,
                  const struct output_context *context)
{
    const char *in_home = after_home(pattern);

    if (in_home || *pattern != '/') {
        const char *folder = in_home ? secure_getenv("HOME") : context->folder;
        char *working = !in_home && !folder ? getcwd(NULL, 0) : NULL;

        if (working)
            folder = working;
        bool known = folder && *folder == '/';
        if (known)
            append(out, "%s", folder);
        free(working);
        if (!known)
            return -ENOENT;
        append_slash(out);
        pattern = in_home ? in_home : pattern;
        while (*pattern == '/' || (pattern[0] == '.' && (pattern[1] == '/' || !pattern[1])))
            pattern++;
    }
    append_pattern(out, pattern, context);
    return out->used < out->size ? 0 : -ENAMETOOLONG;
}

int output_expand(char *path, size_t size, const char *pattern,
                  const struct output_context *context)
{
    return expand(&(struct path_builder){path, size}, pattern, context);
}

static bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int output_path(char *path, size_t size, const char *pattern, const struct output_context *context)
{
    struct path_builder out = {path, size};
    int error = expand(&out, pattern, context);

    if (error)
        return error;
    if (path[out.used - 1] == '/' || is_folder(path)) {
        append_slash(&out);
        append_pattern(&out, OUTPUT_DEFAULT_NAME, context);
    }
    return out.used < size ? 0 : -ENAMETOOLONG;
}

/* The first placeholder that has one of these letters, or NULL. */
static const char *find_placeholder(const char *pattern, const char *letters)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2) {
        if (strchr(letters, at[1]))
            return at;
    }
    return NULL;
}

bool output_has_placeholder(const char *pattern, char letter)
{
    return find_placeholder(pattern, (char[]){letter, '\0'}) != NULL;
}

int output_folder(char folder[static PATH_MAX], const char *pattern)
{
    char fixed[PATH_MAX];
    const char *end = find_placeholder(pattern, "elpthr");
    while (end && end > pattern && end[-1] != '/')
        end--;
    snprintf(fixed, sizeof fixed, "%.*s", end ? (int)(end - pattern) : PATH_MAX - 1, pattern);

    const int error = output_path(folder, PATH_MAX, fixed, &(struct output_context){0});
    if (!error)
        strrchr(folder, '/')[1] = '\0';
    return error;
}

bool output_falls_back(const struct settings *settings, const char *folder)
{
    const char *home = secure_getenv("HOME");

    return settings->origin[SETTING_OUTPUT].source == SETTING_FROM_DEFAULT && home &&
           *home == '/' && access(folder ? folder : ".", W_OK | X_OK) != 0;
}

size_t output_stem_length(const char *output)
{
    const char *dot = strrchr(output, '.');

    return dot && strcasecmp(dot, ".rmv") == 0 ? (size_t)(dot - output) : strlen(output);
}

bool output_is_numbered(const char *path)
{
    const char *end = path + output_stem_length(path), *at = end;
    while (at > path && ascii_is_digit(at[-1]))
        at--;
    return at < end && at > path && at[-1] == '.';
}

bool output_is_name_with_pid(const char *name, const char *wanted, unsigned pid)
{
    const size_t stem = output_stem_length(wanted);
    if (strncmp(name, wanted, stem) != 0)
        return false;
    struct slice rest = slice_of(name + stem);
    uint64_t number;
    return slice_take(&rest, "-") && slice_take_number(&rest, &number) && number == pid &&
           (!slice_take(&rest, "-") || slice_take_number(&rest, &number)) &&
           !strcmp(rest.at, wanted + stem);
}

bool output_variant_path(char path[static PATH_MAX], const char *output,
                         const struct output_variant *variant)
{
    struct path_builder out = {path, PATH_MAX};
    const char *extension = output + output_stem_length(output);

    append(&out, "%.*s", (int)(extension - output), output);
    if (variant->tag)
        append(&out, "-%08x", variant->tag);
    if (variant->attempt)
        append(&out, "-%u", variant->pid);
    if (variant->attempt > 1)
        append(&out, "-%u", variant->attempt);
    if (variant->gpu)
        append(&out, "-gpu%u", variant->gpu);
    if (variant->trigger)
        append(&out, ".%u", variant->trigger);
    append(&out, "%s%s", extension, variant->suffix ? variant->suffix : "");
    return out.used < out.size;
}

/* The first of these variables that holds a rank, or -1. */
static int first_rank(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *value = secure_getenv(*variables);
        struct slice text = slice_trim(slice_of(value ? value : ""));
        uint64_t rank;

        if (slice_take_number(&text, &rank) && text.at == text.end && rank <= INT_MAX)
            return (int)rank;
    }
    return -1;
}

struct job_ranks job_ranks_from_environment(void)
{
    /* Slurm comes last: under mpirun inside a job, its variables describe the launcher. */
    static const char *const rank[] = {"MPI_RANK",
                                       "OMPI_COMM_WORLD_RANK",
                                       "MV2_COMM_WORLD_RANK",
                                       "PMI_RANK",
                                       "PMIX_RANK",
                                       "SLURM_PROCID",
                                       NULL};
    static const char *const local_rank[] = {"MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK",
                                             "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID", NULL};
    static const char *const node_rank[] = {"MPI_NODE_RANK", "OMPI_COMM_WORLD_NODE_RANK",
                                            "MV2_COMM_WORLD_NODE_RANK", NULL};

    return (struct job_ranks){first_rank(rank), first_rank(local_rank), first_rank(node_rank)};
}
