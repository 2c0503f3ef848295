#include "layer/loader/chain.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

bool extension_list_has(const struct extension_list *list, const char *name)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (!strcmp(list->names[i], name))
            return true;
    }
    return false;
}

bool extension_list_add(struct extension_list *list, const char *name)
{
    if (extension_list_has(list, name))
        return true;
    const char **names = calloc(list->count + 1, sizeof *names);
    if (!names)
        return false;
    for (uint32_t i = 0; i < list->count; i++)
        names[i] = list->names[i];
    names[list->count] = name;
    free(list->owned);
    *list = (struct extension_list){names, list->count + 1, names};
    return true;
}

bool is_our_layer(PFN_vkGetInstanceProcAddr function)
{
    Dl_info info;
    return dladdr((void *)function, &info) && info.dli_fname &&
           strstr(info.dli_fname, "libVkLayer_vkrmv_capture");
}
