#include "cli/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/util/memory.h"
#include "cli/util/message.h"
#include "trace/util/file.h"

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

bool output_open(struct output *output, const char *path)
{
    struct stat status;
    const bool exists = path && !stat(path, &status);
    *output = (struct output){0};
    /* /dev/stdout may lead to a regular file, and must not be replaced like one. */
    if (!path || !strcmp(path, "-") || (exists && is_standard_output(&status))) {
        output->stream = stdout;
        return true;
    }

    output->path = new_text("%s", path);
    if (exists && (!S_ISREG(status.st_mode) || !strncmp(path, "/dev/std", 8) ||
                   !strncmp(path, "/dev/fd/", 8))) {
        output->stream = fopen(path, "ae");
        return output->stream || fail(output, errno);
    }

    char temporary[PATH_MAX];
    if (!trace_file_temporary_path(temporary, path, getpid()))
        return fail(output, ENAMETOOLONG);
    const int result = trace_make_folders(path);
    if (result)
        return fail(output, -result);
    unlink(temporary);
    if (!(output->stream = fopen(temporary, "w+xe")))
        return fail(output, errno);
    output->temporary = new_text("%s", temporary);
    return true;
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
    if (!code && output->temporary && rename(output->temporary, output->path))
        code = errno;
    if (code)
        return fail(output, code);

    free(output->temporary);
    free(output->path);
    *output = (struct output){0};
    return true;
}

void output_abandon(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (struct output){0};
}
