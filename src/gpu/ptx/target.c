#include "gpu/ptx/target.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool ptx_target_parse(const char *text, ptx_target *target)
{
    size_t prefix = strncasecmp(text, "sm_", 3) == 0        ? 3
                    : strncasecmp(text, "compute_", 8) == 0 ? 8
                                                            : 0;
    size_t digits = strspn(text + prefix, "0123456789");
    const char *rest = text + prefix + digits;
    if (!prefix || digits < 2 || digits > 4 ||
        (*rest && (!isalpha((unsigned char)*rest) || rest[1])))
        return false;
    *target = (ptx_target){.number = (int)strtol(text + prefix, NULL, 10),
                           .suffix = (char)tolower((unsigned char)*rest)};
    snprintf(target->name, sizeof target->name, "sm_%d%c", target->number, target->suffix);
    return true;
}

bool ptx_target_builds_for(ptx_target written, ptx_target arch)
{
    if (written.suffix == 'a')
        return written.number == arch.number && arch.suffix == 'a';
    return written.number <= arch.number &&
           (written.suffix != 'f' || written.number / 10 == arch.number / 10);
}

int ptx_target_lowest_version(ptx_target target)
{
    static const int lowest[][2] = {{50, 40},  {52, 41},  {53, 42},  {60, 50},  {61, 50},
                                    {62, 50},  {70, 60},  {72, 61},  {75, 63},  {80, 70},
                                    {86, 71},  {87, 74},  {89, 78},  {90, 78},  {100, 86},
                                    {101, 86}, {103, 88}, {110, 90}, {120, 87}, {121, 88}};
    int of_suffix = target.suffix == 'f' ? 88 : target.suffix == 'a' ? 80 : 0;
    for (size_t i = 0; i < sizeof lowest / sizeof *lowest; i++)
        if (lowest[i][0] == target.number)
            return lowest[i][1] > of_suffix ? lowest[i][1] : of_suffix;
    return 0;
}
