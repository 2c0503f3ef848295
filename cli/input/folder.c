#include "cli/input/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/program/maps.h"
#include "base/program/message.h"
#include "base/text/slice.h"
#include "trace/journal/journal.h"
#include "trace/open.h"
#include "trace/rmv/rmv.h"

#define MAX_SCANS 100

static bool has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path), extension_length = strlen(extension);
    return length >= extension_length && !strcasecmp(path + length - extension_length, extension);
}

/* An output may have any name, so where the name does not tell, the first bytes do. Those of a
 * legacy file are too plain for that. */
static bool looks_like_capture(const char *path, const struct dirent *entry)
{
    static const char *const other_rdf_files[] = {".rgp", ".rra", ".rgd"}; /* Of AMD's tools. */
    if (entry->d_type == DT_DIR)
        return false;
    if (has_extension(path, ".rmv") || has_extension(path, ".rmv" TRACE_JOURNAL_SUFFIX))
        return true;
    if (starts_with(entry->d_name, FILE_TEMPORARY_PREFIX) || path_is_special(path))
        return false;
    for (size_t i = 0; i < LENGTH(other_rdf_files); i++) {
        if (has_extension(path, other_rdf_files[i]))
            return false;
    }

    struct file *file;
    char magic[sizeof TRACE_RDF_MAGIC] = "";
    if (file_open(&file, path, O_RDONLY)) /* It may be another user's, or just gone. */
        return has_extension(path, TRACE_JOURNAL_SUFFIX);
    file_read(file, magic, sizeof magic - 1, 0);
    file_close(&file);
    return !strcmp(magic, TRACE_RDF_MAGIC) || !strcmp(magic, TRACE_JOURNAL_MAGIC);
}

struct scan {
    struct inputs *inputs;
    struct interner seen; /* Each name with its inode. */
    bool missed;          /* A file went between being listed and being read. */
};

/* Whether the scans so far have not met this very file. */
static bool is_new(struct scan *scan, const struct dirent *entry)
{
    char *key = new_text("%ju %s", (uintmax_t)entry->d_ino, entry->d_name);
    bool *seen = intern_entry(&scan->seen, key, strlen(key), sizeof *seen);
    const bool was_seen = *seen;
    *seen = true;
    free(key);
    return !was_seen;
}

static bool add_entry(struct scan *scan, const char *path, const struct dirent *entry)
{
    struct error error;
    if (!is_new(scan, entry) || !looks_like_capture(path, entry))
        return true;
    if (inputs_try_add(scan->inputs, path, &error))
        return true;
    if (trace_capture_has_gone(path, &error)) {
        scan->missed = true;
        return true;
    }
    return inputs_pass_over(scan->inputs, path, &error);
}

static bool scan_folder(struct scan *scan, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        say_error("%s: cannot read the folder: %s", folder, strerror(errno));
        return false;
    }

    bool good = true;
    scan->missed = false;
    for (int i = 0; i < count; i++) {
        char *path =
            new_text("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", entries[i]->d_name);
        good = good && add_entry(scan, path, entries[i]);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return good;
}

/* A process that ends writes its .rmv file and then deletes its journal. One listing can miss both,
 * so there are at least two, and one more after each whose file had gone. */
bool folder_add(struct inputs *inputs, const char *folder)
{
    struct scan scan = {inputs};
    bool good = true;
    for (int scans = 0; good && (scans < 2 || (scan.missed && scans < MAX_SCANS)); scans++)
        good = scan_folder(&scan, folder);
    intern_clear(&scan.seen);
    if (!good)
        return false;

    if (scan.missed)
        say_error("%s: its captures change faster than they can be read", folder);
    else if (!inputs->count && !inputs->unreadable_count)
        say_error("%s: no capture (*.rmv or *.rmv.journal) in this folder", folder);
    else if (inputs->count)
        inputs_sort(inputs);
    return (inputs->count || inputs->unreadable_count) && !scan.missed;
}
