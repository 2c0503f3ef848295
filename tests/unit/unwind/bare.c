/* Built with frame pointers and without unwind tables. */
long bare(long (*callback)(void), int depth);

static volatile long zero;

__attribute__((noinline)) long bare(long (*callback)(void), int depth)
{
    long result = depth > 1 ? bare(callback, depth - 1) : callback();

    zero = 0;
    return result;
}
