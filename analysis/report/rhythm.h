/* Words for what happens again and again, in the program's own rhythm. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/text/phrase.h"

/* "0.25", "3" or "1,200" */
struct phrase show_rate(double rate);

/* "in each frame", "in most frames" or "about every 120 frames" */
struct phrase describe_period(double steps, const char *unit);

/* What comes at one time, from the sum of so many `times`: "one 16.0 MiB image \"fog\"", "3 command
 * buffers (528.0 KiB)" or "about 2 buffers (1.00 MiB)". Sets `is_one` for the first sort. For the
 * caller to free. */
char *describe_each_time(struct trace_tally tally, uint64_t times, const struct lifetime *example,
                         bool *is_one);
