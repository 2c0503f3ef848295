/* Tells which buffer a file descriptor of external memory stands for. */
#pragma once

#include <stdint.h>

/* Zeros if it cannot be known. */
struct file_identity {
    uint64_t file_system, inode;
};

/* Makes system calls, but leaves the descriptor and errno as they are. */
struct file_identity file_identity_of(int fd);
