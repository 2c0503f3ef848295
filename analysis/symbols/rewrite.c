#include "analysis/symbols/rewrite.h"

#include <errno.h>
#include <stdlib.h>

#include "trace/replay/replay.h"
#include "trace/rmv/rmv.h"

static const char *site_name(void *symbols, const struct trace_call_stack *stack)
{
    return symbols_site(symbols, stack);
}

static int look_up_all(struct symbols *symbols, struct trace_capture *capture, struct error *error)
{
    struct trace_ledger *ledger;

    if (!capture->info.process.stacks)
        return 0;
    if (trace_ledger_at(&ledger, capture, TRACE_POSITION_END, error) < 0)
        return -1;
    for (size_t i = 0; i < ledger->stack_count; i++)
        symbols_site(symbols, ledger->stacks[i]);
    trace_ledger_destroy(&ledger);
    return 0;
}

int symbols_write_temporary_rmv(struct file **file, struct trace_capture *capture, const char *path,
                                bool legacy, const struct symbol_options *options,
                                struct error *error)
{
    int code;

    *file = NULL;
    if (path_is_special(path))
        return error_set(error, EINVAL, "the output %s is not a regular file", path);
    if ((code = file_make_folders(path)) ||
        (code = file_create_temporary(file, path, capture->info.id)))
        return error_set_errno(error, -code, "cannot create %s", path);

    struct symbols *symbols = symbols_open(capture, options);
    int status = look_up_all(symbols, capture, error);

    if (status == 0) {
        struct trace_rmv_options rmv = {
            .legacy = legacy, .site_name = site_name, .site_name_data = symbols, .parallel = true};
        void *stored = symbols_store(symbols, &rmv.symbols_size);

        rmv.symbols = stored;
        status = trace_rmv_write(capture, *file, &rmv, NULL, error);
        free(stored);
    }
    symbols_close(&symbols);
    return status;
}

int symbols_write_rmv(struct trace_capture *capture, const char *path, bool legacy,
                      const struct symbol_options *options, struct error *error)
{
    struct file *file;
    int code, status = symbols_write_temporary_rmv(&file, capture, path, legacy, options, error);

    if (status == 0 && (code = file_publish(file, path)))
        status = error_set_errno(error, -code, "cannot write %s", path);
    file_close(&file);
    return status;
}
