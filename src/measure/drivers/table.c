#include "measure/drivers/table.h"

#include "util/text.h"

#define DRIVER(name) extern const driver name##_driver;
DRIVERS
#undef DRIVER

#define DRIVER(name) &name##_driver,
static const driver *const drivers[] = {DRIVERS};

strings driver_names(pool *memory)
{
    strings all = {0};
    for (size_t i = 0; i < COUNT(drivers); i++)
        PUSH(memory, all, drivers[i]->name);
    return all;
}

const driver *driver_named(pool *memory, const char *name, fault *error)
{
    for (size_t i = 0; i < COUNT(drivers); i++)
        if (!name || text_is(drivers[i]->name, name))
            return drivers[i];
    fault_set(error, (place){0}, "unknown harness '%s'; the harnesses are %s", name,
              text_join(memory, driver_names(memory), ", "));
    return NULL;
}
