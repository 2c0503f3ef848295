/* After the command: finishing and gathering the captures that its processes made. */
#pragma once

#include "cli/check.h"
#include "cli/run/log.h"

/* Converts the journals of processes that died, stores symbols in every file, and adds to `inputs`
 * the latest capture of each process and GPU. Whatever is missing goes to gate_refuse(), and makes
 * the result false. With `at_exit`, each process that had a device owes a capture of its end. */
bool collect_captures(const struct run_log *log, bool at_exit, struct gate *gate,
                      struct inputs *inputs);
