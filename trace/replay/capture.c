#include "trace/replay/capture.h"

#include <stdlib.h>

#include "trace/replay/source.h"

void trace_capture_close(struct trace_capture **capture)
{
    if (!*capture)
        return;
    free((*capture)->symbols);
    for (size_t i = 0; i < (*capture)->edits.added_count; i++)
        free((*capture)->edits.added[i].name);
    free((*capture)->edits.added);
    free((*capture)->edits.deleted);
    (*capture)->source->destroy(*capture);
    *capture = NULL;
}

#define X(constant, text) text,

const char *trace_ending_name(uint32_t ended)
{
    static const char *const names[] = {TRACE_ENDINGS(X)};
    return names[ended < TRACE_ENDED_COUNT ? ended : TRACE_ENDED_UNKNOWN];
}

const char *trace_loss_explanation(uint32_t loss)
{
    static const char *const explanations[] = {TRACE_LOSSES(X)};
    return loss < TRACE_LOSS_COUNT ? explanations[loss] : "recording stopped early";
}
