/* Reads a CSV file row by row. Commas, semicolons or tabs part the cells. */
#pragma once

#include "util/files.h"

#include <stdio.h>

enum { CSV_LONGEST_ROW = 1 << 20 };

typedef struct {
    pool *memory;
    FILE *file;
    const char *path;
    char separator; /* while this is 0, the next row decides it */
    size_t lines;   /* that have been read */
    char *bytes;

    size_t line;   /* on which the row starts */
    strings cells; /* trimmed; they last until the next row. There are none at the end */
} csv_reader;

/* The file is closed with the pool. */
bool csv_open(pool *memory, const char *path, csv_reader *self, fault *error);

/* The same for `text` of the file at `path`. It has to last while rows are read. */
bool csv_open_text(pool *memory, const char *path, buffer text, csv_reader *self, fault *error);

/* Passes over rows whose cells are all empty. */
bool csv_next(csv_reader *self, fault *error);
