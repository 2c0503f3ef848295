/* From the journal of a process that has ended to its .rmv file: what `recover` does, and `run`
 * after its command. */
#pragma once

#include "analysis/symbols/symbols.h"

struct recovery {
    const char *output;   /* A file or a folder. NULL: the journal's folder. */
    const char *name;     /* In a folder. NULL: the one that its process would have used. */
    bool replace_older;   /* A capture that was there before the process began may be replaced. */
    bool keep;            /* The journal stays in any case. */
    const char *run_logs; /* Of the runs that are to hear of the file (trace/run_log.h), or NULL. */
    const struct symbol_options *symbols;
};

/* Writes the file, and deletes the journal if the file holds all that it can ever give. Another
 * capture is never overwritten: the name gets the pid added, or if it was given, is refused.
 * Returns the file's path for the caller to free, or NULL after saying why. */
char *recover_journal(struct trace_capture *journal, const char *path,
                      const struct recovery *recovery);

/* Recovers a journal, a folder of them, or the journal beside a capture, and prints the path of
 * each new file. Returns the exit status. */
int recover_operand(const char *operand, const struct recovery *recovery);

/* Names the queues in /dev/shm whose journals are gone, or removes them. Only the user knows that a
 * journal was deleted, and not moved to where it still needs its queue. */
void recover_orphans(bool remove);
