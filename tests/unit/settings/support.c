#include "tests/unit/settings/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system/file.h"

static char scratch[PATH_MAX];

int enter_scratch_folder(void **state)
{
    char name[] = "/tmp/vkrmv-settings-XXXXXX";

    return !mkdtemp(name) || !realpath(name, scratch) || chdir(scratch) || clearenv() ||
           setenv("HOME", scratch, 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

int leave_scratch_folder(void **state)
{
    return chdir("/") || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static char path[2 * PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s", scratch, name);
    return path;
}

void write_file(const char *path, const char *text)
{
    assert_int_equal(file_make_folders(path), 0);

    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}

uint64_t random_below(uint64_t limit)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + 1;
    return (state >> 16) % limit;
}
