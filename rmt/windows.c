#include "rmt/windows.h"

#include <errno.h>

#include "rmt/bytes.h"
#include "rmt/rmt.h"

#define DIRECTORY_LEAVES 256u
#define MAX_DIRECTORIES 4096u

struct rmt_directory {
    uint32_t number;
    uint32_t leaves[DIRECTORY_LEAVES / 32]; /* One bit each. */
};

/* The position of the first directory with this number or a higher one. */
static size_t position_of(const struct rmt_windows *table, uint32_t number)
{
    size_t low = 0, high = table->directory_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (table->directories[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Answers for one window, and moves *window past it and any that are known to be alike. */
static int admit(struct rmt_windows *table, uint64_t *window, bool claim)
{
    uint32_t number = *window / DIRECTORY_LEAVES, leaf = *window % DIRECTORY_LEAVES;
    size_t at = position_of(table, number), count = table->directory_count;

    claim = claim && table->leaf_count < RMT_MAX_PAGE_WINDOWS;
    if (at == count || table->directories[at].number != number) {
        if (!claim || count == MAX_DIRECTORIES) {
            number = at < count ? table->directories[at].number : UINT32_MAX;
            *window = (uint64_t)number * DIRECTORY_LEAVES;
            return 0;
        }
        struct rmt_directory *grown = rmt_grow(table->directories, count, sizeof *grown);
        if (!grown)
            return -ENOMEM;
        memmove(grown + at + 1, grown + at, (count - at) * sizeof *grown);
        grown[at] = (struct rmt_directory){number};
        table->directories = grown;
        table->directory_count++;
    }

    uint32_t *word = &table->directories[at].leaves[leaf / 32], bit = UINT32_C(1) << leaf % 32;
    *window += *word == UINT32_MAX ? 32 - leaf % 32 : 1;
    if (claim && !(*word & bit)) {
        *word |= bit;
        table->leaf_count++;
    }
    return (*word & bit) != 0;
}

int rmt_windows_admit(struct rmt_windows *table, uint64_t page, uint64_t *count, bool claim)
{
    uint64_t window = page / RMT_WINDOW_PAGES, end = page + *count;
    int first = admit(table, &window, claim);

    while (first >= 0 && window * RMT_WINDOW_PAGES < end) {
        uint64_t boundary = window * RMT_WINDOW_PAGES;
        int answer = admit(table, &window, claim);

        if (answer != first) {
            *count = boundary - page;
            return answer < 0 ? answer : first;
        }
    }
    return first;
}
