#include "base/program/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/path.h"
#include "base/program/protected.h"
#include "base/system/file.h"

bool output_means_stdout(const char *path)
{
    return !path || !strcmp(path, "-");
}

static bool fail(struct output *output, int code)
{
    say_error("cannot write %s: %s", output->path ? output->path : "to standard output",
              strerror(code));
    output_abandon(output);
    return false;
}

static bool is_standard_output(const struct stat *status)
{
    struct stat out;
    return !fstat(STDOUT_FILENO, &out) && out.st_dev == status->st_dev &&
           out.st_ino == status->st_ino;
}

bool output_replaces_content(const char *path)
{
    if (output_means_stdout(path) || path_is_special(path))
        return false;
    struct stat status;
    char *resolved = path_resolve(path);
    const bool replaces =
        !stat(resolved, &status) && status.st_size && !is_standard_output(&status);
    free(resolved);
    return replaces;
}

bool output_open(struct output *output, const char *path)
{
    struct stat status;
    const bool exists = path && !stat(path, &status);
    *output = (struct output){0};
    if (output_means_stdout(path) || (exists && is_standard_output(&status))) {
        output->stream = stdout;
        return true;
    }

    output->path = new_text("%s", path);
    if (path_is_special(path)) {
        output->stream = fopen(path, "ae");
        return output->stream || fail(output, errno);
    }

    int result = file_make_folders(path);
    if (!result)
        result = file_create_temporary_with_mode(&output->temporary, path, getpid(), 0666);
    if (result)
        return fail(output, -result);
    output->stream = fdopen(fcntl(file_descriptor(output->temporary), F_DUPFD_CLOEXEC, 0), "w+");
    return output->stream || fail(output, errno);
}

bool output_finish(struct output *output)
{
    FILE *stream = output->stream;
    int code = fflush(stream) || ferror(stream) ? (errno ? errno : EIO) : 0;
    output->stream = NULL;
    if (stream == stdout)
        clearerr(stdout); /* It is reported here, once. */
    else if (fclose(stream) && !code)
        code = errno;

    /* Options are checked at the start, but the command of `run` may have made this file since. */
    const enum protected_kind kind =
        output->temporary ? protected_kind_of(output->path) : PROTECTED_NONE;
    if (kind) {
        say_error("cannot write %s: it is %s", output->path, protected_kind_name(kind));
        output_abandon(output);
        return false;
    }
    if (!code && output->temporary)
        code = -file_publish(output->temporary, output->path);
    if (code)
        return fail(output, code);
    output_abandon(output); /* Only its memory is left. */
    return true;
}

void output_abandon(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    file_close(&output->temporary);
    free(output->path);
    *output = (struct output){0};
}
