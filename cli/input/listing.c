#include "cli/input/listing.h"

#include <dirent.h>
#include <stdlib.h>

#include "base/program/maps.h"
#include "base/text/slice.h"
#include "trace/journal/journal.h"

/* Puts it at the front of its lists. */
static void add_journal(struct listing *listing, struct listed_file *file)
{
    struct trace_journal_header header;
    struct error error;
    if (trace_journal_peek(&header, file->path, &error)) {
        file->problem = new_text("%s", error.message);
        return;
    }

    const struct listed_journal **with_output = intern_entry(
        &listing->by_output, header.output_name, strlen(header.output_name), sizeof(void *));
    file->journal = new_array(1, sizeof *file->journal);
    *file->journal = (struct listed_journal){
        .path = file->path,
        .id = header.info.id,
        .start_realtime = header.info.process.start_realtime,
        .ended = header.ended,
        .next_with_id = listing_journals_with_id(listing, header.info.id),
        .next_with_output = *with_output,
    };
    *with_output = file->journal;
    map_put(&listing->by_id, header.info.id, file->journal);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct listed_file *)a)->path, ((const struct listed_file *)b)->path);
}

/* The folder is the first `length` bytes of `path`, with its slash. */
static struct listing *read_folder(const char *path, int length)
{
    struct listing *listing = new_array(1, sizeof *listing);
    char *folder = new_text("%.*s.", length, path);
    DIR *entries = opendir(folder);
    free(folder);
    if (!entries)
        return listing;
    for (const struct dirent *entry; (entry = readdir(entries));)
        APPEND(listing->files, listing->count)->path =
            new_text("%.*s%s", length, path, entry->d_name);
    closedir(entries);

    if (listing->count)
        qsort(listing->files, listing->count, sizeof *listing->files, by_path);
    for (size_t i = listing->count; i-- > 0;) {
        if (ends_with(listing->files[i].path, TRACE_JOURNAL_SUFFIX))
            add_journal(listing, &listing->files[i]);
    }
    return listing;
}

const struct listing *listings_beside(struct listings *listings, const char *path)
{
    const int length = (int)(basename(path) - path);
    struct listing **listing = intern_entry(&listings->by_folder, path, length, sizeof(void *));
    if (!*listing) {
        *listing = read_folder(path, length);
        listings->at = grow_array(listings->at, listings->count, sizeof(void *));
        listings->at[listings->count++] = *listing;
    }
    return *listing;
}

static void free_listing(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->files[i].path);
        free(listing->files[i].journal);
        free(listing->files[i].problem);
    }
    free(listing->files);
    map_clear(&listing->by_id, NULL);
    intern_clear(&listing->by_output);
    free(listing);
}

void listings_clear(struct listings *listings)
{
    for (size_t i = 0; i < listings->count; i++)
        free_listing(listings->at[i]);
    free(listings->at);
    intern_clear(&listings->by_folder);
    *listings = (struct listings){0};
}

const struct listed_journal *listing_journals_with_id(const struct listing *listing, uint64_t id)
{
    return map_get(&listing->by_id, id);
}

const struct listed_journal *listing_journals_with_output(const struct listing *listing,
                                                          const char *name)
{
    const char *key = intern_find(&listing->by_output, name, strlen(name));
    return key ? *(const struct listed_journal **)intern_value(key) : NULL;
}

static size_t count_before(const struct listing *listing, const char *path)
{
    size_t low = 0, high = listing->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(listing->files[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct listed_file *listing_next(const struct listing *listing, const char *prefix,
                                       const struct listed_file *previous)
{
    const size_t index =
        previous ? (size_t)(previous - listing->files) + 1 : count_before(listing, prefix);
    return index < listing->count && starts_with(listing->files[index].path, prefix)
               ? &listing->files[index]
               : NULL;
}
