/* Calls back through a frame of WORDS words, at the same address whatever their number. */
long relay(long (*callback)(void));

#define PASTE(a, b) a##b
#define THROUGH(words) PASTE(through_, words)

static __attribute__((noinline)) long THROUGH(WORDS)(long (*callback)(void))
{
    volatile long words[WORDS];

    for (volatile int i = 0; i < WORDS; i++)
        words[i] = 0x1234;
    return callback() + words[0];
}

long relay(long (*callback)(void))
{
    return THROUGH(WORDS)(callback) - 0x1234;
}
