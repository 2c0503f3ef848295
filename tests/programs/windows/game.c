/* game.exe [terminate | crash | plugins DLL...]
 *
 * Leaks five decals of 1 MiB on its first thread and three of 4 MiB on a second. Then it ends as
 * asked, or has each DLL in turn leak a texture. */
#include "game.h"

#include <string.h>
#include <windows.h>

static volatile unsigned decals;

static NOINLINE void spawn_decal(void)
{
    make_texture(512, "decal"); /* LEAK spawn_decal */
    decals++;
}

static inline __attribute__((always_inline)) void stream_decal(void)
{
    make_texture(1024, "streamed"); /* LEAK stream_decal */
}

/* Its frame grows, so it is found by the frame pointer. */
static DWORD WINAPI stream(void *count)
{
    volatile char *scratch = __builtin_alloca(5000 + decals);

    for (scratch[0] = 0; scratch[0] < *(int *)count; scratch[0]++)
        stream_decal();
    return 0;
}

static NOINLINE void run_plugin(const char *path)
{
    HMODULE plugin = LoadLibraryA(path);

    CHECK(plugin);
    ((void (*)(void *))(void (*)(void))GetProcAddress(plugin, "plugin_run"))(make_texture);
    printf("%p\n", (void *)plugin);
    CHECK(FreeLibrary(plugin));
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";

    open_device();
    void *level = make_texture(2048, "level");
    while (decals < 5)
        spawn_decal();
    WaitForSingleObject(CreateThread(NULL, 0, stream, &(int){3}, 0, NULL), INFINITE);
    free_texture(level);

    if (!strcmp(mode, "terminate"))
        TerminateProcess(GetCurrentProcess(), 0);
    if (!strcmp(mode, "crash"))
        __builtin_trap();
    for (int i = 2; i < count; i++)
        run_plugin(words[i]);
    close_device();
    return 0;
}
