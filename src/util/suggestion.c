#include "util/suggestion.h"

#include "util/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_SUGGESTION = 96 };

/* Edit distance that ignores letter case and counts a swap of neighbours as one edit. */
static size_t distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t cost[3][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        size_t *row = cost[i % 3], *above = cost[(i + 2) % 3], *twice = cost[(i + 1) % 3];
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            size_t best = above[j - 1] +
                          (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            size_t gap = (above[j] < row[j - 1] ? above[j] : row[j - 1]) + 1;
            best = gap < best ? gap : best;
            bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            row[j] = swapped && twice[j - 2] + 1 < best ? twice[j - 2] + 1 : best;
        }
    }
    return cost[rows % 3][columns];
}

const char *suggestion(pool *memory, const char *typed, strings candidates)
{
    size_t length = strlen(typed), least = length / 3 + 2;
    const char *nearest = NULL;
    EACH (candidate, candidates) {
        size_t other = strlen(*candidate);
        if (length > LONGEST_SUGGESTION || other > LONGEST_SUGGESTION)
            continue;
        size_t edits = distance(typed, length, *candidate, other);
        /* A name that is cut short, or has more at its end, is nearer than most slips. */
        if (edits > 2 && length > 2 && other > 2 &&
            (text_starts(*candidate, typed) || text_starts(typed, *candidate)))
            edits = 2;
        if (edits < least) {
            least = edits;
            nearest = *candidate;
        }
    }
    return nearest ? pool_format(memory, "; did you mean '%s'?", nearest) : "";
}
