#include "harness/common/number.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

bool myelin_parse_int(const char *text, int64_t *value)
{
    if (!made_of(text + (*text == '-' || *text == '+'), "0123456789"))
        return false;
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return errno == 0;
}

bool myelin_parse_uint(const char *text, uint64_t *value)
{
    if (!made_of(text + (*text == '+'), "0123456789"))
        return false;
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return errno == 0;
}

bool myelin_parse_real(const char *text, double *value)
{
    if (!made_of(text, "0123456789+-.eE"))
        return false;
    /* The harness runs inside programs that may have called setlocale(). */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = NULL;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    return !*end && isfinite(*value);
}

myelin_label myelin_time_label(double microseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    myelin_label label = {"-"};
    if (isnan(microseconds))
        return label;
    double value = microseconds * 1e3;
    size_t unit = 0;
    for (; unit < 3 && (value >= 999.95 || value <= -999.95); unit++)
        value /= 1e3;
    snprintf(label.text, sizeof label.text, "%.4g %s", value, units[unit]);
    return label;
}
