/* Between text and the members of struct settings. */
#include "settings/sources.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/text/size.h"

static const char *parse_bool(struct slice word, bool *value)
{
    uint64_t number;

    *value = slice_is(word, "true") || slice_is(word, "on") || slice_is(word, "yes");
    if (*value || slice_is(word, "false") || slice_is(word, "off") || slice_is(word, "no"))
        return NULL;
    slice_take(&word, "-");
    if (!slice_take_number(&word, &number) || word.at != word.end)
        return "neither true nor false";
    *value = number != 0;
    return NULL;
}

static const char *check_patterns(const char *text)
{
    bool any = false;

    for (struct slice rest = slice_of(text); rest.at < rest.end;) {
        struct slice pattern = slice_trim(slice_split(&rest, ","));

        if (slice_length(pattern) > NAME_MAX)
            return "longer than a program's name can be";
        if (slice_contains(pattern, "/"))
            return "a program is matched by its name alone; leave out the folder";
        any |= slice_length(pattern) > 0;
    }
    return any ? NULL : "names no program";
}

bool settings_match_process(const struct settings *settings, const char *name)
{
    for (struct slice rest = slice_of(settings->process); rest.at < rest.end;) {
        struct slice item = slice_trim(slice_split(&rest, ","));
        char pattern[NAME_MAX + 1];

        snprintf(pattern, sizeof(pattern), "%.*s", (int)slice_length(item), item.at);
        /* The plain comparison finds a name such as `Game [beta]`, typed as it is. */
        if (slice_is(item, name) || fnmatch(pattern, name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static const struct {
    const char *name;
    int number;
    bool usable; /* not if it cannot be handled, or if returning from a handler hides a crash */
} signals[] = {
    {"USR1", SIGUSR1, true},   {"USR2", SIGUSR2, true},     {"HUP", SIGHUP, true},
    {"INT", SIGINT, true},     {"QUIT", SIGQUIT, true},     {"TERM", SIGTERM, true},
    {"ALRM", SIGALRM, true},   {"VTALRM", SIGVTALRM, true}, {"PROF", SIGPROF, true},
    {"WINCH", SIGWINCH, true}, {"URG", SIGURG, true},       {"IO", SIGIO, true},
    {"PWR", SIGPWR, true},     {"CONT", SIGCONT, true},     {"TSTP", SIGTSTP, true},
    {"XCPU", SIGXCPU, true},   {"KILL", SIGKILL, false},    {"STOP", SIGSTOP, false},
    {"SEGV", SIGSEGV, false},  {"BUS", SIGBUS, false},      {"FPE", SIGFPE, false},
    {"ILL", SIGILL, false},    {"ABRT", SIGABRT, false},    {"TRAP", SIGTRAP, false},
    {"SYS", SIGSYS, false},    {"PIPE", SIGPIPE, false},    {"CHLD", SIGCHLD, false},
    {"XFSZ", SIGXFSZ, false},  {"TTIN", SIGTTIN, false},    {"TTOU", SIGTTOU, false},
};

/* The number that `name` stands for, 0 for none, or -1. */
static int signal_number(struct slice name)
{
    uint64_t number = 0;
    int base = 0, direction = 1;

    if (slice_is(name, "") || slice_is(name, "none") || slice_is(name, "off"))
        return 0;
    slice_take(&name, "sig");
    for (size_t i = 0; i < LENGTH(signals); i++) {
        if (slice_is(name, signals[i].name))
            return signals[i].number;
    }
    if (slice_is(name, "rtmin") || slice_is(name, "rtmax"))
        return slice_is(name, "rtmin") ? SIGRTMIN : SIGRTMAX;
    if (slice_take(&name, "rtmin+")) {
        base = SIGRTMIN;
    } else if (slice_take(&name, "rtmax-")) {
        base = SIGRTMAX;
        direction = -1;
    }
    if (!slice_take_number(&name, &number) || name.at != name.end ||
        number > (uint64_t)(SIGRTMAX - (base ? SIGRTMIN : 0)))
        return -1;
    return base + direction * (int)number;
}

static const char *parse_signal(struct slice name, int *value)
{
    int number = signal_number(name);
    bool usable = number == 0 || number >= SIGRTMIN;

    if (number < 0)
        return "not a signal; try USR1, USR2 or RTMIN+3";
    for (size_t i = 0; i < LENGTH(signals); i++)
        usable |= signals[i].number == number && signals[i].usable;
    if (!usable)
        return "that signal cannot serve as a trigger; try USR1, USR2 or RTMIN+3";
    *value = number;
    return NULL;
}

static void format_signal(int number, char *text, size_t size)
{
    const char *name = "";

    for (size_t i = 0; i < LENGTH(signals); i++) {
        if (signals[i].number == number)
            name = signals[i].name;
    }
    if (number >= SIGRTMIN)
        snprintf(text, size, "RTMIN+%d", number - SIGRTMIN);
    else
        snprintf(text, size, "%s", name);
}

static const char *parse_history_size(const char *text, uint64_t *value)
{
    uint64_t bytes = 0;
    const char *problem = size_parse(text, &bytes);

    if (problem)
        return problem;
    if (bytes < 1000000) /* Whoever types `1MB` means the minimum. */
        return "less than the minimum of 1 MiB";
    *value = larger(bytes, SETTINGS_MIN_HISTORY);
    return NULL;
}

static void format_size(uint64_t number, char *text, size_t size)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;

    for (; number % 1024 == 0 && unit + 1 < LENGTH(units); unit++)
        number /= 1024;
    snprintf(text, size, "%" PRIu64 "%s", number, units[unit]);
}

static const char *const levels[] = {
    [LOG_LEVEL_NONE] = "none", [LOG_LEVEL_ERROR] = "error", [LOG_LEVEL_WARNING] = "warning",
    [LOG_LEVEL_INFO] = "info", [LOG_LEVEL_DEBUG] = "debug",
};

static const char *parse_level(struct slice word, enum log_level *value)
{
    if (slice_is(word, "warn")) /* as Khronos's layers and the loader spell it */
        word = slice_of("warning");
    for (size_t level = 0; level < LENGTH(levels); level++) {
        if (slice_is(word, levels[level])) {
            *value = (enum log_level)level;
            return NULL;
        }
    }
    return "not one of none, error, warning, info and debug";
}

const char *setting_store(const struct setting *setting, const char *text,
                          struct settings *settings)
{
    void *value = (char *)settings + setting->offset;

    if (strnlen(text, SETTINGS_TEXT_MAX) == SETTINGS_TEXT_MAX)
        return "longer than 4095 bytes";

    const struct slice word = slice_trim(slice_of(text));
    switch (setting->type) {
    case SETTING_TYPE_BOOL:
        return parse_bool(word, value);
    case SETTING_TYPE_FRAMES:
        return frame_set_parse(text, value);
    case SETTING_TYPE_SIGNAL:
        return parse_signal(word, value);
    case SETTING_TYPE_KEY:
        return hotkey_parse(word, value);
    case SETTING_TYPE_SIZE:
        return parse_history_size(text, value);
    case SETTING_TYPE_LEVEL:
        return parse_level(word, value);
    case SETTING_TYPE_PATH:
    case SETTING_TYPE_PATTERNS:
    case SETTING_TYPE_TEXT:
        memcpy(value, text, strlen(text) + 1);
    }
    return setting->type == SETTING_TYPE_PATTERNS ? check_patterns(text) : NULL;
}

const char *setting_check(const struct setting *setting, const char *value)
{
    return setting_store(setting, value, &(struct settings){0});
}

void setting_format(const struct setting *setting, const struct settings *settings, char *text,
                    size_t size)
{
    const void *value = (const char *)settings + setting->offset;

    switch (setting->type) {
    case SETTING_TYPE_BOOL:
        snprintf(text, size, "%s", *(const bool *)value ? "true" : "false");
        break;
    case SETTING_TYPE_FRAMES:
        frame_set_format(value, text, size);
        break;
    case SETTING_TYPE_SIGNAL:
        format_signal(*(const int *)value, text, size);
        break;
    case SETTING_TYPE_KEY:
        hotkey_format(value, text, size);
        break;
    case SETTING_TYPE_SIZE:
        format_size(*(const uint64_t *)value, text, size);
        break;
    case SETTING_TYPE_LEVEL:
        snprintf(text, size, "%s", levels[*(const enum log_level *)value]);
        break;
    case SETTING_TYPE_PATH:
    case SETTING_TYPE_PATTERNS:
    case SETTING_TYPE_TEXT:
        snprintf(text, size, "%s", (const char *)value);
    }
}
