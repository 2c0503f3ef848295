#include "output/text/page.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/containers/arithmetic.h"
#include "base/program/columns.h"
#include "base/program/memory.h"
#include "base/text/log_command.h"
#include "base/text/slice.h"
#include "output/text/render.h"

#define DEFAULT_WIDTH 100 /* Also the most that prose takes. */
#define MIN_WIDTH 40
#define COMMENT_BYTES 65000 /* A comment on GitHub holds 65,536 characters. */
#define LEAD_WIDTH 10
#define STACK_INDENT (PAGE_INDENT + LEAD_WIDTH + 4)

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *value = variable(names[i]);
        if (value)
            return strcasestr(value, "utf-8") || strcasestr(value, "utf8");
    }
    return false;
}

struct page page_open(FILE *stream, bool markdown)
{
    struct winsize size = {0};
    bool terminal = !markdown && isatty(fileno(stream));
    const char *columns = variable("COLUMNS"), *kind = variable("TERM");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    if (width <= 0 && terminal && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
        width = size.ws_col;
    if (width <= 0)
        width = DEFAULT_WIDTH;
    return (struct page){
        .stream = stream,
        .width = width < MIN_WIDTH ? MIN_WIDTH : width,
        .markdown = markdown,
        .colour = terminal && !variable("NO_COLOR") && !(kind && strcmp(kind, "dumb") == 0),
        .blocks = markdown || locale_is_utf8(),
    };
}

static void escape_markdown(FILE *stream, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        bool within_word = i && i + 1 < length && isalnum((unsigned char)text[i - 1]) &&
                           isalnum((unsigned char)text[i + 1]);
        if (strchr("<>&|", c))
            fputs(c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : "&#124;", stream);
        else if (strchr("\\`*[]~$#", c) || (c == '_' && !within_word))
            fprintf(stream, "\\%c", c);
        else if (c == '@') /* A word joiner keeps it from being a mention. */
            fputs("@&#8288;", stream);
        else
            fputc(c, stream);
    }
}

void render_text(struct page *page, enum tone tone, const char *text, size_t length)
{
    static const char *const colours[] = {[TONE_STRONG] = "1",
                                          [TONE_FAINT] = "2",
                                          [TONE_GOOD] = "32",
                                          [TONE_WARNING] = "33",
                                          [TONE_BAD] = "1;31"};
    /* Any piece may be the first on its line, where "::" would be a command to a CI runner. */
    if (log_command_colon(text, length))
        fputs(page->markdown ? "&#8288;" : "\\", page->stream);
    if (page->markdown) {
        const char *mark = length && (tone == TONE_STRONG || tone == TONE_BAD) ? "**" : "";
        fputs(mark, page->stream);
        escape_markdown(page->stream, text, length);
        fputs(mark, page->stream);
    } else if (page->colour && colours[tone] && length) {
        fprintf(page->stream, "\033[%sm%.*s\033[0m", colours[tone], (int)length, text);
    } else {
        fwrite(text, 1, length, page->stream);
    }
}

void render_code(struct page *page, const char *text)
{
    bool plain = !strpbrk(text, "`|\\>[");
    for (const char *at = text; plain && (at = strchr(at, '<')); at++)
        plain = at[1] == ' ';
    if (plain) {
        fprintf(page->stream, "`%s`", text);
        return;
    }
    fputs("<code>", page->stream);
    escape_markdown(page->stream, text, strlen(text));
    fputs("</code>", page->stream);
}

void render_wrapped(struct page *page, enum tone tone, const char *text, size_t indent)
{
    size_t width = smaller(page->width, DEFAULT_WIDTH);
    size_t room = width > indent + 8 ? width - indent : 8;
    for (;;) {
        size_t length = text_prefix(text, room - (log_command_colon(text, strlen(text)) != NULL));
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        if (space && space > text)
            length = space - text;
        render_text(page, tone, text, length);
        fputc('\n', page->stream);
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        fprintf(page->stream, "%*s", (int)indent, "");
    }
}

void render_block(struct page *page)
{
    if (page->markdown && page->started)
        fputc('\n', page->stream);
    page->started = true;
    page->in_list = false;
}

static void write_gap(struct page *page)
{
    if (!page->markdown && page->started)
        fputc('\n', page->stream);
}

/* Markdown has `mark` where text has `indent`. */
static void write_paragraph(struct page *page, enum tone tone, const char *mark, int indent,
                            const char *text)
{
    render_block(page);
    if (page->markdown) {
        fputs(mark, page->stream);
        render_text(page, *mark ? TONE_PLAIN : tone, text, strlen(text));
        fputc('\n', page->stream);
    } else {
        fprintf(page->stream, "%*s", indent, "");
        render_wrapped(page, tone, text, indent);
    }
}

static void write_entry(struct page *page, const char *lead, const char *text)
{
    if (!page->in_list)
        render_block(page);
    page->in_list = true;

    size_t length = strlen(lead), field = larger(length, LEAD_WIDTH);
    if (page->markdown) {
        fputs("- ", page->stream);
        render_text(page, TONE_STRONG, lead, length);
        fputc(' ', page->stream);
        render_text(page, TONE_PLAIN, text, strlen(text));
        fputc('\n', page->stream);
    } else {
        fprintf(page->stream, "%*s", (int)(PAGE_INDENT + field - length), "");
        render_text(page, TONE_STRONG, lead, length);
        fputs("  ", page->stream);
        render_wrapped(page, TONE_PLAIN, text, PAGE_INDENT + field + 2);
    }
}

/* Loses the folders of `place` and then the end of `label`, so that the line number stays. */
static void write_frame(struct page *page, char *label, char *place)
{
    size_t indent = page->width < 2 * MIN_WIDTH ? 2 * PAGE_INDENT : STACK_INDENT;
    size_t room = page->width - indent - 2;
    char *slash;
    while (text_columns(label) + text_columns(place) > room && (slash = strchr(place, '/')))
        place = slash + 1;
    text_fit(place, room - 8);
    render_fit_site(label, room - text_columns(place));
    text_fit(label, room - text_columns(place));
    fprintf(page->stream, "%*s", (int)indent, "");
    render_text(page, TONE_PLAIN, label, strlen(label));
    fputs(*place ? "  " : "", page->stream);
    render_text(page, TONE_FAINT, place, strlen(place));
}

/* "src/level.c:120", relative to the current folder if it lies below it; or else the module. */
static char *frame_place(const struct symbol_frame *frame)
{
    if (!frame->file || !frame->line)
        return printable_copy(frame->function && frame->module ? frame->module : "");
    char *here = getcwd(NULL, 0);
    size_t length = here ? strlen(here) : 0;
    bool below = here && strncmp(frame->file, here, length) == 0 && frame->file[length] == '/';
    char *raw = new_text("%s:%u", frame->file + (below ? length + 1 : 0), frame->line);
    char *place = printable_copy(raw);
    free(raw);
    free(here);
    return place;
}

/* How many frames from the site on are the program's, rather than libc's on the way to it. */
static size_t useful_frames(const struct symbol_stack *stack)
{
    for (size_t i = stack->site_frame + 1; i < stack->count; i++) {
        const char *label = stack->frames[i].label;
        if (strcmp(stack->frames[i - 1].label, "main") == 0 || strcmp(label, "start_thread") == 0 ||
            starts_with(label, "__libc_start"))
            return i - stack->site_frame;
    }
    return stack->count - stack->site_frame;
}

/* Frees both texts. */
static void write_stack_line(struct page *page, char *label, char *place)
{
    if (page->markdown) {
        fputs("  - ", page->stream);
        render_code(page, label);
        fputs(*place ? " " : "", page->stream);
        render_text(page, TONE_PLAIN, place, strlen(place));
    } else {
        write_frame(page, label, place);
    }
    fputc('\n', page->stream);
    free(place);
    free(label);
}

/* "game+0x1a3d6 < +0x17b62": the frames without names. For the caller to free. */
static char *join_offsets(const struct symbol_frame *frames, size_t count)
{
    char *line = new_text("%s", "");
    const char *module = NULL;
    for (const struct symbol_frame *frame = frames; frame < frames + count; frame++) {
        if (frame->function)
            continue;
        const bool is_same = module && frame->module && strcmp(module, frame->module) == 0;
        char *longer = new_text("%s%s%s", line, *line ? " < " : "",
                                frame->label + (is_same ? strlen(module) : 0));
        free(line);
        line = longer;
        module = frame->module;
    }
    char *printable = printable_copy(line);
    free(line);
    return printable;
}

/* Unless whole stacks are asked for, frames without names share one line, or none if the objects
 * have names of their own. */
static void write_stack(struct page *page, const struct element *entry)
{
    const struct symbol_frame *frames = entry->stack->frames + entry->stack->site_frame;
    const size_t useful = useful_frames(entry->stack);
    const size_t count = smaller(useful, entry->depth);
    bool wants_offsets = !entry->is_named;

    /* A lone offset is often that of a helper, and the same for every entry. */
    if (wants_offsets && count == 1 && useful > 1 && !frames->function) {
        write_stack_line(page, printable_copy(symbol_stack_label(entry->stack)),
                         new_text("%s", ""));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (frames[i].function || entry->depth == SIZE_MAX) {
            write_stack_line(page, printable_copy(frames[i].label), frame_place(&frames[i]));
        } else if (wants_offsets) {
            write_stack_line(page, join_offsets(frames + i, count - i), new_text("%s", ""));
            wants_offsets = false;
        }
    }
}

static void write_element(struct page *page, const struct element *element, const char *text)
{
    switch (element->type) {
    case ELEMENT_TITLE:
    case ELEMENT_HEADING:
        write_gap(page);
        write_paragraph(page, element->tone, element->type == ELEMENT_TITLE ? "## " : "### ", 0,
                        text);
        break;
    case ELEMENT_PARAGRAPH:
        write_paragraph(page, element->tone, element->tone == TONE_WARNING ? "> " : "", 0, text);
        break;
    case ELEMENT_LINE:
        write_paragraph(page, element->tone, "", PAGE_INDENT, text);
        break;
    case ELEMENT_ENTRY:
        write_entry(page, element->lead.text, text);
        if (element->stack)
            write_stack(page, element);
        break;
    case ELEMENT_TABLE:
        render_table(page, element->table);
        break;
    case ELEMENT_GAP:
        write_gap(page);
    }
}

void page_write(struct page *page, const struct document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        const struct element *element = &document->elements[i];
        char *text = printable_copy(element->text ? element->text : "");
        write_element(page, element, text);
        free(text);
    }
}

char *page_text_of(const struct document *document, size_t width)
{
    struct page page = {.width = width};
    page_hold(&page);
    page_write(&page, document);
    return page_take(&page);
}

void page_flush(struct page *page, struct document *document)
{
    page_write(page, document);
    document_free(document);
}

void page_hold(struct page *page)
{
    page->target = page->stream;
    page->stream = must(open_memstream(&page->text, &page->size));
}

char *page_take(struct page *page)
{
    must(fclose(page->stream) ? NULL : page->text);
    page->stream = page->target;
    return page->text;
}

void page_release(struct page *page, bool fit)
{
    page_take(page);
    size_t kept = page->size, lines = 0;
    if (fit && page->markdown && kept > COMMENT_BYTES) {
        const char *last = memrchr(page->text, '\n', COMMENT_BYTES);
        kept = last ? (size_t)(last + 1 - page->text) : 0;
    }
    for (size_t i = kept; i < page->size; i++)
        lines += page->text[i] == '\n';
    fwrite(page->text, 1, kept, page->stream);
    if (lines)
        fprintf(page->stream,
                "\n> To fit a comment, the last %s left out. Other formats have everything.\n",
                phrase("%s %s", counted(lines, "line").text, lines == 1 ? "is" : "are").text);
    free(page->text);
}
