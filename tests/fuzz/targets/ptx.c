#include "support.h"

#include "gpu/ptx/kernel_name.h"
#include "gpu/ptx/module.h"

bool fuzz(pool *memory, buffer input)
{
    ptx_module module = ptx_scan(memory, "k.ptx", input);
    size_t lines = place_at(NULL, input.bytes, input.size).line;
    EACH (found, module.found)
        REQUIRE(found->at.line >= 1 && found->at.line <= lines && *found->message);
    EACH (function, module.functions) {
        REQUIRE(*function->name && ptx_function_matches(function, function->symbol));
        kernel_stable_symbol(memory, function->symbol);
    }
    REQUIRE(diagnostics_errors(module.found) || (module.version && module.target.number));
    return !diagnostics_errors(module.found);
}
