/* rmv_script FILE [legacy]: writes the capture that stdin describes (tests/unit/rmv/script.h).
 * The variable SYMBOLS, if set, is stored as its symbols. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/rmv/script.h"

int main(int argc, char **argv)
{
    struct trace_rmv_options options = {.legacy = argc > 2, .parallel = true};
    const char *symbols = getenv("SYMBOLS");
    struct error error;

    if (argc < 2)
        return 2;

    struct trace_capture *capture = script_open();
    capture->symbols = symbols ? strdup(symbols) : NULL;
    capture->symbols_size = capture->symbols ? strlen(symbols) : 0;
    for (char line[8000]; fgets(line, sizeof line, stdin);)
        script_add(capture, "%s", line);

    int status = write_capture(capture, argv[1], &options, NULL, &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    trace_capture_close(&capture);
    return -status;
}
