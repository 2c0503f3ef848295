#include "layer/process/process.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "layer/process/log.h"
#include "settings/program.h"

#define MAX_WARNINGS 64

static struct settings settings;
static char starting_folder[PATH_MAX];
static char *warnings_given[MAX_WARNINGS];
PER_PROCESS static char output[PATH_MAX];

void process_reset(void)
{
    /* The linker defines these two for a section whose name is an identifier. */
    extern char section_start[] __asm__("__start_vkrmv_per_process");
    extern char section_end[] __asm__("__stop_vkrmv_per_process");
    memset(section_start, 0, (uintptr_t)section_end - (uintptr_t)section_start);
}

void process_note_folder(void)
{
    if (!getcwd(starting_folder, sizeof starting_folder))
        *starting_folder = 0;
}

static void warn_once(void *context, const char *message)
{
    size_t i = 0;
    for (; i < MAX_WARNINGS && warnings_given[i]; i++) {
        if (!strcmp(warnings_given[i], message))
            return;
    }
    if (i < MAX_WARNINGS)
        warnings_given[i] = strdup(message);
    log_set_level(settings.log_level);
    if (process_is_selected())
        log_message(LOG_LEVEL_WARNING, "%s", message);
}

void process_load_settings(const void *chain)
{
    settings_load(&settings, chain, warn_once, NULL);
    log_set_level(settings.log_level);
}

const struct settings *process_settings(void)
{
    return &settings;
}

bool process_is_selected(void)
{
    return settings_match_process(&settings, program_name().text);
}

struct output_context process_path_context(void)
{
    return (struct output_context){
        .folder = *starting_folder ? starting_folder : NULL,
        .pid = getpid(),
        .time = time(NULL),
        .label = settings.label,
    };
}

const char *process_output(struct error *error)
{
    if (*output)
        return output;

    const struct output_context context = process_path_context();
    const bool falls_back = output_falls_back(&settings, context.folder);
    const char *pattern = falls_back ? OUTPUT_FALLBACK : settings.output;
    const int result = output_path(output, sizeof output, pattern, &context);
    if (!result && falls_back)
        log_message(LOG_LEVEL_WARNING, "cannot write in %s, so the capture goes to %s",
                    context.folder ? context.folder : "the working folder", output);
    if (!result)
        return output;
    *output = 0;
    error_set_errno(error, -result, "cannot use the output \"%s\"", pattern);
    return NULL;
}
