/* Reads a budget file. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "analysis/gate/budget.h"
#include "base/text/lines.h"
#include "base/text/utf8.h"

#define MAX_FILE_SIZE (16 << 20)
#define NO_BREAK_SPACE "\xc2\xa0"

/* For printf's "%.*s". */
#define SHOW(slice) (int)slice_length(slice), (slice).at

enum budget_section {
    SECTION_LIMITS, /* Also before any section. */
    SECTION_GROUP,
    SECTION_CATEGORY,
    SECTION_PROCESS,
    SECTION_SUPPRESS, /* From here on, the values are patterns. */
    SECTION_SITES,
    SECTION_MADE_ON,
};

struct reader {
    struct budget *budget;
    const char *path;
    struct error *error;
    unsigned number, section_number; /* Of lines. */
    enum budget_section section;
    struct part category; /* Of such a section. */
    size_t entries;       /* In the section so far. */
};

/* Returns -1, as every function here does on an error. */
PRINTF_LIKE(2) static int refuse(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = new_text_from(format, arguments);
    va_end(arguments);
    error_set(reader->error, EINVAL, "%s:%u: %s", reader->path, reader->number, message);
    free(message);
    return -1;
}

static char *copy_of(struct slice text)
{
    return must(strndup(text.at, slice_length(text)));
}

static bool is_one_of(char c, const char *characters)
{
    return c && strchr(characters, c);
}

/* In a pattern a comment needs a space before it, and '#' one after it too, as in "Buffer #3". */
static bool starts_comment(struct slice text, const char *at, bool is_pattern)
{
    if (!is_pattern || !is_one_of(*at, ";#"))
        return is_one_of(*at, ";#");
    return at > text.at && is_one_of(at[-1], " \t") &&
           (*at == ';' || at + 1 == text.end || is_one_of(at[1], " \t"));
}

/* Removes a comment and any quotes. Returns false if the quotes do not enclose the whole value. */
static bool strip_value(struct slice *text, bool is_pattern)
{
    const struct slice whole = *text;
    *text = slice_trim(whole);
    const enum quoting quoting = lines_unquote(text, ";#");
    if (quoting != UNQUOTED)
        return quoting == QUOTED;

    const char *end = text->at;
    while (end < text->end && !starts_comment(whole, end, is_pattern))
        end++;
    *text = slice_trim((struct slice){text->at, end});
    return true;
}

struct slice budget_value_in(struct slice line, bool is_pattern)
{
    struct slice value = line;
    slice_split(&value, "=:");
    const char *start = slice_trim(value).at;
    strip_value(&value, is_pattern);
    const bool is_quoted = value.at > start;
    return (struct slice){start, value.end + (is_quoted ? value.at - start : 0)};
}

/* Whether `typed` is `word` in any case, with any of "-_ ." between its parts, or none. */
static bool is_word(struct slice typed, const char *word)
{
    for (; typed.at < typed.end; typed.at++) {
        if (is_one_of(*typed.at, "-_ .\t"))
            continue;
        word += *word == '-';
        if (ascii_lower(*typed.at) != *word++)
            return false;
    }
    return !*word;
}

/* "peak, leaked and live": the limits with these traits. */
static struct phrase list_keys(unsigned traits, const char *last_joint)
{
    struct phrase list = {""};
    const char *last = "";
    foreach_limit_type (type, index) {
        if ((type->traits & traits) == traits) {
            phrase_append(&list, last);
            last = type->key;
        }
    }
    return phrase("%s%s%s", list.text, *list.text ? last_joint : "", last);
}

/* Returns the index of the figure that a key limits, or else one past the last. */
static size_t find_limit(struct slice key)
{
    foreach_limit_type (type, index) {
        if (is_word(key, type->key) || is_word(key, phrase("max-%s", type->key).text))
            return index;
    }
    return figure_type_count();
}

/* Finds what a key such as "alive-images" limits. The singular is taken too. */
static bool find_part_limit(struct slice key, struct part *part, size_t *found)
{
    for (*part = (struct part){0}; part_next(part);) {
        foreach_any_figure_type (type, index) {
            *found = index;
            struct phrase word = phrase("%s-%s", type->key, part_name(*part).text);
            if (!part_has_figure(*part, type))
                continue;
            if (is_word(key, word.text))
                return true;
            word.text[strlen(word.text) - 1] = '\0';
            if (part->type == PART_KIND && is_word(key, word.text))
                return true;
        }
    }
    return false;
}

/* Those of the figures that the current name, site or category section may limit. */
static unsigned group_traits(const struct reader *reader)
{
    return FIGURE_BY_PATTERN | (part_is_beside(reader->category) ? FIGURE_ESSENTIAL : 0);
}

/* Sets `limit` to where the value of a key goes, and `type` to its figure; or to NULL for the
 * tolerance. */
static int find_place(struct reader *reader, struct slice key, struct limit **limit,
                      const struct figure_type **type)
{
    struct budget *budget = reader->budget;
    struct budget_process *process =
        reader->section == SECTION_PROCESS ? &budget->processes[budget->process_count - 1] : NULL;
    struct part part = reader->category;
    size_t index = find_limit(key);
    *type = figure_type_at(index);

    if (reader->section == SECTION_GROUP || reader->section == SECTION_CATEGORY) {
        const unsigned traits = group_traits(reader);
        if (!*type || ((*type)->traits & traits) != traits)
            return refuse(reader, "unknown key \"%.*s\"; %s has %s", SHOW(key),
                          part.type ? "this category" : "a name or site section",
                          list_keys(traits, " and ").text);
        *limit = part.type ? part_limits_entry(&budget->parts, part, index)
                           : &budget->groups[budget->group_count - 1].limits[index];
    } else if (*type) {
        *limit = process ? &process->limits[index] : &budget->limits[index];
    } else if (is_word(key, "tolerance")) {
        *limit = process ? &process->tolerance : &budget->tolerance;
    } else if (find_part_limit(key, &part, &index)) {
        *type = figure_type_at(index);
        *limit = part_limits_entry(process ? &process->parts : &budget->parts, part, index);
    } else {
        return refuse(
            reader,
            "unknown key \"%.*s\"; [limits] has %s, tolerance, and keys for parts such as "
            "peak-textures, used-uncached, alive-images and made-pipelines",
            SHOW(key), list_keys(0, ", ").text);
    }
    return 0;
}

static int take_limit(struct reader *reader, struct slice key, const char *value)
{
    struct limit *limit = NULL;
    const struct figure_type *type;
    if (find_place(reader, key, &limit, &type) || !limit)
        return -1;
    if (limit->given)
        return refuse(reader, "%.*s is given twice", SHOW(key));
    const char *problem = type ? limit_parse(limit, type, value) : tolerance_parse(limit, value);
    limit->line = reader->number;
    return problem ? refuse(reader, "%.*s = \"%s\": %s", SHOW(key), value, problem) : 0;
}

static int take_pattern(struct reader *reader, struct slice key, struct slice pattern)
{
    struct budget *budget = reader->budget;
    if (reader->section == SECTION_MADE_ON) {
        const enum made_on_key origin =
            is_word(key, made_on_name(MADE_ON_GPU)) ? MADE_ON_GPU : MADE_ON_DRIVER;
        if (!is_word(key, made_on_name(origin)))
            return refuse(reader, "unknown key \"%.*s\"; [" MADE_ON "] has gpu and driver",
                          SHOW(key));
        *APPEND(budget->made_on, budget->made_on_count) =
            (struct made_on){origin, copy_of(pattern), reader->number};
    } else if (reader->section == SECTION_SITES) {
        if (!is_word(key, "allocator"))
            return refuse(reader, "unknown key \"%.*s\"; [sites] has allocator", SHOW(key));
        *APPEND(budget->allocators, budget->allocator_count) = copy_of(pattern);
    } else {
        if (!is_word(key, "name") && !is_word(key, "site"))
            return refuse(reader, "unknown key \"%.*s\"; [suppress] has name and site", SHOW(key));
        *APPEND(budget->suppressions.at, budget->suppressions.count) =
            (struct selector){copy_of(pattern), is_word(key, "site")};
    }
    return 0;
}

static int take_entry(struct reader *reader, struct slice line)
{
    const bool is_pattern = reader->section >= SECTION_SUPPRESS;
    struct slice value = line, key = slice_split(&value, "=:");
    if (key.end == line.end)
        return refuse(reader,
                      "expected KEY = VALUE, a [section], or a comment that starts with # or ;");
    key = slice_trim(key);
    if (!strip_value(&value, is_pattern))
        return refuse(reader, "the quotes do not enclose the whole value of %.*s", SHOW(key));
    if (!slice_length(value))
        return refuse(reader, "%.*s has no value", SHOW(key));
    reader->entries++;
    reader->budget->entry_count++;
    if (is_pattern)
        return take_pattern(reader, key, value);

    char *text = copy_of(value);
    const int result = take_limit(reader, key, text);
    free(text);
    return result;
}

static int end_section(struct reader *reader)
{
    const bool in_group = reader->section == SECTION_GROUP || reader->section == SECTION_CATEGORY;
    if (reader->entries || !(in_group || reader->section == SECTION_PROCESS))
        return 0;
    reader->number = reader->section_number;
    return refuse(reader, "this section has no limit; give it %s",
                  list_keys(in_group ? group_traits(reader) : 0, " or ").text);
}

static int begin_group(struct reader *reader, struct slice kind, struct slice pattern)
{
    struct budget *budget = reader->budget;
    if (lines_unquote(&pattern, ";#") == BADLY_QUOTED || !slice_length(pattern))
        return refuse(reader, "this section needs one pattern, as in [%.*s texture*]", SHOW(kind));
    if (is_word(kind, "process")) {
        APPEND(budget->processes, budget->process_count)->pattern = copy_of(pattern);
        reader->section = SECTION_PROCESS;
        return 0;
    }
    if (budget->group_count == BUDGET_MAX_GROUPS)
        return refuse(reader, "a budget has at most %d name and site sections", BUDGET_MAX_GROUPS);
    APPEND(budget->groups, budget->group_count)->selector =
        (struct selector){copy_of(pattern), is_word(kind, "site")};
    reader->section = SECTION_GROUP;
    return 0;
}

static int begin_category(struct reader *reader, struct slice name)
{
    struct phrase names = {""};
    if (lines_unquote(&name, ";#") == BADLY_QUOTED)
        return refuse(reader, "this section needs one name, as in [category textures]");
    for (struct part part = {0}; part_next(&part) && part.type == PART_CATEGORY;) {
        if (is_word(name, part_name(part).text)) {
            reader->section = SECTION_CATEGORY;
            reader->category = part;
            return 0;
        }
        phrase_append(&names, part_name(part).text);
    }
    return refuse(reader,
                  "a section cannot limit the category \"%.*s\"; there are %s. For the rest of the "
                  "allocated bytes, [limits] has peak, slack and held-slack",
                  SHOW(name), names.text);
}

/* The ']' that ends a header is the first with nothing but a comment after it. */
static const char *find_header_end(struct slice line)
{
    for (const char *at = line.at; at < line.end; at++) {
        const struct slice after = *at == ']' ? slice_trim((struct slice){at + 1, line.end}) : line;
        if (!slice_length(after) || is_one_of(*after.at, ";#"))
            return at;
    }
    return NULL;
}

static int begin_section(struct reader *reader, struct slice line)
{
    static const char *const names[] = {[SECTION_LIMITS] = "limits",
                                        [SECTION_SUPPRESS] = "suppress",
                                        [SECTION_SITES] = "sites",
                                        [SECTION_MADE_ON] = MADE_ON};
    const char *end = find_header_end(line);
    if (!end)
        return refuse(reader, "a section's header must end with ] and stand on a line of its own");

    const struct slice name = slice_trim((struct slice){line.at + 1, end});
    reader->section_number = reader->number;
    reader->category = (struct part){0};
    reader->entries = 0;
    for (reader->section = 0; reader->section < LENGTH(names); reader->section++) {
        if (names[reader->section] && is_word(name, names[reader->section]))
            return 0;
    }

    struct slice rest = name;
    const struct slice kind = slice_split(&rest, " \t:=");
    rest = slice_trim((struct slice){kind.end, name.end});
    if (!slice_take(&rest, ":"))
        slice_take(&rest, "=");
    if (is_word(kind, "name") || is_word(kind, "site") || is_word(kind, "process"))
        return begin_group(reader, kind, slice_trim(rest));
    if (is_word(kind, "category"))
        return begin_category(reader, slice_trim(rest));
    return refuse(reader,
                  "unknown section [%.*s]; there are [limits], [process PATTERN], [name PATTERN], "
                  "[site PATTERN], [category NAME], [suppress], [sites] and [" MADE_ON "]",
                  SHOW(name));
}

char *budget_pattern_of(const char *name)
{
    char *pattern = new_array(2 * strlen(name) + 2, 1), *end = pattern;
    for (struct slice rest = slice_of(name); rest.at < rest.end;) {
        uint32_t code = 0;
        const size_t length = utf8_decode(rest.at, slice_length(rest), &code);
        const struct slice one = {rest.at, rest.at + (length ? length : 1)};
        const bool is_lost = !slice_length(slice_trim(one)) && (code != ' ' || one.end == rest.end);
        if (is_lost || !character_is_printable(code)) {
            *end++ = '?';
        } else {
            /* At the start, quotes and what may follow the section's kind need it too. */
            if (is_one_of(*one.at, "*?\\#;") ||
                (one.at == name && !isalnum((unsigned char)*name) && !is_one_of(*name, "./_")))
                *end++ = '\\';
            end = mempcpy(end, one.at, slice_length(one));
        }
        rest.at = one.end;
    }
    return pattern;
}

static int read_lines(struct reader *reader, struct slice rest)
{
    for (reader->number = 1; slice_length(rest); reader->number++) {
        const struct slice line = slice_trim(lines_next(&rest));
        if (!slice_length(line) || is_one_of(*line.at, ";#"))
            continue;
        if (*line.at == '[' ? end_section(reader) || begin_section(reader, line)
                            : take_entry(reader, line))
            return -1;
    }
    return end_section(reader);
}

int budget_parse(struct budget *budget, const char *path, const char *content, size_t size,
                 struct error *error)
{
    char *text = new_array(2 * size + 1, 1), *to = text;
    const char *end = lines_decode(content, size, text);
    for (const char *from = text; from < end; from++) { /* Web pages put these in. */
        const bool no_break = strncmp(from, NO_BREAK_SPACE, 2) == 0;
        *to++ = no_break ? ' ' : *from;
        from += no_break;
    }
    const int result =
        lines_check_ini((struct slice){text, to}, path, error)
            ? -1
            : read_lines(&(struct reader){budget, path, error}, (struct slice){text, to});
    *to = '\0';
    free(budget->text);
    budget->text = text;
    return result;
}

int budget_read(struct budget *budget, const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno(error, errno, "cannot read the budget %s", path);
    char *content = new_array(MAX_FILE_SIZE + 1, 1);
    size_t size = fread(content, 1, MAX_FILE_SIZE + 1, file);
    int result;
    if (ferror(file))
        result = error_set_errno(error, errno, "cannot read the budget %s", path);
    else if (size > MAX_FILE_SIZE)
        result = error_set(error, EFBIG, "%s: too large for a budget, at over 16 MiB", path);
    else
        result = budget_parse(budget, path, content, size, error);
    free(content);
    fclose(file);
    return result;
}
