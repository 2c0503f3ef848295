#include "layer/writer/identity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/containers/hash.h"
#include "base/text/slice.h"
#include "base/text/utf8.h"
#include "layer/process/process.h"
#include "settings/program.h"

#define LABEL_HASH_LENGTH 17 /* A tilde and 16 digits. */

/* A label that does not fit ends in a hash of all of it, so that it still differs from others. */
static void store_label(struct trace_identity *identity, const char *label)
{
    char longer[sizeof identity->label + 4]; /* Has room for one more character. */
    const size_t size = strlen(label);
    const bool fits = text_clean(longer, sizeof longer, label, size) < sizeof identity->label;
    const size_t kept = text_clean(
        identity->label, sizeof identity->label - (fits ? 0 : LABEL_HASH_LENGTH), label, size);
    if (!fits)
        snprintf(identity->label + kept, sizeof identity->label - kept, "~%016" PRIx64,
                 hash_bytes(0, label, size));
}

static void store_word(struct trace_identity *identity, struct slice word)
{
    const size_t room = sizeof identity->command - identity->command_size;
    size_t length = slice_length(word);
    if (length >= room) {
        identity->command_cut = true;
        if (!room)
            return;
        length = room - 1;
    }
    memcpy(identity->command + identity->command_size, word.at, length);
    identity->command_size += length + 1;
}

static bool names_file(struct slice word)
{
    char path[PATH_MAX];
    struct stat status;
    if (slice_length(word) >= sizeof path)
        return false;
    snprintf(path, sizeof path, "%.*s", (int)slice_length(word), word.at);
    return !fstatat(AT_FDCWD, path, &status, AT_NO_AUTOMOUNT) && S_ISREG(status.st_mode);
}

static void add_argument(struct trace_info *info, struct slice word)
{
    if (process_settings()->command_line || names_file(word))
        store_word(&info->identity, word);
    else
        info->process.omitted_arguments++;
}

/* The words after the program in a rewritten argv[0] count as arguments. */
static void add_title(struct trace_info *info, const char *title)
{
    const size_t length = process_settings()->command_line ? strlen(title) : program_length(title);
    store_word(&info->identity,
               length ? (struct slice){title, title + length} : slice_of(info->process.path));
    for (struct slice rest = slice_of(title + length); rest.at < rest.end;) {
        const struct slice word = slice_split(&rest, " ");
        if (slice_length(word))
            add_argument(info, word);
    }
}

static void store_command(struct trace_info *info)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return;
    char *word = NULL;
    size_t capacity = 0, empty = 0;
    if (getdelim(&word, &capacity, '\0', file) > 0)
        add_title(info, word);
    /* Empty words at the end are the padding that a shorter title leaves. */
    while (info->identity.command_size && getdelim(&word, &capacity, '\0', file) > 0) {
        if (!*word) {
            empty++;
            continue;
        }
        for (; empty; empty--)
            add_argument(info, slice_of(""));
        add_argument(info, slice_of(word));
    }
    free(word);
    fclose(file);
}

void identity_describe(struct trace_info *info)
{
    store_label(&info->identity, process_settings()->label);
    store_command(info);
}
