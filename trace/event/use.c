#include "trace/event/use.h"

const char *trace_use_unknown_reason(uint32_t bits)
{
#define X(constant, phrase)              \
    if (bits & TRACE_UNKNOWN_##constant) \
        return phrase;
    TRACE_USE_UNKNOWNS(X)
#undef X
    return "a later release of vkrmv recorded the reason";
}
