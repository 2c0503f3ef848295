#include "tests/programs/life/farewell.h"

static void (*last_words)(void);

void farewell_set(void (*function)(void))
{
    last_words = function;
}

__attribute__((destructor)) static void leave(void)
{
    if (last_words)
        last_words();
}
