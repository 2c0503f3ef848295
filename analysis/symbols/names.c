#include "analysis/symbols/names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/text/slice.h"

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

/* Loaded on first use, so that the command needs no C++ runtime. Returns NULL if it cannot. */
static char *demangle(const char *symbol)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
    static demangler *function;
    static size_t tried;
    int status;

    while (!function && tried < LENGTH(runtimes)) {
        void *library = dlopen(runtimes[tried++], RTLD_LAZY | RTLD_LOCAL);

        if (library)
            function = (demangler *)dlsym(library, "__cxa_demangle");
    }
    return function ? function(symbol, NULL, NULL, &status) : NULL;
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* The length of "operator<<" or the like at `at`, whose brackets do not pair; or 0. */
static size_t operator_length(const char *name, const char *at)
{
    const size_t word = strlen("operator");

    if (!starts_with(at, "operator") || (at > name && is_in_word(at[-1])) || is_in_word(at[word]))
        return 0;
    if (starts_with(at + word, "()") || starts_with(at + word, "[]"))
        return word + 2;
    return word + strspn(at + word, "+-*/%^&|~!=<>,");
}

static bool is_qualifier(const char *at)
{
    return (starts_with(at, "const") && !is_in_word(at[5])) ||
           (starts_with(at, "volatile") && !is_in_word(at[8])) || *at == '&';
}

/* "void ns::f<int>(int) const" becomes "ns::f<int>". The name starts after the last space outside
 * brackets, and ends at the last parenthesis opened there. Microsoft's names have `such
 * brackets' too. */
static void trim_signature(char *name)
{
    char *start = name, *end = NULL;
    bool in_operator = false;
    int depth = 0;

    for (char *at = name; *at; at++) {
        size_t length = operator_length(name, at);

        if (length) {
            in_operator |= depth == 0;
            at += length - 1;
        } else if (strchr("<([{`", *at)) {
            if (depth++ == 0 && *at == '(')
                end = at;
        } else if (strchr(">)]}'", *at)) {
            depth -= depth > 0 && !(*at == '>' && at[-1] == '-');
        } else if (*at == ' ' && depth == 0 && !in_operator && !is_qualifier(at + 1)) {
            start = at + 1;
        }
    }
    if (end && end > start)
        *end = '\0';
    memmove(name, start, strlen(start) + 1);
}

/* Rust's first mangling scheme passes for C++, and ends in "::h" and 16 hexadecimal digits. */
static bool cut_rust_hash(char *name)
{
    size_t length = strlen(name);

    if (length <= 19 || !starts_with(name + length - 19, "::h") ||
        strspn(name + length - 16, "0123456789abcdef") != 16)
        return false;
    name[length - 19] = '\0';
    return true;
}

static void unescape_rust(char *name)
{
    static const struct {
        const char *code, *plain;
    } escapes[] = {
        {"..", "::"},   {"$LT$", "<"},  {"$GT$", ">"},  {"$LP$", "("},  {"$RP$", ")"},
        {"$RF$", "&"},  {"$BP$", "*"},  {"$C$", ","},   {"$u20$", " "}, {"$u5b$", "["},
        {"$u5d$", "]"}, {"$u7b$", "{"}, {"$u7d$", "}"}, {"$u2b$", "+"}, {"$u3b$", ";"},
    };
    char *out = name;

    for (const char *at = name; *at;) {
        size_t i = 0;

        at += starts_with(at, "_$") && (out == name || out[-1] == ':');
        while (i < LENGTH(escapes) && !starts_with(at, escapes[i].code))
            i++;
        if (i < LENGTH(escapes)) {
            out = mempcpy(out, escapes[i].plain, strlen(escapes[i].plain));
            at += strlen(escapes[i].code);
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
}

/* Other dots stay: Go, Zig and Rust have them inside names. */
static void cut_suffixes(char *symbol)
{
    static const char *const suffixes[] = {
        "@",          ".cold",  ".constprop.", ".isra.",   ".llvm.",        ".localalias",
        ".lto_priv.", ".part.", ".__uniq.",    ".__part.", ".specialized.",
    };

    for (size_t i = 0; i < LENGTH(suffixes); i++) {
        char *found = strstr(symbol, suffixes[i]);

        if (found && found != symbol)
            *found = '\0';
    }
}

char *function_name(const char *symbol)
{
    char *plain = must(strdup(symbol));

    if (*plain != '?') /* Microsoft's mangling, which is full of "@". */
        cut_suffixes(plain);
    char *name = starts_with(plain, "_Z") ? demangle(plain) : NULL;
    if (!name)
        return plain;
    free(plain);
    if (cut_rust_hash(name))
        unescape_rust(name);
    else
        trim_signature(name);
    return name;
}

char *function_name_of_signature(const char *signature)
{
    /* How GNU's and LLVM's demanglers show a suffix such as ".isra.0". */
    const char *suffix = strstr(signature, " [clone");
    if (!suffix)
        suffix = strstr(signature, " (.");

    char *plain = must(strndup(signature, suffix ? (size_t)(suffix - signature) : SIZE_MAX));
    char *name = function_name(plain);
    free(plain);
    if (!cut_rust_hash(name))
        trim_signature(name);
    return name;
}
