/* Stands in for the layer's sandbox.c where the unwinder is built alone. */
#include "layer/process/sandbox.h"

bool sandbox_allows_open(void)
{
    return true;
}
