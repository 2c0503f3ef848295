/* Finishing and gathering the captures that the command's processes made. */
#pragma once

#include "analysis/pages/log.h"
#include "cli/gate/gate.h"
#include "cli/run/log.h"

/* While the command runs: converts the journals of one process that has died, which frees its
 * queues. What fails is left to collect_captures(). Returns whether there was such a process. */
bool collect_dead_process(struct run_log *log, const struct symbol_options *symbols);

/* After the command. Converts the journals of processes that died, stores symbols in every file,
 * and adds to `inputs` the latest capture of each process and GPU. Whatever is missing goes to
 * gate_refuse(), and makes the result false. With `at_exit`, each process that had a device owes a
 * capture of its end. Unless `pages` is NULL, every file gets its part of those. */
bool collect_captures(struct run_log *log, const struct page_log *pages, bool at_exit,
                      struct gate *gate, struct inputs *inputs);
