/* How `vkrmv doctor` prints: sections of findings, each with what to do about it. */
#pragma once

enum finding {
    FINDING_FINE,
    FINDING_NOTE,    /* Worth knowing; `vkrmv run` works all the same. */
    FINDING_PROBLEM, /* Counted. */
    FINDING_DETAIL,  /* Continues the finding above. */
    FINDING_FIX,     /* What to do about the finding above. */
};

void finding_section(const char *title);

/* Prints one line, made safe for a terminal. */
void finding(enum finding kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

unsigned finding_problems(void);
