/* Tells code, of which each side has its own, from input data, which the sides share. */
#pragma once

#include <stdbool.h>

/* By its name, or by its first bytes if it is a program or a script. */
bool code_is(const char *path);

bool code_is_cmake(const char *path);
bool code_is_binary(const char *path);

/* A part of myelin itself, wherever it lies. */
bool code_is_myelin(const char *path);

/* True for a source file that is compiled by itself, as a header is not. */
bool code_is_compiled(const char *path);
