#include "layer/writer/host.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "base/containers/hash.h"
#include "base/system/clock.h"
#include "layer/writer/identity.h"
#include "settings/output.h"
#include "settings/program.h"

#define START_TIME_FIELD 22 /* Of /proc/self/stat, counting from 1. */

static void describe_cpu(char name[static 49])
{
#if defined(__x86_64__) || defined(__i386__)
    unsigned words[12] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    memcpy(name, words, sizeof words);
    for (size_t length = strlen(name); length && name[length - 1] == ' ';)
        name[--length] = 0;
#endif
}

/* The number after the colon that follows `label`, or 0. */
static uint32_t number_after(const char *text, const char *label)
{
    const char *line = strstr(text, label), *colon = line ? strchr(line, ':') : NULL;
    return colon ? strtoul(colon + 1, NULL, 10) : 0;
}

/* The start of a file, or "". */
static const char *read_start(const char *path, char text[static 1024])
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? 0 : read(file, text, 1023);

    if (file >= 0)
        close(file);
    text[size > 0 ? size : 0] = 0;
    return text;
}

/* From the first processor alone: all of /proc/cpuinfo takes milliseconds on a large machine. */
static void describe_cores(struct trace_process *process)
{
    char text[1024];
    const uint32_t threads = number_after(read_start("/proc/cpuinfo", text), "\nsiblings");
    const uint32_t current_mhz = number_after(text, "\ncpu MHz");

    if (threads)
        process->physical_cores =
            process->logical_cores * number_after(text, "\ncpu cores") / threads;
    const unsigned long most_khz = strtoul(
        read_start("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", text), NULL, 10);
    process->cpu_mhz = most_khz ? most_khz / 1000 : current_mhz;
}

void host_describe(struct trace_info *info)
{
    struct trace_process *process = &info->process;
    if (getrandom(&info->id, sizeof info->id, GRND_NONBLOCK) != sizeof info->id)
        info->id = hash_word(clock_ns(CLOCK_REALTIME)) + getpid();

    process->pid = getpid();
    snprintf(process->name, sizeof process->name, "%.255s", program_name().text);
    if (readlink("/proc/self/exe", process->path, sizeof process->path - 1) < 0)
        process->path[0] = 0;

    identity_describe(info);

    struct utsname system;
    if (!uname(&system)) {
        snprintf(process->host, sizeof process->host, "%s", system.nodename);
        snprintf(process->os, sizeof process->os, "%.60s %.64s", system.sysname, system.release);
    }
    describe_cpu(process->cpu);
    const long cores = sysconf(_SC_NPROCESSORS_ONLN), pages = sysconf(_SC_PHYS_PAGES);
    process->logical_cores = cores > 0 ? cores : 0;
    describe_cores(process);
    process->ram = pages > 0 ? (uint64_t)pages * sysconf(_SC_PAGESIZE) : 0;

    const struct job_ranks ranks = job_ranks_from_environment();
    process->rank = ranks.rank;
    process->local_rank = ranks.local_rank;
    process->node_rank = ranks.node_rank;
}

uint64_t host_start_time(void)
{
    const uint64_t now = clock_ns(CLOCK_REALTIME), uptime = clock_ns(CLOCK_BOOTTIME);
    char text[1024];
    const char *at = strrchr(read_start("/proc/self/stat", text), ')');

    for (int field = 2; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    const uint64_t tick = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    const uint64_t started = at ? (strtoull(at, NULL, 10) + 1) * tick : uptime;
    return started < uptime ? now - (uptime - started) : now;
}
