/* Running processes and the journals they record, as /proc shows them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/system/error.h"

struct process_journal {
    pid_t pid;
    char *path; /* Leads to the file from here, even if the process is in a container. */
};

struct process_journals {
    struct process_journal *at; /* One for each GPU of each process, in order of pid. */
    size_t count;
    bool maps_queue; /* A forked child that has inherited a device has this, and no journal. */
};

/* For a PID operand: the live journals of that process or, if it has none, those of all its
 * descendants, so that the pid of a launcher or of `vkrmv run` serves too. Returns false after
 * saying why; finding none is an error. */
bool process_journals_open(struct process_journals *journals, const char *operand);

/* The same in silence, into `journals`, which starts zeroed. Returns as the next function does. */
int process_journals_find(struct process_journals *journals, pid_t pid);

/* Adds those of one process to `journals`, which starts zeroed. Says nothing. Returns 0 or -errno;
 * -ESTALE means that it is recording to a journal that has been deleted. */
int process_journals_add(struct process_journals *journals, pid_t pid);

void process_journals_close(struct process_journals *journals);

/* Has the process write its capture so far, and waits for that. `name` may be NULL. Returns the
 * file's path for the caller to free, or NULL with `error` set. */
char *process_journal_trigger(const struct process_journal *journal, const char *name,
                              struct error *error);

/* The same for a snapshot with no file. Returns the name that the snapshot got. */
char *process_journal_mark(const struct process_journal *journal, const char *name,
                           struct error *error);

/* Children, their children and so on, without zombies, in order of pid. The caller frees them. */
pid_t *process_descendants(pid_t ancestor, size_t *count);
