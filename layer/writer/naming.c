#include "layer/writer/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layer/process/process.h"
#include "layer/process/supervisor.h"
#include "layer/writer/host.h"
#include "settings/output.h"

#define MAX_ATTEMPTS 1000

bool naming_trigger_path(char path[static PATH_MAX], const struct recorder *recorder,
                         unsigned number)
{
    return output_variant_path(path, recorder->output, &(struct output_variant){.trigger = number});
}

static bool candidate(char path[static PATH_MAX], const char *wanted, unsigned attempt,
                      unsigned gpu, const char *suffix)
{
    const struct output_variant variant = {attempt, getpid(), gpu, .suffix = suffix};
    return output_variant_path(path, wanted, &variant);
}

static bool written_in_our_lifetime(const char *path)
{
    struct stat status;
    if (lstat(path, &status))
        return false;
    const uint64_t written = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    return written > host_start_time() && written <= clock_ns(CLOCK_REALTIME) + NS_PER_SECOND;
}

/* Whether a process that has ended, but was alive with this one or in its run, wrote there. */
static bool was_used_recently(const struct recorder *recorder)
{
    char first_trigger[PATH_MAX];
    return written_in_our_lifetime(recorder->output) || supervisor_has_output(recorder->output) ||
           (naming_trigger_path(first_trigger, recorder, 1) &&
            written_in_our_lifetime(first_trigger));
}

/* Tries for the name in recorder->output, whose lock is on the file `path`. Returns 0 with that
 * file as the new *journal, or as recorder->name_claim if a crash left it; -EEXIST if the name is
 * another's; or another -errno. */
static int try_name(struct recorder *recorder, const char *path, struct file **journal)
{
    const int result = file_create(journal, path, 0600);
    if (result && (result != -EEXIST || written_in_our_lifetime(path)))
        return result;
    if (result && file_open(&recorder->name_claim, path, O_RDWR | O_NOFOLLOW))
        return -EEXIST;

    if (trace_journal_claim_name(*journal ? *journal : recorder->name_claim) &&
        !was_used_recently(recorder))
        return 0;
    if (*journal)
        file_unlink(*journal);
    file_close(journal);
    file_close(&recorder->name_claim);
    return -EEXIST;
}

int naming_claim(struct recorder *recorder, struct file **journal, struct error *error)
{
    const char *wanted = process_output(error);
    const unsigned gpu = recorder->gpu.info.index;
    *journal = NULL;
    if (!wanted)
        return -1;
    if (path_is_special(wanted))
        return error_set(error, EINVAL, "the output %s is not a regular file", wanted);

    int result = file_make_folders(wanted);
    for (unsigned attempt = 0; !*journal && (!result || result == -EEXIST); attempt++) {
        char path[PATH_MAX];
        if (attempt == MAX_ATTEMPTS)
            break;
        if (!candidate(path, wanted, attempt, gpu, TRACE_JOURNAL_SUFFIX)) {
            result = -ENAMETOOLONG;
        } else if (recorder->name_claim) {
            /* The name is ours, but a crashed run's journal stays: ours takes the next free one. */
            if (!(result = file_create(journal, path, 0600)))
                trace_journal_claim_name(*journal);
        } else {
            candidate(recorder->output, wanted, attempt, gpu, "");
            result = try_name(recorder, path, journal);
        }
    }
    return *journal ? 0 : error_set_errno(error, -result, "cannot write %s", wanted);
}
