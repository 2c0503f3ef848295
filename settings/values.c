#include "settings/values.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/text/size.h"
#include "base/text/slice.h"

/* Each parse_ function takes a NULL `value` to mean that it only checks. */

static const char *parse_bool(const char *text, void *value)
{
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes"};
    struct slice word = slice_trim(slice_of(text));
    uint64_t number = 0;

    while (number < LENGTH(words) && !slice_is(word, words[number]))
        number++;
    if (number < LENGTH(words)) {
        number %= 2;
    } else {
        slice_take(&word, "-");
        if (!slice_take_number(&word, &number) || word.at != word.end)
            return "neither true nor false";
    }
    if (value)
        *(bool *)value = number;
    return NULL;
}

static void format_bool(const void *value, char *text, size_t size)
{
    snprintf(text, size, "%s", *(const bool *)value ? "true" : "false");
}

static const char *parse_text(const char *text, void *value)
{
    if (value)
        memcpy(value, text, strlen(text) + 1);
    return NULL;
}

static void format_text(const void *value, char *text, size_t size)
{
    snprintf(text, size, "%s", (const char *)value);
}

static const char *parse_patterns(const char *text, void *value)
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
    return any ? parse_text(text, value) : "names no program";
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

static const char *parse_frames(const char *text, void *value)
{
    return frame_set_parse(text, value);
}

static void format_frames(const void *value, char *text, size_t size)
{
    frame_set_format(value, text, size);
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

static const char *parse_signal(const char *text, void *value)
{
    int number = signal_number(slice_trim(slice_of(text)));
    bool usable = number == 0 || number >= SIGRTMIN;

    if (number < 0)
        return "not a signal; try USR1, USR2 or RTMIN+3";
    for (size_t i = 0; i < LENGTH(signals); i++)
        usable |= signals[i].number == number && signals[i].usable;
    if (!usable)
        return "that signal cannot serve as a trigger; try USR1, USR2 or RTMIN+3";
    if (value)
        *(int *)value = number;
    return NULL;
}

static void format_signal(const void *value, char *text, size_t size)
{
    int number = *(const int *)value;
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

static const char *parse_history_size(const char *text, void *value)
{
    uint64_t bytes = 0;
    const char *problem = size_parse(text, &bytes);

    if (problem)
        return problem;
    if (bytes < 1000000) /* Whoever types `1MB` means the minimum. */
        return "less than the minimum of 1 MiB";
    if (value)
        *(uint64_t *)value = bytes < SETTINGS_MIN_HISTORY ? SETTINGS_MIN_HISTORY : bytes;
    return NULL;
}

static void format_size(const void *value, char *text, size_t size)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB", "TiB"};
    uint64_t number = *(const uint64_t *)value;
    size_t unit = 0;

    for (; number % 1024 == 0 && unit + 1 < LENGTH(units); unit++)
        number /= 1024;
    snprintf(text, size, "%" PRIu64 "%s", number, units[unit]);
}

static const char *const levels[] = {
    [LOG_LEVEL_NONE] = "none", [LOG_LEVEL_ERROR] = "error", [LOG_LEVEL_WARNING] = "warning",
    [LOG_LEVEL_INFO] = "info", [LOG_LEVEL_DEBUG] = "debug",
};

static const char *parse_level(const char *text, void *value)
{
    struct slice word = slice_trim(slice_of(text));

    if (slice_is(word, "warn")) /* as Khronos's layers and the loader spell it */
        word = slice_of("warning");
    for (size_t level = 0; level < LENGTH(levels); level++) {
        if (slice_is(word, levels[level])) {
            if (value)
                *(enum log_level *)value = (enum log_level)level;
            return NULL;
        }
    }
    return "not one of none, error, warning, info and debug";
}

static void format_level(const void *value, char *text, size_t size)
{
    snprintf(text, size, "%s", levels[*(const enum log_level *)value]);
}

static const struct {
    const char *(*parse)(const char *text, void *value);
    void (*format)(const void *value, char *text, size_t size);
} types[] = {
    [SETTING_TYPE_BOOL] = {parse_bool, format_bool},
    [SETTING_TYPE_PATH] = {parse_text, format_text},
    [SETTING_TYPE_FRAMES] = {parse_frames, format_frames},
    [SETTING_TYPE_SIGNAL] = {parse_signal, format_signal},
    [SETTING_TYPE_SIZE] = {parse_history_size, format_size},
    [SETTING_TYPE_PATTERNS] = {parse_patterns, format_text},
    [SETTING_TYPE_LEVEL] = {parse_level, format_level},
};

const char *setting_store(const struct setting *setting, const char *text,
                          struct settings *settings)
{
    if (strnlen(text, SETTINGS_TEXT_MAX) == SETTINGS_TEXT_MAX)
        return "longer than 4095 bytes";
    return types[setting->type].parse(text, settings ? (char *)settings + setting->offset : NULL);
}

const char *setting_check(const struct setting *setting, const char *value)
{
    return setting_store(setting, value, NULL);
}

void setting_format(const struct setting *setting, const struct settings *settings, char *text,
                    size_t size)
{
    types[setting->type].format((const char *)settings + setting->offset, text, size);
}
