#include "analysis/symbols/rewrite.h"

#include <errno.h>

#include "trace/rmv/rmv.h"

static const char *site_name(void *symbols, const struct trace_call_stack *stack)
{
    return symbols_site(symbols, stack);
}

static void *make_symbols(void *symbols, const struct trace_ledger *end, size_t *size)
{
    for (size_t i = 0; i < end->stack_count; i++)
        symbols_site(symbols, end->stacks[i]);
    return symbols_store(symbols, size);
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
    const struct trace_rmv_options rmv = {legacy, site_name, symbols, make_symbols,
                                          .parallel = true};
    const int status = trace_rmv_write(capture, *file, &rmv, NULL, error);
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
