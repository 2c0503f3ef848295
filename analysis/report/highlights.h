/* Findings compete for the first screen. Each offers a few entries, with the bytes that are at
 * stake and how sure it is, and those that matter most are shown. */
#pragma once

#include "analysis/report/document.h"

enum urgency {
    URGENCY_POSSIBLE, /* It depends on what the program allows, so its bytes count half. */
    URGENCY_SURE,
    URGENCY_FAULT, /* It goes before all others, however small. */
};

struct highlight {
    struct element entry; /* What is at stake is the bytes of its tally. */
    enum urgency urgency;
    const char *section; /* The one that says more. */
    const char *title;   /* What its text starts with, before a colon; or NULL. */
    bool is_chosen;
};

/* A zeroed one is empty. */
struct highlights {
    struct highlight *at;
    size_t count;
};

/* Offers the entries of a document, each with any `title` before its text, and frees the
 * document. */
void highlights_offer(struct highlights *highlights, const char *section, const char *title,
                      enum urgency urgency, struct document *entries);

/* Puts those that matter most first. Drops those with less than `least` bytes at stake, unless they
 * are faults. */
void highlights_rank(struct highlights *highlights, uint64_t least);

/* Chooses at most so many of them, in place of an earlier choice. Every section gets its first
 * before any gets a second. Returns how many are chosen. */
size_t highlights_choose(struct highlights *highlights, size_t most);

/* Copies the chosen entries into a document. */
void document_highlights(struct document *document, const struct highlights *highlights);

void highlights_free(struct highlights *highlights);
