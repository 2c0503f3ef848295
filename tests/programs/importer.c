/* Imports and exports memory, by the steps that its arguments name. Sizes and offsets are in MiB,
 * and each FILE and MEMORY is a lower-case letter. Memory is named by its letter.
 *
 *     importer 'file x 12' 'import a x 12' 'import b x 12' 'bind b 8 4' 'free a'
 *
 *   file FILE SIZE           A new file in memory.
 *   disk FILE                A new file in the current folder, which is deleted at once.
 *   event FILE               A new anonymous inode.
 *   export MEMORY FILE       The descriptor of an allocation.
 *   allocate MEMORY SIZE     Exportable memory.
 *   import MEMORY FILE SIZE [TYPE]
 *   host MEMORY OFFSET SIZE  Imports a part of one block of host memory.
 *   bind MEMORY OFFSET SIZE  A new buffer, which is destroyed when the memory is freed.
 *   free MEMORY
 *   submits COUNT
 *   sleep MILLISECONDS
 *   churn                    Enough calls to fold a history of 1 MiB.
 *   snapshot NAME
 *   device                   Goes on with another device. The first lives to the end.
 *   destroy                  Destroys the device that is in use.
 *   forbid                   A seccomp filter kills the process if it calls fstatfs(). */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

#define OPAQUE_FD VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
#define HOST_BYTES (64 * MIB)

struct memory {
    VkDeviceMemory handle;
    VkBuffer buffers[8];
    size_t buffer_count;
};

static const struct gpu_options options = {
    .device_extensions = NAMES("VK_KHR_external_memory_fd", "VK_EXT_external_memory_host")};
static struct gpu gpu;
static struct memory memories[26];
static int files[26];
static char *host_block;

/* The next word of the step. A number that is missing is 0. */
static uint64_t next_number(void)
{
    const char *word = strtok(NULL, " ");
    return word ? strtoull(word, NULL, 10) : 0;
}

static size_t next_letter(void)
{
    const char *word = strtok(NULL, " ");
    CHECK(word && *word >= 'a' && *word <= 'z');
    return (size_t)(*word - 'a');
}

static void allocate_with(size_t letter, const void *next)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, next_number() * MIB};
    info.memoryTypeIndex = (uint32_t)next_number();
    CHECK_VK(vkAllocateMemory(gpu.device, &info, NULL, &memories[letter].handle));
    gpu_name(&gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(memories[letter].handle),
             (char[]){(char)('a' + letter), 0});
}

static void step_file(void)
{
    const int file = files[next_letter()] = memfd_create("importer", 0);
    CHECK(ftruncate(file, (off_t)(next_number() * MIB)) == 0);
}

static void step_disk(void)
{
    int *file = &files[next_letter()];
    if (*file)
        close(*file);
    *file = open("imported", O_RDWR | O_CREAT | O_EXCL, 0600);
    CHECK(*file >= 0 && unlink("imported") == 0);
}

static void step_event(void)
{
    files[next_letter()] = eventfd(0, 0);
}

static void step_export(void)
{
    const VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL,
                                       memories[next_letter()].handle, OPAQUE_FD};
    CHECK_VK(DEVICE_PROC(&gpu, vkGetMemoryFdKHR)(gpu.device, &info, &files[next_letter()]));
}

static void step_allocate(void)
{
    const VkExportMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL,
                                             OPAQUE_FD};
    allocate_with(next_letter(), &info);
}

static void step_import(void)
{
    const size_t letter = next_letter();
    const VkImportMemoryFdInfoKHR info = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL,
                                          OPAQUE_FD, dup(files[next_letter()])};
    allocate_with(letter, &info);
}

static void step_host(void)
{
    const size_t letter = next_letter();
    const VkImportMemoryHostPointerInfoEXT info = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, host_block + next_number() * MIB};
    allocate_with(letter, &info);
}

static void step_bind(void)
{
    struct memory *memory = &memories[next_letter()];
    const uint64_t offset = next_number() * MIB;
    VkBuffer buffer = gpu_buffer(&gpu, next_number() * MIB, 0);
    CHECK(memory->buffer_count < COUNT_OF(memory->buffers));
    CHECK_VK(vkBindBufferMemory(gpu.device, buffer, memory->handle, offset));
    memory->buffers[memory->buffer_count++] = buffer;
}

static void step_free(void)
{
    struct memory *memory = &memories[next_letter()];
    while (memory->buffer_count)
        vkDestroyBuffer(gpu.device, memory->buffers[--memory->buffer_count], NULL);
    vkFreeMemory(gpu.device, memory->handle, NULL);
}

static void step_submits(void)
{
    for (uint64_t count = next_number(); count; count--)
        gpu_submit(&gpu);
}

static void step_churn(void)
{
    for (uint64_t i = 0; i < 200000; i++)
        vkDestroyBuffer(gpu.device, gpu_buffer(&gpu, 1 + i, 0), NULL);
}

static void step_sleep(void)
{
    usleep(next_number() * 1000);
}

static void step_snapshot(void)
{
    char label[64];
    snprintf(label, sizeof label, "vkrmv:snapshot %s", strtok(NULL, ""));
    gpu_label(&gpu, label);
}

static void step_device(void)
{
    gpu_create_device(&gpu, &options);
}

static void step_destroy(void)
{
    gpu_destroy_device(&gpu);
}

static void step_forbid(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fstatfs, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(code), code}) ==
          0);
}

static void take_step(char *step)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } known[] = {
        {"file", step_file},       {"disk", step_disk},         {"event", step_event},
        {"export", step_export},   {"allocate", step_allocate}, {"import", step_import},
        {"host", step_host},       {"bind", step_bind},         {"free", step_free},
        {"submits", step_submits}, {"churn", step_churn},       {"snapshot", step_snapshot},
        {"sleep", step_sleep},     {"device", step_device},     {"destroy", step_destroy},
        {"forbid", step_forbid}};
    const char *name = strtok(step, " ");
    for (size_t i = 0; name && i < COUNT_OF(known); i++) {
        if (!strcmp(name, known[i].name)) {
            known[i].take();
            return;
        }
    }
    die("unknown step '%s'", step);
}

int main(int argc, char **argv)
{
    host_block = mmap(NULL, HOST_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(host_block != MAP_FAILED);
    gpu_open(&gpu, &options);
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    return 0;
}
