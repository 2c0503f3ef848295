#include "tests/shims/faults/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_layer_code(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname &&
           (strstr(info.dli_fname, "libVkLayer_vkrmv") || strstr(info.dli_fname, "libzstd"));
}

void leave_mark(const char *variable)
{
    const char *path = getenv(variable);
    const int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0644) : -1;
    if (path && (write(file, ".", 1) != 1 || close(file)))
        abort();
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    static atomic_long started;
    const char *most = getenv("FAULT_THREADS");
    if (most && FROM_LAYER() && started++ >= strtol(most, NULL, 10))
        return EAGAIN;
    return REAL(pthread_create)(thread, attributes, run, argument);
}

int fcntl64(int file, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    while (command == F_OFD_GETLK && getenv("FAULT_LINGER")) {
        struct flock64 lock = *(struct flock64 *)argument;
        if (REAL(fcntl64)(file, command, &lock) || lock.l_type == F_UNLCK)
            break;
        leave_mark("FAULT_LINGER");
        usleep(1000);
    }
    return REAL(fcntl64)(file, command, argument);
}
