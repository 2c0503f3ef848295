/* The lines that matter are these. The last two are a pair, and their texts are libcurl's.
 *
 *     url 0 https://example.org/buildid/0123/debuginfo
 *     server response HTTP response code said error
 *     url 0 The requested URL returned error: 500
 */
#include "analysis/symbols/debuginfod_log.h"

static bool take_url_number(struct slice *line, uint64_t *number)
{
    return slice_take(line, "url ") && slice_take_number(line, number) && slice_take(line, " ");
}

/* The first line with a number has the URL. */
static struct slice find_url(struct slice log, uint64_t wanted)
{
    while (slice_length(log)) {
        struct slice line = slice_split(&log, "\n");
        uint64_t number;
        if (take_url_number(&line, &number) && number == wanted)
            return line;
    }
    return log;
}

static struct slice host_of(struct slice url)
{
    const char *scheme_end = memmem(url.at, slice_length(url), "://", 3);
    if (scheme_end)
        url.at = scheme_end + 3;
    const char *credentials_end = memrchr(url.at, '@', slice_length(url));
    if (credentials_end)
        url.at = credentials_end + 1;
    return slice_split(&url, "/?#");
}

size_t debuginfod_log_failures(struct slice log, debuginfod_failure_callback *report, void *context)
{
    size_t count = 0;
    for (struct slice rest = log; slice_length(rest);) {
        struct slice summary = slice_split(&rest, "\n"), following = rest;
        struct slice detail = slice_split(&following, "\n");
        uint64_t number;
        if (!slice_take(&summary, "server response ") || !take_url_number(&detail, &number))
            continue;

        /* Other details have timings, which would make each failure seem new. */
        const bool is_http_error = slice_contains(detail, "returned error: ");
        struct slice url = find_url(log, number);
        if (slice_contains(detail, "returned error: 404") || slice_take(&url, "file:"))
            continue;
        report(context, host_of(url), is_http_error ? detail : summary);
        count++;
    }
    return count;
}
