/* Each figure can list its culprits. Those of the failed run and of the good ones are summed under
 * labels that hold from build to build, and subtracted. */
#include "analysis/gate/baseline.h"

#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define FOLDER_DEPTH 3
#define SMALL_SHARE 50 /* What gained less than this part of the greatest gain is left out. */

/* The objects of one label, in bytes or else in number, as the figure has it. */
struct share {
    struct trace_tally now;
    uint64_t amount, good, pending; /* The second is the most in any good list. */
    struct element largest;         /* Its text is borrowed. */
    char *folder;
    bool is_of_blocks;
};

struct failure {
    struct check *check;
    struct document culprits; /* All of them. */
    struct interner by_label;
    struct share **shares;
    size_t count;
    size_t compared; /* With so many good captures. */
};

struct baseline {
    struct verdict *verdict;
    struct failure *failures;
    size_t count;
    bool is_summed, has_stacks;
};

/* The first folders of a name that is a path, or NULL. Which assets of a folder are loaded differs
 * from run to run. */
static char *folder_of(const char *name)
{
    const char *end = NULL;
    for (unsigned depth = 0; name && depth < FOLDER_DEPTH; depth++) {
        const char *next = strpbrk(end ? end : name, PATH_SEPARATORS);
        if (!next)
            break;
        end = next + 1;
    }
    return end ? new_text("%.*s", (int)(end - name), name) : NULL;
}

/* A site in stripped code is an offset, which changes with each build. */
char *lasting_label(const struct lifetime *row, bool has_stacks)
{
    const char *kind = lifetime_kind_name(row), *name = lifetime_name(row);
    const char *site = row->stack->site, *detail = kind_detail(row);
    if (row->is_block)
        return new_text("block %s", detail);
    if (!name && has_stacks && symbol_stack_has_site(row->stack) && !strstr(site, "+0x"))
        return new_text("%s from %s", kind, site);
    if (!name)
        return new_text("%s as %s %llx", kind, detail ? detail : "",
                        (unsigned long long)lifetime_usage(row));

    char *folder = folder_of(name), *mask = mask_numbers(name);
    char *label = new_text("%s named %s", kind, folder ? folder : mask);
    free(folder);
    free(mask);
    return label;
}

static uint64_t amount_of_entry(const struct failure *failure, const struct element *entry)
{
    return figure_is_count(&failure->check->figure) || !entry->tally.bytes ? entry->tally.count
                                                                           : entry->tally.bytes;
}

/* An allocation with one resource in it is listed as that resource, if the figure lists those. */
static bool is_listed_as_resource(const struct failure *failure, const struct element *entry)
{
    const struct lifetime *row = entry->example;
    const struct layout *layout = entry->state ? state_layout(entry->state, row->id) : NULL;
    return failure->check->figure.type->traits & FIGURE_TOTAL && layout && layout->count &&
           !row->is_block;
}

/* Returns NULL for an element that stands for no objects. */
static struct share *share_of(struct baseline *baseline, struct failure *failure,
                              const struct element *entry)
{
    if (entry->type != ELEMENT_ENTRY || !entry->example || is_listed_as_resource(failure, entry))
        return NULL;
    char *label = lasting_label(entry->example, baseline->has_stacks);
    struct share *share = intern_entry(&failure->by_label, label, strlen(label), sizeof *share);
    free(label);
    return share;
}

static void add_own_entry(struct baseline *baseline, struct failure *failure,
                          const struct element *entry)
{
    struct share *share = share_of(baseline, failure, entry);
    if (!share)
        return;
    if (!share->largest.example) {
        *APPEND(failure->shares, failure->count) = share;
        share->largest = *entry;
        share->folder = folder_of(lifetime_name(entry->example));
        share->is_of_blocks = entry->example->is_block;
    }
    share->amount += amount_of_entry(failure, entry);
    share->now.count += entry->tally.count;
    share->now.bytes += entry->tally.bytes;
}

struct baseline *baseline_open(struct verdict *failed)
{
    struct baseline *baseline = new_array(1, sizeof *baseline);
    baseline->verdict = failed;
    for (struct check *check = failed->checks; check < failed->checks + failed->count; check++) {
        if (check->status != STATUS_EXCEEDED)
            continue;
        struct failure *failure = APPEND(baseline->failures, baseline->count);
        failure->check = check;
        verdict_explain(failed, check, &check->figure, SIZE_MAX, &failure->culprits);
    }
    return baseline;
}

static void add_good_list(struct baseline *baseline, struct failure *failure, struct verdict *good,
                          const struct check *check, const struct figure *figure)
{
    struct document list = {0};
    verdict_explain(good, check, figure, SIZE_MAX, &list);
    for (const struct element *entry = list.elements; entry && entry < list.elements + list.count;
         entry++) {
        struct share *share = share_of(baseline, failure, entry);
        if (share)
            share->pending += amount_of_entry(failure, entry);
    }
    for (size_t i = 0; i < failure->count; i++) {
        struct share *share = failure->shares[i];
        share->good = larger(share->pending, share->good);
        share->pending = 0;
    }
    document_free(&list);
}

static struct check *find_check(struct verdict *verdict, const struct check *like)
{
    for (struct check *check = verdict->checks; check < verdict->checks + verdict->count; check++) {
        if (strcmp(check->title, like->title) == 0 && check->figure.most != UNBOUNDED)
            return check;
    }
    return NULL;
}

/* Whether unnamed objects go by their sites is settled by the first good capture. */
static void sum_own_lists(struct baseline *baseline, const struct analysis *good)
{
    baseline->has_stacks =
        analysis_has_stacks(good) && analysis_has_stacks(&baseline->verdict->report.analysis);
    for (struct failure *failure = baseline->failures;
         failure < baseline->failures + baseline->count; failure++) {
        for (size_t i = 0; i < failure->culprits.count; i++)
            add_own_entry(baseline, failure, &failure->culprits.elements[i]);
    }
    baseline->is_summed = true;
}

int baseline_add(struct baseline *baseline, struct verdict *good)
{
    struct analysis *analysis = &good->report.analysis;
    struct steady_sample steady;
    struct state *steady_state = NULL;
    if (!baseline->is_summed)
        sum_own_lists(baseline, analysis);
    for (size_t i = 0; i < baseline->count; i++) {
        struct check *check = find_check(good, baseline->failures[i].check);
        if (check)
            verdict_request_state(good, check);
    }
    if (analysis_steady(analysis, &steady))
        analysis_want_state(analysis, moment_at_position(steady.position), &steady_state);
    if (analysis_replay(analysis, "revisiting"))
        return -1;

    for (struct failure *failure = baseline->failures;
         failure < baseline->failures + baseline->count; failure++) {
        const struct check *check = find_check(good, failure->check);
        if (!check)
            continue;
        failure->compared++;
        add_good_list(baseline, failure, good, check, &check->figure);

        /* A peak may fall early in loading, before things that the good run has later on. */
        struct figure later = check->figure;
        if (check->figure.type->traits & FIGURE_AT_A_PEAK && (later.state = steady_state))
            add_good_list(baseline, failure, good, check, &later);
    }
    return 0;
}

static uint64_t gain_of(const struct share *share)
{
    return excess_over(share->amount, share->good);
}

/* Blocks come last, as they are opened for what is listed before them. */
static int compare_shares(const void *first, const void *second)
{
    const struct share *a = *(struct share *const *)first, *b = *(struct share *const *)second;
    if (a->is_of_blocks != b->is_of_blocks)
        return GREATER_FIRST(b->is_of_blocks, a->is_of_blocks);
    return gain_of(a) != gain_of(b) ? GREATER_FIRST(gain_of(a), gain_of(b))
                                    : GREATER_FIRST(b->largest.example->id, a->largest.example->id);
}

static char *describe_share(const struct share *share)
{
    const struct lifetime *example = share->largest.example;
    const struct phrase objects = counted(share->now.count, lifetime_kind_name(example));
    const char *category = example->role == ROLE_RESOURCE && share->largest.state
                               ? category_name(category_of(example, share->largest.state))
                               : NULL;
    char *what;
    if (share->is_of_blocks) {
        what =
            new_text("%s of %s", counted(share->now.count, "block").text, heap_word(example->heap));
    } else if (share->folder && share->now.count > 1) {
        what = new_text("%s in \"%s\"", objects.text, share->folder);
    } else {
        char *origin = describe_origin(share->now, example);
        what = new_text("%s %s", show_count(share->now.count).text, origin);
        free(origin);
    }
    char *text = new_text("%s%s%s", category ? category : "", category ? ": " : "", what);
    free(what);
    return text;
}

static void write_share(struct document *document, const struct failure *failure,
                        const struct share *share)
{
    const bool is_count = figure_is_count(&failure->check->figure) || !share->now.bytes;
    struct numeral (*const show)(uint64_t) = is_count ? show_count : show_bytes;
    char *text = describe_share(share);
    document_entry(document, phrase("+%s", show(gain_of(share)).text).text, "%s, %s", text,
                   share->good ? phrase("up from %s", show(share->good).text).text : "new");
    document_objects(document, share->largest.example, share->now,
                     share->is_of_blocks ? 0 : STACK_DEPTH / 2);
    free(text);
}

static void explain(struct failure *failure)
{
    struct document *document = &failure->check->culprits;
    uint64_t greatest = 0;
    size_t count = 0;
    document_free(document);
    failure->check->shares_culprits = true;
    qsort(failure->shares, failure->count, sizeof *failure->shares, compare_shares);
    for (size_t i = 0; i < failure->count; i++) {
        const uint64_t gain = gain_of(failure->shares[i]);
        greatest = larger(gain, greatest);
        if (gain && gain >= greatest / SMALL_SHARE && count++ < LIMIT_CULPRITS)
            write_share(document, failure, failure->shares[i]);
    }
    document_more(document, LIMIT_CULPRITS, count);
    if (!count)
        document_line(document, TONE_PLAIN, "Nothing in it is larger than in the good %s.",
                      plural(failure->compared, "capture").text);
}

void baseline_close(struct baseline **handle)
{
    struct baseline *baseline = *handle;
    for (struct failure *failure = baseline->failures;
         failure < baseline->failures + baseline->count; failure++) {
        if (failure->compared && failure->count) {
            explain(failure);
            if (failure->compared > baseline->verdict->baselines)
                baseline->verdict->baselines = failure->compared;
        }
        for (size_t i = 0; i < failure->count; i++)
            free(failure->shares[i]->folder);
        free(failure->shares);
        intern_clear(&failure->by_label);
        document_free(&failure->culprits);
    }
    free(baseline->failures);
    free(baseline);
    *handle = NULL;
}
