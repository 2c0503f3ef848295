#include "cli/tracing/libraries.h"

#include <dlfcn.h>

#include "base/program/message.h"

struct ftrace_functions ftrace;

/* On failure, dlerror() has the reason. */
static bool find_functions(void)
{
#define X(name) &&(ftrace.name = dlsym(library, #name))
    void *library = dlopen("libtraceevent.so.1", RTLD_NOW);
    if (!(library TRACEEVENT_FUNCTIONS(X)))
        return false;
    library = dlopen("libtracefs.so.1", RTLD_NOW);
    return library TRACEFS_FUNCTIONS(X);
#undef X
}

bool ftrace_load(void)
{
    if (find_functions())
        return true;
    say_error("--page-tables needs libtracefs and libtraceevent: %s", dlerror());
    say("install the packages libtracefs1 and libtraceevent1 (Debian, Ubuntu), or libtracefs and "
        "libtraceevent (Arch, Fedora)");
    return false;
}
