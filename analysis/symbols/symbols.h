/* Creation stacks as people read them: frames, sites and patterns.
 *
 * Symbols come from the capture if they were stored in it, and otherwise from files on this machine
 * whose build-id is the recorded one. Nothing is looked up before it is asked for, or twice, and
 * the network is used only if the options say so. Nothing here fails: code without symbols shows as
 * module+offset.
 *
 * Every text is valid UTF-8, but not escaped for any output. Not thread-safe. */
#pragma once

#include "trace/ledger/ledger.h"
#include "trace/replay/capture.h"

/* Zeros are good defaults. The texts are borrowed, and must outlive whatever uses the options. */
struct symbol_options {
    const char **allocators; /* Patterns for frames that a site skips, beside the built-in ones. */
    const char **folders;    /* More places to look for binaries and debug files. */
    size_t allocator_count, folder_count;
    bool no_default_allocators;
    unsigned
        site_depth;  /* Function names in a site. 0 means 3, and more where sites differ beyond. */
    bool debuginfod; /* The servers in DEBUGINFOD_URLS may be asked. */
    /* If set, hears of stored symbols that are damaged, once of each binary that is missing or
     * has changed, and of debuginfod servers that fail. */
    void (*warn)(const char *format, ...) __attribute__((format(printf, 1, 2)));
};

struct symbol_frame {
    const char *label;       /* `function`, else "libfoo.so+0x1a2b", else "[generated code]". */
    const char *function;    /* Demangled, without parameters or a compiler's suffixes; or NULL. */
    const char *file;        /* Or NULL. */
    const char *module;      /* The binary's file name, or NULL for generated code. */
    const char *module_path; /* The same with its folder. */
    uint64_t address;        /* Within the call, at run time: the return address less 1. */
    uint64_t offset;         /* The same as an address in the ELF file, as addr2line takes it. */
    uint32_t line;           /* Or 0. */
    uint32_t module_index;   /* In ledger->modules, if there is a module. */
    bool inlined;            /* Into the next frame, which has the same address. */
    bool is_allocator;       /* It allocates for its caller, so a site skips it. */
    bool is_runtime;         /* It starts a program or a thread, so a site ends before it. */
};

struct symbol_stack {
    /* "make_texture < load_level < main". Equal sites are the same pointer, and a site survives
     * rebuilds as long as its frames have symbols. NULL only if there are no frames. */
    const char *site;
    /* Innermost first, without the frames of the Vulkan loader and of layers. */
    const struct symbol_frame *frames;
    size_t count;
    size_t site_frame; /* Where the site starts: the frames before it are an allocator's. */
    /* The same pointer for stacks that differ only within allocators. */
    const void *identity;
    /* All its function names, as the site has the first few. NULL only if that is. */
    const char *path;
    bool says_nothing; /* It starts in a foreign-function interface, whatever the program did. */
    bool cut;          /* Frames may be missing, or all are, as for an object without a stack. */
    const struct caller *outermost; /* Private. */
};

/* Whether its site tells where in the program an object was made. */
static inline bool symbol_stack_has_site(const struct symbol_stack *stack)
{
    return stack->site && !stack->says_nothing;
}

/* The innermost frame of its site, or NULL if it has none. */
static inline const struct symbol_frame *symbol_stack_site_frame(const struct symbol_stack *stack)
{
    return stack->site ? &stack->frames[stack->site_frame] : NULL;
}

/* The site, and then the further names that tell the stack from the others that have been looked
 * up: "allocate < create < upload < ... < load_weights". Lasts as the stack does. */
const char *symbol_stack_label(const struct symbol_stack *stack);

/* A binary with code that has no names, which sites therefore show as offsets. */
struct stripped_module {
    const char *path;
    const char *build_id; /* In hexadecimal. May be empty. */
    bool windows;
};

struct symbols;

/* `capture` must outlive the result. `options` may be NULL. */
struct symbols *symbols_open(const struct trace_capture *capture,
                             const struct symbol_options *options);

/* Accepts NULL. A few of its debug files stay open for the next capture. */
void symbols_close(struct symbols **symbols);

/* Closes those. Call it if they may be overwritten, or before other options are used. */
void symbols_forget_files(void);

/* `stack` may come from any ledger of the capture, and need not outlive the call. NULL, as
 * trace_ledger_stack() returns for an object without one, gives an empty stack. The result and its
 * texts last until symbols_close(). After the first time this is an array look-up. */
const struct symbol_stack *symbols_stack(struct symbols *symbols,
                                         const struct trace_call_stack *stack);

/* The same stack's site, without keeping its frames in memory. */
const char *symbols_site(struct symbols *symbols, const struct trace_call_stack *stack);

/* Those among the stacks that have been looked up so far, by path. */
const struct stripped_module *symbols_stripped(struct symbols *symbols, size_t *count);

/* The creation stack of an object of that ledger. */
static inline const struct symbol_stack *symbols_of(struct symbols *symbols,
                                                    const struct trace_ledger *ledger,
                                                    const struct trace_object *object)
{
    return symbols_stack(symbols, trace_ledger_stack(ledger, object->as.created.stack));
}

/* Whether the pattern covers the whole text. `*` is any run of characters, `?` is any one, and `\`
 * makes the next one plain. Brackets are plain, as in "operator[]". */
bool pattern_matches(const char *pattern, const char *text);

bool any_pattern_matches(const char *const *patterns, size_t count, const char *text);

/* Whether the pattern matches the label, module, file or "file:line". A file matches by its whole
 * path or by what follows any of its slashes. */
bool symbol_frame_matches(const struct symbol_frame *frame, const char *pattern);

/* Whether the pattern matches the site or any frame, an allocator's too. */
bool symbol_stack_matches(const struct symbol_stack *stack, const char *pattern);

/* Why a stack might match although no frame that is known does. Later ones are greater doubts. */
enum stack_doubt {
    DOUBT_NONE,
    DOUBT_NO_DEBUG_INFO, /* A frame has only a symbol, so its file and inlined calls are unknown. */
    DOUBT_UNNAMED,       /* A frame has no name: its binary is stripped or missing, or generated. */
    DOUBT_CUT,           /* The outer frames are missing. */
    DOUBT_NO_STACK,      /* None was recorded. */
};

struct stack_match {
    enum match_answer {
        MATCH_NO,
        MATCH_MAYBE,
        MATCH_YES,
    } answer;
    enum stack_doubt doubt;           /* For MATCH_MAYBE: the greatest. */
    const struct symbol_frame *frame; /* The innermost one with that doubt, or NULL. */
};

/* As symbol_stack_matches(), but MATCH_NO only if nothing that is unknown could match. A limit must
 * hold with the MATCH_MAYBE objects counted, and a suppression needs MATCH_YES.
 *
 * These frames leave no doubt, so a program with debug information has none on a stripped system:
 * - any frame, if the pattern is that of a module or an offset, such as "libfoo.so*";
 * - the C library's, and the code that starts a program or a thread;
 * - those in the libraries of drivers, the loader, Wine and the built-in allocators, unless the
 *   pattern is for their code, as "zink_*" and "dxvk::*" are.
 * Any other library may be the one that the pattern is about, even if --allocator names it. */
struct stack_match symbol_stack_may_match(const struct symbol_stack *stack, const char *pattern);

/* All that has been looked up so far, in the form of stored.h, for the caller to free. */
void *symbols_store(const struct symbols *symbols, size_t *size);
