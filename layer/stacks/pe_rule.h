/* The rules of Windows code, reduced from its .pdata and .xdata. */
#pragma once

#include "layer/stacks/frame_rule.h"

/* As frame_rule_at(), for an address within a call. */
struct frame_rule pe_rule_at(const struct code_module *module, uintptr_t address);
