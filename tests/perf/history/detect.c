/* Reads a series from each line, and prints the time to study it, its drift and its steps. */
#include "harness/common/clock.h"
#include "history/trend.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        pool *memory = pool_new();
        trend series = {.of = time_metric};
        for (char *at = line; *at && *at != '\n';)
            PUSH(memory, series.points, (trend_point){.value = strtod(at, &at)});
        double began_us = myelin_now_us();
        trend_study(memory, &series);
        printf("%f %f", (myelin_now_us() - began_us) / 1e3, series.drift.change);
        EACH (step, series.steps)
            printf(" %zu", step->after);
        putchar('\n');
        pool_free(memory);
    }
    free(line);
    return 0;
}
