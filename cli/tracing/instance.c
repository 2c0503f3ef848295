#include "cli/tracing/instance.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/text/slice.h"
#include "cli/tracing/libraries.h"

#define USUAL_TRACEFS "/sys/kernel/tracing"
#define SHARED_NAME "amd_rmv"
#define OWN_PREFIX "vkrmv-" /* Then the pid. */

/* Set in this order, and set back in the opposite one. */
static const struct {
    const char *file, *value;
} controls[] = {
    {"trace_clock", "mono"},
    {"options/overwrite", "1"}, /* Only then does a page say that events were dropped before it. */
    {"tracing_on", "1"},
    {PAGE_EVENT_FOLDER "/enable", "1"},
};

struct instance {
    const char *tracefs;
    char *folder;
    struct tracefs_instance *handle;
    bool own;
    int lock;                      /* On the shared one's folder, or -1. */
    char *found[LENGTH(controls)]; /* The earlier values of those that were changed. */
};

/* ---- Refusals ------------------------------------------------------------------------------- */

/* For a shell. The caller frees it. */
static char *quoted(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    if (!path[strspn(path, plain)])
        return new_text("%s", path);
    char *text = new_array(4 * strlen(path) + 3, 1), *end = stpcpy(text, "'");
    for (; *path; path++)
        end = stpcpy(end, *path == '\'' ? "'\\''" : (char[]){*path, 0});
    *end = '\'';
    return text;
}

static void say_how_to_grant(const struct instance *instance, bool mounted)
{
    char *tracefs = quoted(instance->tracefs);
    say("to allow it until the next boot, run:");
    if (!mounted)
        say("  sudo mount -t tracefs nodev %s", tracefs);
    say("  sudo chmod a+x %s %s/instances", tracefs, tracefs);
    say("  sudo mkdir -p %s/instances/" SHARED_NAME, tracefs);
    say("  sudo chown -R %u %s/instances/" SHARED_NAME, (unsigned)geteuid(), tracefs);
    free(tracefs);
}

static void refuse_file(const struct instance *instance, const char *verb, const char *file)
{
    const int code = errno;
    say_error("--page-tables cannot %s %s/%s: %s", verb, instance->folder, file, strerror(code));
    if (code == EACCES || code == EPERM)
        say_how_to_grant(instance, true);
}

/* ---- Choosing one --------------------------------------------------------------------------- */

static void name_instance(struct instance *instance, const char *name)
{
    free(instance->folder);
    instance->folder = new_text("%s/instances/%s", instance->tracefs, name);
}

/* Those of runs that were killed. The kernel refuses to remove one that is being read. */
static void remove_abandoned(const char *instances)
{
    DIR *folder = opendir(instances);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct slice name = slice_of(entry->d_name);
        uint64_t pid;
        if (!slice_take(&name, OWN_PREFIX) || !slice_take_number(&name, &pid) ||
            slice_length(name) || pid > INT32_MAX)
            continue;
        char *path = new_text("%s/%s", instances, entry->d_name);
        if ((pid_t)pid == getpid() || (kill((pid_t)pid, 0) && errno == ESRCH))
            rmdir(path);
        free(path);
    }
    if (folder)
        closedir(folder);
}

/* Returns 0 or an errno value. */
static int make_own(struct instance *instance)
{
    char *instances = new_text("%s/instances", instance->tracefs);
    char *name = new_text(OWN_PREFIX "%d", getpid());
    remove_abandoned(instances);
    name_instance(instance, name);
    const int code = mkdir(instance->folder, 0700) ? errno : 0;
    instance->own = !code;
    free(name);
    free(instances);
    return code;
}

/* Reading an event takes it out of the buffer, so two readers would each miss some, unawares. */
static bool borrow_shared(struct instance *instance, int own_error)
{
    const char *mesa_trace = getenv("MESA_VK_TRACE");
    name_instance(instance, SHARED_NAME);
    if ((instance->lock = open(instance->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0) {
        if (own_error == ENOENT)
            say_error("--page-tables needs tracefs, which is not mounted at %s", instance->tracefs);
        else
            say_error("--page-tables can neither make an ftrace instance (%s) nor open %s (%s)",
                      strerror(own_error), instance->folder, strerror(errno));
        say_how_to_grant(instance, own_error != ENOENT);
        return false;
    }
    if (mesa_trace && strstr(mesa_trace, "rmv")) {
        say_error("--page-tables cannot share %s with RADV's tracer: unset MESA_VK_TRACE",
                  instance->folder);
        return false;
    }
    if (flock(instance->lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        say_error("--page-tables cannot use %s while another vkrmv does", instance->folder);
        return false;
    }
    return true;
}

static bool attach(struct instance *instance)
{
    const char *name = strrchr(instance->folder, '/') + 1;
    if (!(instance->handle = ftrace.tracefs_instance_alloc(instance->tracefs, name))) {
        refuse_file(instance, "open", "");
        return false;
    }
    if (instance_has(instance, PAGE_EVENT_FOLDER))
        return true;
    say_error("--page-tables needs the event " PAGE_EVENT_SYSTEM ":" PAGE_EVENT_NAME
              ", which this kernel does not offer");
    say("it comes with an AMD GPU's driver, in Linux 5.10 or later. To load that, run:");
    say("  sudo modprobe amdgpu");
    return false;
}

struct instance *instance_open(void)
{
    const char *tracefs = getenv("VKRMV_TRACEFS");
    struct instance *instance = new_array(1, sizeof *instance);
    instance->tracefs = tracefs && *tracefs ? tracefs : USUAL_TRACEFS;
    instance->lock = -1;

    const int own_error = make_own(instance);
    if ((own_error && !borrow_shared(instance, own_error)) || !attach(instance))
        instance_close(&instance);
    return instance;
}

/* ---- Its files ------------------------------------------------------------------------------ */

/* One that is out of reach counts, so that opening it says why. */
bool instance_has(struct instance *instance, const char *file)
{
    char *path = new_text("%s/%s", instance->folder, file);
    const bool has = !access(path, F_OK) || errno != ENOENT;
    free(path);
    return has;
}

int instance_open_file(struct instance *instance, const char *file)
{
    const int fd = ftrace.tracefs_instance_file_open(instance->handle, file,
                                                     O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        refuse_file(instance, "read", file);
    return fd;
}

char *instance_read(struct instance *instance, const char *file)
{
    errno = ENODATA; /* If it is empty. */
    char *text = ftrace.tracefs_instance_file_read(instance->handle, file, NULL);
    if (!text)
        refuse_file(instance, "read", file);
    return text;
}

static bool write_control(struct instance *instance, size_t index, const char *value)
{
    return ftrace.tracefs_instance_file_write(instance->handle, controls[index].file, value) > 0;
}

/* A control holds one word, or lists several with the current one in brackets. */
static bool set_control(struct instance *instance, size_t index)
{
    char *text = instance_read(instance, controls[index].file);
    if (!text)
        return false;
    char *bracket = strchr(text, '['), *value = bracket ? bracket + 1 : text;
    value[strcspn(value, "]*\n")] = '\0';

    const bool differs = strcmp(value, controls[index].value) != 0;
    const bool done = !differs || write_control(instance, index, controls[index].value);
    if (!done)
        refuse_file(instance, "write", controls[index].file);
    else if (differs)
        instance->found[index] = new_text("%s", value);
    free(text);
    return done;
}

bool instance_start(struct instance *instance)
{
    for (size_t i = 0; i < LENGTH(controls); i++) {
        if (!set_control(instance, i))
            return false;
    }
    return true;
}

void instance_close(struct instance **handle)
{
    struct instance *instance = *handle;
    if (!instance)
        return;
    for (size_t i = LENGTH(controls); i--;) {
        if (instance->found[i] && !write_control(instance, i, instance->found[i]))
            say_warning("cannot set %s/%s back to %s: %s", instance->folder, controls[i].file,
                        instance->found[i], strerror(errno));
        free(instance->found[i]);
    }
    if (instance->own && rmdir(instance->folder))
        say_warning("cannot remove %s: %s", instance->folder, strerror(errno));
    if (instance->lock >= 0)
        close(instance->lock);
    ftrace.tracefs_instance_free(instance->handle);
    free(instance->folder);
    free(instance);
    *handle = NULL;
}
