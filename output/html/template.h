/* The document made from page/ at build time, cut where its data goes. Each part ends with NUL. */
#pragma once

extern const unsigned char html_before_data[], html_after_data[];
