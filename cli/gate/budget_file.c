/* Reads a budget file. inih splits the entries, but is handed one tidied line at a time: left to
 * itself it cuts lines at 200 bytes and sections at 50 without a word, takes an indented line for a
 * continuation, and does not report an empty section. Each of those could drop a limit. */
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <ini.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/gate/budget.h"
#include "cli/util/memory.h"

#define MAX_FILE_SIZE (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum section {
    SECTION_LIMITS, /* Also before any section. */
    SECTION_GROUP,
    SECTION_SUPPRESS,
    SECTION_SITES,
};

struct reader {
    struct budget *budget;
    const char *path;
    struct trace_error *error;
    char *rest; /* What has not been read, or NULL. */
    char *line; /* The whole of the current one. */
    unsigned number, section_number;
    enum section section;
    bool failed;
};

/* Only the first error is kept. Returns 0, which is failure to inih. */
__attribute__((format(printf, 2, 3))) static int refuse(struct reader *reader, const char *format,
                                                        ...)
{
    char message[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!reader->failed)
        trace_fail(reader->error, EINVAL, "%s:%u: %s", reader->path, reader->number, message);
    reader->failed = true;
    return 0;
}

/* ---- Text ------------------------------------------------------------------------------------ */

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* In a pattern a comment needs a space before it, and '#' one after it too, as in "Buffer #3". */
static bool starts_comment(const char *text, const char *at, bool is_pattern)
{
    if (*at != ';' && *at != '#')
        return false;
    return !is_pattern || (at > text && isspace((unsigned char)at[-1]) &&
                           (*at == ';' || !at[1] || isspace((unsigned char)at[1])));
}

/* Removes a comment and any quotes. Returns NULL if the quotes do not enclose the whole value. */
static char *bare_value(char *text, bool is_pattern)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
    char *start = trim(text);
    for (size_t i = 0; i < LENGTH(quotes); i++) {
        if (strncmp(start, quotes[i][0], strlen(quotes[i][0])) != 0)
            continue;
        start += strlen(quotes[i][0]);
        char *end = strstr(start, quotes[i][1]);
        const char *after = end ? trim(end + strlen(quotes[i][1])) : NULL;
        if (!after || (*after && !starts_comment(after, after, false)))
            return NULL;
        *end = '\0';
        return start;
    }
    char *end = start;
    while (*end && !starts_comment(text, end, is_pattern))
        end++;
    *end = '\0';
    return trim(start);
}

/* Whether `typed` is `word` in any case, with any of "-_ ." between its parts, or none. */
static bool is_word(const char *typed, const char *word)
{
    for (;; typed++, word++) {
        typed += strspn(typed, "-_ .\t");
        word += *word == '-';
        if (tolower((unsigned char)*typed) != *word)
            return false;
        if (!*word)
            return true;
    }
}

/* ---- Entries --------------------------------------------------------------------------------- */

static enum limit_kind find_limit(const char *key)
{
#define X(constant, name, form, value, help) "max-" name,
    static const char *const flags[] = {LIMITS(X)};
#undef X
    enum limit_kind kind = 0;
    while (kind < LIMIT_COUNT && !is_word(key, limit_key(kind)) && !is_word(key, flags[kind]))
        kind++;
    return kind;
}

static int take_limit(struct reader *reader, const char *key, const char *value)
{
    struct budget *budget = reader->budget;
    enum limit_kind kind = find_limit(key);
    bool in_group = reader->section == SECTION_GROUP, is_tolerance = is_word(key, "tolerance");

    if (in_group && kind != LIMIT_PEAK && kind != LIMIT_LEAKED && kind != LIMIT_LIVE)
        return refuse(reader,
                      "unknown key \"%s\"; a name or site section has peak, leaked and live", key);
#define X(constant, name, form, shown, help) name ", "
    if (kind == LIMIT_COUNT && !is_tolerance)
        return refuse(reader, "unknown key \"%s\"; [limits] has " LIMITS(X) "and tolerance", key);
#undef X

    struct limit *limits =
        in_group ? budget->groups[budget->group_count - 1].limits : budget->limits;
    struct limit *limit = is_tolerance ? &budget->tolerance : &limits[kind];
    if (limit->given)
        return refuse(reader, "%s is given twice", key);
    const char *problem =
        is_tolerance ? tolerance_parse(limit, value) : limit_parse(limit, kind, value);
    return problem ? refuse(reader, "%s = \"%s\": %s", key, value, problem) : 1;
}

static int take_suppression(struct reader *reader, const char *key, const char *pattern)
{
    if (!is_word(key, "name") && !is_word(key, "site"))
        return refuse(reader, "unknown key \"%s\"; [suppress] has name and site", key);
    *APPEND(reader->budget->suppressions, reader->budget->suppression_count) =
        (struct selector){new_text("%s", pattern), is_word(key, "site")};
    return 1;
}

static int take_allocator(struct reader *reader, const char *key, const char *pattern)
{
    if (!is_word(key, "allocator"))
        return refuse(reader, "unknown key \"%s\"; [sites] has allocator", key);
    *APPEND(reader->budget->allocators, reader->budget->allocator_count) = new_text("%s", pattern);
    return 1;
}

static int take_entry(void *data, const char *section, const char *key, const char *cut_value)
{
    struct reader *reader = data;
    bool is_pattern = reader->section == SECTION_SUPPRESS || reader->section == SECTION_SITES;
    char *separator = strpbrk(reader->line, "=:");
    const char *value = separator ? bare_value(separator + 1, is_pattern) : "";
    if (!value)
        return refuse(reader, "the quotes do not enclose the whole value of %s", key);
    if (!*value)
        return refuse(reader, "%s has no value", key);
    if (!is_pattern)
        return take_limit(reader, key, value);
    return (reader->section == SECTION_SUPPRESS ? take_suppression : take_allocator)(reader, key,
                                                                                     value);
}

/* ---- Sections and lines ---------------------------------------------------------------------- */

static void end_section(struct reader *reader)
{
    const struct budget *budget = reader->budget;
    if (reader->section == SECTION_GROUP &&
        !limits_any(budget->groups[budget->group_count - 1].limits)) {
        reader->number = reader->section_number;
        refuse(reader, "this section has no limit; give it peak, leaked or live");
    }
}

static void begin_group(struct reader *reader, const char *kind, char *pattern)
{
    struct budget *budget = reader->budget;
    pattern = trim(pattern);
    if (strchr("\"'", *pattern) || (unsigned char)*pattern >= 0x80)
        pattern = bare_value(pattern, true);
    if (!pattern || !*pattern) {
        refuse(reader, "this section needs one pattern, as in [%s texture*]", kind);
    } else if (budget->group_count == BUDGET_MAX_GROUPS) {
        refuse(reader, "a budget has at most %d name and site sections", BUDGET_MAX_GROUPS);
    } else {
        APPEND(budget->groups, budget->group_count)->selector =
            (struct selector){new_text("%s", pattern), is_word(kind, "site")};
        reader->section = SECTION_GROUP;
    }
}

/* The ']' that ends a header is the first with nothing but a comment after it. */
static char *find_header_end(char *header)
{
    for (char *end = header; (end = strchr(end, ']')); end++) {
        const char *after = end + 1 + strspn(end + 1, " \t");
        if (!*after || starts_comment(after, after, false))
            return end;
    }
    return NULL;
}

static void begin_section(struct reader *reader, char *header)
{
    static const char *const names[] = {
        [SECTION_LIMITS] = "limits", [SECTION_SUPPRESS] = "suppress", [SECTION_SITES] = "sites"};
    end_section(reader);
    reader->section_number = reader->number;
    char *end = find_header_end(header);
    if (!end) {
        refuse(reader, "a section's header must end with ] and stand on a line of its own");
        return;
    }
    *end = '\0';
    char *name = trim(header + 1), *rest = name + strcspn(name, " \t:=");
    for (enum section section = 0; section < LENGTH(names); section++) {
        if (names[section] && is_word(name, names[section])) {
            reader->section = section;
            return;
        }
    }

    char *kind = must(strndup(name, rest - name));
    rest += strspn(rest, " \t");
    if (is_word(kind, "name") || is_word(kind, "site"))
        begin_group(reader, kind, rest + (*rest == ':' || *rest == '='));
    else
        refuse(reader,
               "unknown section [%s]; there are [limits], [name PATTERN], [site PATTERN], "
               "[suppress] and [sites]",
               name);
    free(kind);
}

static char *next_line(char *buffer, int size, void *data)
{
    struct reader *reader = data;
    if (!reader->rest || reader->failed)
        return NULL;
    char *line = reader->rest, *end = line + strcspn(line, "\r\n");
    reader->rest = !*end ? NULL : end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    reader->number++;

    while (strncmp(line, BYTE_ORDER_MARK, 3) == 0)
        line += 3; /* Files that were joined have one inside. */
    reader->line = line = trim(line);
    if (*line == '[')
        begin_section(reader, line);
    snprintf(buffer, size - 1, "%s", strchr("[;#", *line) ? "" : line);
    return buffer;
}

/* ---- The file -------------------------------------------------------------------------------- */

/* Windows PowerShell and Notepad write UTF-16. Returns NULL if it is not text. */
static char *decode(const char *content, size_t size)
{
    size_t room = 2 * size;
    char *text = new_array(room + 1, 1), *end = text;
    if (size >= 2 && (memcmp(content, "\xff\xfe", 2) == 0 || memcmp(content, "\xfe\xff", 2) == 0)) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if (converter != (iconv_t)-1) {
            iconv(converter, (char **)&content, &size, &end, &room);
            iconv_close(converter);
        }
    } else {
        end = mempcpy(text, content, size);
        size = 0;
    }
    if (size || text + strlen(text) != end) {
        free(text);
        return NULL;
    }

    char *to = text;
    for (const char *from = text; *from; from++) {
        bool no_break = strncmp(from, NO_BREAK_SPACE, 2) == 0;
        *to++ = no_break ? ' ' : *from;
        from += no_break;
    }
    *to = '\0';
    return text;
}

int budget_parse(struct budget *budget, const char *path, const char *content, size_t size,
                 struct trace_error *error)
{
    char *text = decode(content, size);
    if (!text)
        return trace_fail(error, EINVAL, "%s: not a text file; a budget is in INI form", path);
    struct reader reader = {budget, path, error, text};
    int bad_line = ini_parse_stream(next_line, &reader, take_entry, &reader);
    if (bad_line > 0 && (!reader.failed || (unsigned)bad_line < reader.number)) {
        reader.failed = false;
        reader.number = bad_line;
        refuse(&reader, "expected KEY = VALUE, a [section], or a comment that starts with # or ;");
    }
    end_section(&reader);
    free(text);
    if (bad_line < 0)
        return trace_fail_memory(error);
    return reader.failed ? -1 : 0;
}

int budget_read(struct budget *budget, const char *path, struct trace_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return trace_fail_errno(error, errno, "cannot read the budget %s", path);
    char *content = new_array(MAX_FILE_SIZE + 1, 1);
    size_t size = fread(content, 1, MAX_FILE_SIZE + 1, file);
    int result;
    if (ferror(file))
        result = trace_fail_errno(error, errno, "cannot read the budget %s", path);
    else if (size > MAX_FILE_SIZE)
        result = trace_fail(error, EFBIG, "%s: too large for a budget, at over 1 MiB", path);
    else
        result = budget_parse(budget, path, content, size, error);
    free(content);
    fclose(file);
    return result;
}
