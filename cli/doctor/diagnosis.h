/* How `vkrmv doctor` prints: sections of findings, each with what to do about it. */
#pragma once

enum diagnosis {
    DIAGNOSIS_FINE,
    DIAGNOSIS_NOTE,    /* Worth knowing; `vkrmv run` works all the same. */
    DIAGNOSIS_PROBLEM, /* Counted. */
    DIAGNOSIS_DETAIL,  /* Continues the finding above. */
    DIAGNOSIS_FIX,     /* What to do about the finding above. */
};

void diagnosis_section(const char *title);

/* Prints one line, made safe for a terminal. */
void diagnose(enum diagnosis kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

unsigned diagnosis_problems(void);
