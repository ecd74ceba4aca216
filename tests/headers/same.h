#pragma once

#include <stddef.h>

#define SAME_FUNCTION(result, member, symbol, parameters)                                          \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), result parameters), #symbol);
#define SAME_VALUE(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs)
#define SAME_SIZE(ours, theirs) SAME_VALUE(sizeof(ours), sizeof(theirs))
#define SAME_MEMBER(ours, mine, theirs, yours)                                                     \
    _Static_assert(offsetof(ours, mine) == offsetof(theirs, yours) &&                              \
                       sizeof(((ours *)0)->mine) == sizeof(((theirs *)0)->yours),                  \
                   #yours)
