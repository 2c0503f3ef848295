/* The input is a journal without its runs of zeros, of which it has 80 KiB at least: pieces of a
 * u32 offset, a u16 size and that many bytes. With an odd size, the journal's process is alive. */
#include <fcntl.h>
#include <string.h>

#include "tests/fuzz/support.h"
#include "trace/journal/format.h"

#define MAX_OFFSET (1 << 21)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct flock lock = {
        .l_type = size % 2 ? F_WRLCK : F_UNLCK,
        .l_start = JOURNAL_LOCK_LIVE,
        .l_len = 1,
    };
    REQUIRE(!fcntl(fresh_input(), F_OFD_SETLK, &lock));

    uint32_t offset;
    uint16_t length;
    for (size_t at = 0; at + sizeof offset + sizeof length <= size; at += length) {
        memcpy(&offset, data + at, sizeof offset);
        memcpy(&length, data + at + sizeof offset, sizeof length);
        at += sizeof offset + sizeof length;
        write_input(data + at, length < size - at ? length : size - at, offset % MAX_OFFSET);
    }
    exercise(data, size);
    return 0;
}
