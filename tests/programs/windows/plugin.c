/* A DLL that leaks a texture through a frame of WORDS words, in a function that it does not export.
 * Its code has the same addresses whatever their number. */
typedef void *maker(unsigned side, const char *name);

static void hidden(maker *make);

__declspec(dllexport) void plugin_run(maker *make)
{
    hidden(make);
    __asm__ volatile("nop");
}

static __attribute__((noinline)) void hidden(maker *make)
{
    volatile long long words[WORDS];

    words[0] = make(WORDS, "plugin") != 0;
    words[1] = words[0];
}
