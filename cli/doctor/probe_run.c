#include "cli/doctor/probe_run.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "settings/settings.h"
#include "trace/run_log.h"

/* An empty variable counts as unset, so each setting needs a real value to hide the user's file. */
static void hide_settings(enum probe_way way)
{
    static const char *const values[SETTING_COUNT] = {
        [SETTING_FRAMES] = "0",         [SETTING_TRIGGER_SIGNAL] = "none",
        [SETTING_TRIGGER_KEY] = "none", [SETTING_STACKS] = "true",
        [SETTING_LOG_LEVEL] = "error",
    };

    for (size_t i = 0; i < SETTING_COUNT; i++)
        setenv(settings_table[i].variable, values[i] ? values[i] : settings_table[i].default_text,
               1);
    if (way != PROBE_AS_RUN)
        setenv(settings_table[SETTING_CAPTURE_AT_EXIT].variable, "false", 1);
    unsetenv(TRACE_RUN_LOG_VARIABLE);
}

/* Returns NULL, or why the layer cannot be switched on. */
static const char *switch_on(enum probe_way way, const struct layer_location *location)
{
    static const char *const layer_variables[] = {"VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_ENABLE",
                                                  "VK_LAYER_PATH", "VK_ADD_LAYER_PATH",
                                                  "VK_ADD_IMPLICIT_LAYER_PATH"};

    switch (way) {
    case PROBE_AS_RUN:
        return locate_enable_layer(location);
    case PROBE_BY_VARIABLE:
        unsetenv("VKRMV");
        setenv("VK_INSTANCE_LAYERS", SETTINGS_LAYER_NAME, 1);
        break;
    case PROBE_IMPLICIT:
        for (size_t i = 0; i < LENGTH(layer_variables); i++)
            unsetenv(layer_variables[i]);
        setenv("VKRMV", "1", 1);
        break;
    case PROBE_AS_IS:
    case PROBE_GPUS:
        break;
    }
    return NULL;
}

/* The probe stays in the working folder, where the user's relative search paths start. */
static void place_in_folder(enum setting_id id, const char *folder, const char *name)
{
    char *path = new_array(2 * strlen(folder) + strlen(name) + 2, 1), *end = path;

    for (; *folder; folder++) {
        if (*folder == '%')
            *end++ = '%';
        *end++ = *folder;
    }
    sprintf(end, "/%s", name);
    setenv(settings_table[id].variable, path, 1);
    free(path);
}

static _Noreturn void become_probe(const struct probe_result *result, const char *probe,
                                   const struct layer_location *location, enum probe_way way,
                                   int log)
{
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    hide_settings(way);
    place_in_folder(SETTING_OUTPUT, result->folder, "");
    place_in_folder(SETTING_TRIGGER_FILE, result->folder, "trigger");

    const char *problem = switch_on(way, location);
    if (!problem) {
        alarm(PROBE_SECONDS); /* Outlives exec, and ends a probe that hangs. */
        execl(probe, probe, way == PROBE_AS_RUN || way == PROBE_GPUS ? "--gpus" : NULL, NULL);
        problem = strerror(errno);
    }
    dprintf(STDOUT_FILENO, "not-started %s\n", problem);
    _exit(EXIT_FAILURE);
}

static void read_lines(struct probe_result *result, FILE *log)
{
    char *line = NULL;
    size_t size = 0;

    rewind(log);
    while (getline(&line, &size, log) > 0)
        *APPEND(result->lines, result->line_count) =
            new_text("%.*s", (int)strcspn(line, "\n"), line);
    free(line);
}

void probe_run(struct probe_result *result, const char *probe,
               const struct layer_location *location, enum probe_way way)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = new_text("%s/vkrmv-doctor-XXXXXX", temporary && *temporary ? temporary : "/tmp");

    *result = (struct probe_result){.folder = mkdtemp(folder)};
    FILE *log = result->folder ? tmpfile() : NULL;
    pid_t child = log && fflush(stdout) == 0 ? fork() : -1;
    int status = 0;

    if (child == 0)
        become_probe(result, probe, location, way, fileno(log));
    if (child < 0) {
        *APPEND(result->lines, result->line_count) =
            new_text("not-started %s: %s", folder, strerror(errno));
    } else {
        waitpid(child, &status, 0);
        result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        read_lines(result, log);
    }
    if (log)
        fclose(log);
    if (!result->folder)
        free(folder);
}

const char *probe_match(const char *line, const char *word)
{
    size_t length = strlen(word);

    if (strncmp(line, word, length) != 0 || (line[length] && line[length] != ' '))
        return NULL;
    return line + length + (line[length] == ' ');
}

const char *probe_fact(const struct probe_result *result, const char *word)
{
    const char *rest = NULL;

    for (size_t i = 0; i < result->line_count && !rest; i++)
        rest = probe_match(result->lines[i], word);
    return rest;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    remove(path);
    return 0;
}

void probe_result_free(struct probe_result *result)
{
    if (result->folder)
        nftw(result->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    for (size_t i = 0; i < result->line_count; i++)
        free(result->lines[i]);
    free(result->lines);
    free(result->folder);
}
