/* What the kernel said of the GPU page tables of all processes, while a command ran. Times are
 * CLOCK_MONOTONIC's. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Of an entry in amdgpu's page tables. */
#define PTE_VALID (UINT64_C(1) << 0)
#define PTE_SYSTEM (UINT64_C(1) << 1)

/* One amdgpu_vm_update_ptes event. VRAM is contiguous within one. */
struct page_update {
    uint64_t time;
    uint64_t address, size;
    uint64_t physical; /* Of the first page. */
    uint64_t flags;
    uint64_t vm;     /* Names an address space: one process's, on one GPU. */
    uint32_t thread; /* The one that was running, which may be another process's. */
    uint32_t order;  /* In which it was read. Decides among equal times. */
};

/* A time in which events were dropped. */
struct page_gap {
    uint64_t from, to;
};

struct page_log {
    struct page_update *updates; /* By time. */
    struct page_gap *gaps;
    size_t update_count, gap_count;
};
