#include "analysis/symbols/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/symbols/binary.h"
#include "analysis/symbols/site.h"
#include "analysis/symbols/stored.h"

/* One address of one binary, wherever and however often that was loaded. */
struct location {
    bool known; /* Found in the capture or a file, if only to be without a symbol. */
    size_t count;
    struct symbol_frame frames[]; /* Without what depends on where the binary was loaded. */
};

/* What has been looked up in one binary. */
struct module_cache {
    struct binary *binary;
    bool searched;
    bool stripped;        /* It is in that list. */
    struct map locations; /* By address in the ELF file. */
};

struct symbols {
    const struct trace_capture *capture;
    struct symbol_options options;
    struct stored_symbols stored;
    struct texts texts;
    struct interner identities, callers;
    struct stripped_module *stripped;
    size_t stripped_count;
    struct map modules; /* By stored_binary_key(). */
    struct known_stack {
        struct symbol_stack *stack; /* NULL if only the site was asked for. */
        const char *site;
    } * stacks; /* By index. */
    size_t stack_count;
};

struct symbols *symbols_open(const struct trace_capture *capture,
                             const struct symbol_options *options)
{
    struct symbols *symbols = new_array(1, sizeof *symbols);
    struct error error;

    symbols->capture = capture;
    if (options)
        symbols->options = *options;
    if (capture->symbols &&
        stored_symbols_parse(&symbols->stored, capture->symbols, capture->symbols_size, &error) <
            0 &&
        symbols->options.warn)
        symbols->options.warn("the symbols stored in the capture are not used: %s", error.message);
    return symbols;
}

static void free_module_cache(void *value)
{
    struct module_cache *cache = value;

    binary_close(cache->binary);
    map_clear(&cache->locations, free);
    free(cache);
}

static void free_stack(struct symbol_stack *stack)
{
    if (stack)
        free((void *)stack->frames);
    free(stack);
}

void symbols_close(struct symbols **symbols)
{
    struct symbols *closing = *symbols;

    if (!closing)
        return;
    for (size_t i = 0; i < closing->stack_count; i++)
        free_stack(closing->stacks[i].stack);
    free(closing->stacks);
    map_clear(&closing->modules, free_module_cache);
    texts_clear(&closing->texts);
    intern_clear(&closing->identities);
    intern_clear(&closing->callers);
    free(closing->stripped);
    free(closing);
    *symbols = NULL;
}

/* Stored symbols win, unless they have no name, or no line and the user has pointed to more
 * files. */
static bool look_up(struct symbols *symbols, struct module_cache *cache,
                    const struct trace_code_module *module, uint64_t offset,
                    struct inline_chain *chain)
{
    bool stored = stored_symbols_find(&symbols->stored, stored_binary_key(module), offset, chain);
    const char *why_not;

    if (stored && (chain->at[0].file || (chain->at[0].function && !symbols->options.folder_count &&
                                         !symbols->options.debuginfod)))
        return true;
    if (!cache->searched) {
        cache->searched = true;
        cache->binary =
            binary_open(module, &symbols->capture->info.process, &symbols->options, &why_not);
        if (!cache->binary && !stored && symbols->options.warn)
            symbols->options.warn(
                "%s %s, so its frames show as offsets; --symbol-folder can name a copy",
                module->path, why_not);
    }
    if (cache->binary) {
        struct inline_chain found;

        binary_look_up(cache->binary, offset, &symbols->texts, &found);
        if (!stored || found.at[0].function)
            *chain = found;
    }
    return stored || cache->binary;
}

static struct location *locate(struct symbols *symbols, const struct trace_code_module *module,
                               uint64_t offset)
{
    struct module_cache *cache =
        map_entry(&symbols->modules, stored_binary_key(module), sizeof *cache);
    struct location *location = map_get(&cache->locations, offset);
    struct texts *texts = &symbols->texts;
    struct inline_chain chain;

    if (location)
        return location;
    bool known = look_up(symbols, cache, module, offset, &chain);
    if (!known)
        chain = (struct inline_chain){.count = 1};

    location = new_array(1, sizeof *location + chain.count * sizeof *location->frames);
    location->known = known;
    location->count = chain.count;
    for (size_t i = 0; i < chain.count; i++) {
        const struct source_place *place = &chain.at[i];
        struct symbol_frame *frame = &location->frames[i];

        frame->function = place->function ? texts_keep(texts, place->function) : NULL;
        frame->file = place->file ? texts_keep(texts, place->file) : NULL;
        frame->line = place->line;
        frame->module_path = texts_keep(texts, module->path);
        frame->module = basename(frame->module_path);
        frame->offset = offset;
        frame->inlined = i + 1 < chain.count;
        frame->label = frame->function
                           ? frame->function
                           : texts_take(texts, new_text("%s+0x%" PRIx64, frame->module, offset));
        classify_frame(frame, &symbols->options);
    }
    if (!location->frames->function && is_programs_frame(location->frames) && !cache->stripped) {
        cache->stripped = true;
        *APPEND(symbols->stripped, symbols->stripped_count) = (struct stripped_module){
            location->frames->module_path, texts_keep(texts, build_id_text(module).text),
            module->segment.windows};
    }
    map_put(&cache->locations, offset, location);
    return location;
}

static struct symbol_stack *symbolise(struct symbols *symbols, const struct trace_call_stack *raw)
{
    struct symbol_stack *stack = new_array(1, sizeof *stack);
    struct symbol_frame *frames = NULL;

    for (uint32_t i = 0; i < raw->depth; i++) {
        const struct trace_code_module *module = raw->frames[i].module;
        uint64_t address = raw->frames[i].address - 1;

        if (!module) {
            *APPEND(frames, stack->count) =
                (struct symbol_frame){.label = "[generated code]", .address = address};
            continue;
        }
        const struct location *location = locate(symbols, module, address - module->segment.bias);
        for (size_t j = 0; j < location->count; j++) {
            struct symbol_frame *frame = APPEND(frames, stack->count);

            *frame = location->frames[j];
            frame->address = address;
            frame->module_index = module->index;
        }
    }
    stack->cut = raw->cut || !raw->depth;
    stack->frames = frames ? must(realloc(frames, stack->count * sizeof *frames)) : NULL;
    find_site(stack, &symbols->options, &symbols->texts);
    return stack;
}

/* Interns the site together with the addresses from its first frame outwards. */
static const void *identify(struct symbols *symbols, const struct symbol_stack *stack)
{
    if (!stack->count || stack->says_nothing)
        return stack->site;
    const size_t count = stack->count - stack->site_frame;
    uint64_t *key = new_array(count + 1, sizeof *key);
    for (size_t i = 0; i < count; i++)
        key[i] = stack->frames[stack->site_frame + i].address;
    key[count] = (uintptr_t)stack->site;
    const void *identity = intern(&symbols->identities, key, (count + 1) * sizeof *key, 0);
    free(key);
    return identity;
}

static struct known_stack *known_stack(struct symbols *symbols,
                                       const struct trace_call_stack *stack)
{
    while (symbols->stack_count <= stack->index)
        APPEND(symbols->stacks, symbols->stack_count)->stack = NULL;
    return &symbols->stacks[stack->index];
}

const struct symbol_stack *symbols_stack(struct symbols *symbols,
                                         const struct trace_call_stack *stack)
{
    static const struct symbol_stack empty = {.cut = true};

    if (!stack)
        return &empty;

    struct known_stack *known = known_stack(symbols, stack);
    if (!known->stack) {
        known->stack = symbolise(symbols, stack);
        find_path(known->stack, &symbols->options, &symbols->callers, &symbols->texts);
        known->stack->identity = identify(symbols, known->stack);
        known->site = known->stack->site;
    }
    return known->stack;
}

const char *symbols_site(struct symbols *symbols, const struct trace_call_stack *stack)
{
    if (!stack)
        return NULL;

    struct known_stack *known = known_stack(symbols, stack);
    if (!known->site) {
        struct symbol_stack *whole = symbolise(symbols, stack);

        known->site = whole->site;
        free_stack(whole);
    }
    return known->site;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct stripped_module *)a)->path,
                  ((const struct stripped_module *)b)->path);
}

const struct stripped_module *symbols_stripped(struct symbols *symbols, size_t *count)
{
    if (symbols->stripped_count)
        qsort(symbols->stripped, symbols->stripped_count, sizeof *symbols->stripped, compare_paths);
    *count = symbols->stripped_count;
    return symbols->stripped;
}

void *symbols_store(const struct symbols *symbols, size_t *size)
{
    struct stored_entry *entries = NULL;
    size_t count = 0;

    for (size_t i = 0; i < symbols->modules.capacity; i++) {
        const struct module_cache *cache = symbols->modules.slots[i].value;

        for (size_t j = 0; cache && j < cache->locations.capacity; j++) {
            const struct location *location = cache->locations.slots[j].value;

            if (location && location->known)
                *APPEND(entries, count) = (struct stored_entry){symbols->modules.slots[i].key,
                                                                location->frames, location->count};
        }
    }
    void *data = stored_symbols_build(entries, count, size);
    free(entries);
    return data;
}
