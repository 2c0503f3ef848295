/* Reads the kernel's page-table updates on a thread of its own, while the command runs. */
#pragma once

#include "analysis/pages/log.h"

struct page_reader;

/* Returns NULL after saying why, and what would help. Tracing is then as it was. */
struct page_reader *page_reader_start(void);

/* Leaves tracing as it was found. The caller frees the log's two arrays. */
struct page_log page_reader_stop(struct page_reader **reader);
