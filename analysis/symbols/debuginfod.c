#include "analysis/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/symbols/debuginfod_log.h"
#include "base/program/maps.h"

/* From elfutils/debuginfod.h, which the build does not need. An id of size 0 is in hexadecimal. */
static struct {
    void *(*begin)(void);
    void (*set_verbose_fd)(void *session, int descriptor);
    int (*find_debuginfo)(void *session, const unsigned char *id, int id_size, char **path);
    void (*end)(void *session);
} client;

char *debuginfod_cached_path(const char *build_id)
{
    const char *given = getenv("DEBUGINFOD_CACHE_PATH"), *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME") ? getenv("HOME") : "";
    if (given)
        return new_text("%s/%s/debuginfo", given, build_id);

    char *path = new_text("%s/.debuginfod_client_cache", home);
    const bool is_older = access(path, F_OK) == 0; /* The client goes on using that. */
    free(path);
    if (is_older)
        return new_text("%s/.debuginfod_client_cache/%s/debuginfo", home, build_id);
    return new_text("%s%s/debuginfod_client/%s/debuginfo", cache ? cache : home,
                    cache ? "" : "/.cache", build_id);
}

const char *debuginfod_load(void)
{
    if (client.end)
        return NULL;
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (library && (client.begin = dlsym(library, "debuginfod_begin")) &&
        (client.set_verbose_fd = dlsym(library, "debuginfod_set_verbose_fd")) &&
        (client.find_debuginfo = dlsym(library, "debuginfod_find_debuginfo")) &&
        (client.end = dlsym(library, "debuginfod_end")))
        return NULL;
    return dlerror();
}

/* Frees the message. */
static void warn_once(const struct symbol_options *options, char *message)
{
    static struct interner said;
    bool *is_said = intern_entry(&said, message, strlen(message), sizeof *is_said);
    if (!*is_said && options->warn)
        options->warn("%s", message);
    *is_said = true;
    free(message);
}

static void warn_of_server(void *options, struct slice server, struct slice cause)
{
    warn_once(options,
              new_text("the debuginfod server %.*s failed: %.*s", (int)slice_length(server),
                       server.at, (int)slice_length(cause), cause.at));
}

/* The client caches an HTTP error as it does a missing file, with an empty file. It would then not
 * ask again for ten minutes. */
static void forget_miss(const char *build_id)
{
    char *path = debuginfod_cached_path(build_id);
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
        unlink(path);
    free(path);
}

/* Returns 0 or an errno value. */
static int ask(const char *build_id, int log)
{
    void *session = must(client.begin());
    client.set_verbose_fd(session, log);
    const int file = client.find_debuginfo(session, (const unsigned char *)build_id, 0, NULL);
    client.end(session);
    if (file < 0)
        return -file;
    close(file);
    return 0;
}

/* For the caller to free. */
static char *read_log(int log)
{
    const off_t size = lseek(log, 0, SEEK_END);
    char *text = new_array(size > 0 ? (size_t)size + 1 : 1, 1);
    if (size > 0 && pread(log, text, (size_t)size, 0) < 0)
        *text = '\0';
    return text;
}

void debuginfod_fetch(const char *build_id, const struct symbol_options *options)
{
    if (debuginfod_load())
        return;
    const int log = memfd_create("debuginfod", MFD_CLOEXEC);
    const int code = log < 0 ? errno : ask(build_id, log);
    char *text = read_log(log);
    if (getenv("DEBUGINFOD_VERBOSE"))
        fputs(text, stderr);
    if (code && debuginfod_log_failures(slice_of(text), warn_of_server, (void *)options))
        forget_miss(build_id);
    else if (code && code != ENOENT)
        warn_once(options, new_text("cannot fetch from debuginfod: %s", strerror(code)));
    free(text);
    if (log >= 0)
        close(log);
}
