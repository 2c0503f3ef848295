/* A Windows program that frees a level and leaks decals. game.c is linked with one of the other C
 * files here, which each implement this header on one API. tests/bench/wine.py builds them. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))
#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(2)))

void open_device(void);
void close_device(void);

/* Of side * side * 4 bytes. */
void *make_texture(unsigned side, const char *name);
void free_texture(void *texture);
