/* The results that an earlier command left at an output's path. */
#pragma once

#include <stdbool.h>

/* Whether the file is one of vkrmv's own results: JUnit, JSON, HTML, a summary's CSV, or text or
 * Markdown that has a verdict. */
bool earlier_result_is_at(const char *path);

/* Whether a command that has failed may write its reason to `path`. It may not if that would
 * replace something other than an empty file or an earlier result. */
bool failure_may_be_written(const char *path);

/* Replaces an earlier result by one of the same format that has no verdict, or removes it if the
 * format has no such form or the disk has no room. Any other file, and NULL, is left alone. Returns
 * false, after saying why, if the result is still there. */
bool earlier_result_withdraw(const char *path);
