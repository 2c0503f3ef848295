/* Where a capture comes from: its program, the layers below that, and what its driver told. */
#pragma once

#include "analysis/model/analysis.h"

/* What tells a capture from others. It may outlive the analysis, and borrows what that borrowed. */
struct identity {
    const char *path, *name;
    const struct trace_capture *capture;
    bool is_read; /* Otherwise what follows is unknown. */
    bool has_real_addresses;
    char application[sizeof((struct trace_ledger *)0)->application];
};

struct identity analysis_identity(const struct analysis *analysis);

/* The library that turned the program's Direct3D calls into Vulkan's, such as "DXVK"; several are
 * joined by commas. Empty if there is none. */
struct phrase analysis_translators(const struct analysis *analysis);
const char *translator_name(enum trace_translator translator);

/* Whether each of Vulkan's heaps is known to hold just what one of RMV's does. */
bool analysis_heaps_match_rmvs(const struct analysis *analysis);

/* Whether the driver reported the address of every allocation, so that none is invented. */
bool analysis_has_real_addresses(const struct analysis *analysis);
