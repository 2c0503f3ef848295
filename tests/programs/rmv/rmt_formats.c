/* For each VkFormat value on stdin, prints its name, RMT's layout and the swizzle. */
#include <stdio.h>
#include <stdlib.h>

#include "rmt/rmt.h"

int main(void)
{
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        uint32_t value = strtoul(line, NULL, 10);
        struct rmt_format format = rmt_format_from_vulkan(value);
        const char *name = rmt_vulkan_format_name(value);

        printf("%s %s ", name ? name : "?", rmt_format_name(format.layout));
        for (size_t i = 0; i < sizeof format.swizzle; i++)
            putchar("01XYZW"[format.swizzle[i]]);
        putchar('\n');
    }
    return 0;
}
