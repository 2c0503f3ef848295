#include "tests/fuzz/support.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/containers/hash.h"
#include "base/program/memory.h"
#include "cli/commands/commands.h"
#include "trace/ledger/checkpoint.h"
#include "trace/open.h"
#include "trace/replay/replay.h"

static int input = -1;
static char input_path[32], folder[] = "/tmp/vkrmv-fuzz-XXXXXX", output_path[sizeof folder + 8];

void unmet(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int fresh_input(void)
{
    if (input < 0) {
        REQUIRE((input = memfd_create("input", 0)) >= 0 && mkdtemp(folder));
        snprintf(input_path, sizeof input_path, "/proc/self/fd/%d", input);
        snprintf(output_path, sizeof output_path, "%s/out", folder);
        atexit(remove_folder);
    }
    REQUIRE(!ftruncate(input, 0));
    return input;
}

void write_input(const void *data, size_t size, uint64_t offset)
{
    REQUIRE(pwrite(input, data, size, (off_t)offset) == (ssize_t)size);
}

static int apply_to(void *ledger, const struct trace_event *event)
{
    return trace_ledger_apply(ledger, event);
}

static void check_checkpoint(struct trace_ledger *ledger)
{
    size_t count, copy_count;
    struct trace_ledger *copy = must(trace_ledger_create());
    REQUIRE(!trace_checkpoint_write(ledger, apply_to, copy));
    REQUIRE(!memcmp(&ledger->totals, &copy->totals, sizeof copy->totals));
    free(trace_ledger_list(ledger, &count));
    free(trace_ledger_list(copy, &copy_count));
    REQUIRE(count == copy_count);
    trace_ledger_destroy(&copy);
}

/* Returns whether the file can be read to its end. */
static bool replay(void)
{
    struct trace_capture *capture;
    struct trace_ledger *ledger = NULL;
    struct error error;
    if (trace_capture_open(&capture, input_path, &error) ||
        trace_ledger_at(&ledger, capture, TRACE_POSITION_END, &error))
        REQUIRE(*error.message && (error.code != EBADMSG || strstr(error.message, "offset")));
    const bool whole = ledger != NULL;
    if (whole)
        check_checkpoint(ledger);
    trace_ledger_destroy(&ledger);
    trace_capture_close(&capture);
    return whole;
}

void exercise(const uint8_t *data, size_t size)
{
    static const struct {
        const struct command *command;
        char *words[6];
    } uses[] = {
        {&report_command, {"--group-by=site", "--group-by=format"}},
        {&report_command, {"--format=json", "--at=end"}},
        {&report_command, {"--format=markdown", "--at=frame:1"}},
        {&report_command, {"--format=html"}},
        {&check_command,
         {"--max-peak=1", "--max-live=0", "--max-slack=1%", "--junit", output_path}},
        {&diff_command, {"--format=html", input_path}},
        {&diff_command, {"--tolerance=0", input_path}},
        {&dump_command, {0}},
        {&export_command, {"--to=ctf", "-o", output_path}},
        {&export_command, {"--to=perf", "-o", output_path}},
        {&export_command, {"--to=tracy", "-o", output_path}},
        {&export_command, {"--to=pprof", "-o", output_path}},
        {&export_command, {"--to=csv", "-o", output_path}},
        {&export_command, {"--to=rmv-legacy", "-o", output_path}},
    };
    if (!replay())
        return;

    /* Past findings go through every command, so that they keep their point when the list grows. */
    const bool all = getenv("VKRMV_TEST_ALL_COMMANDS") != NULL;
    const size_t chosen = hash_bytes(0, data, size) % LENGTH(uses);
    for (size_t use = all ? 0 : chosen; use < (all ? LENGTH(uses) : chosen + 1); use++) {
        char *argv[LENGTH(uses->words) + 3] = {"command", input_path};
        int argc = 2;
        for (char *const *word = uses[use].words; *word; word++)
            argv[argc++] = *word;
        const int status = command_execute(uses[use].command, argc, argv);
        REQUIRE(status >= STATUS_OK && status <= STATUS_NO_VERDICT);
        nftw(output_path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
}
