/* What a forked child keeps of its parent's journal: the header of the queue, in which it can note
 * a loss whether the parent lives or not, and even after it has given up its privileges. */
#pragma once

#include "trace/journal/writer.h"

/* A mapping of the header that children inherit and that holds no lock on the journal. Returns
 * NULL if the queue has no file, or none can be made. */
struct trace_queue_header *trace_journal_share_header(struct trace_journal *journal);

/* For a child that has no use for it. Accepts NULL. */
void trace_journal_unshare_header(struct trace_queue_header **header);
