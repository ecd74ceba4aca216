#include "emulator/scope.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

void scope_open(body_names *self)
{
    name_scope *inner = pool_alloc(self->scratch, 1, sizeof *inner);
    *inner = (name_scope){self->scope, names_new(self->scratch)};
    self->scope = inner;
}

meaning *scope_add(body_names *self, const char *name)
{
    meaning *fresh = pool_alloc(self->scratch, 1, sizeof *fresh);
    names_add(self->scope->own, name, fresh);
    return fresh;
}

static operand special(body_names *self, special_register which)
{
    if (!self->specials[which]) {
        self->specials[which] = self->registers++;
        PUSH(self->kernel->memory, self->made->specials,
             (filled_slot){self->specials[which], which});
    }
    return (operand){self->specials[which], 64};
}

static meaning shared_variable(body_names *self, const declaration *variable)
{
    if (variable->is_extern)
        return (meaning){special(self, SPECIAL_DYNAMIC_START), .space = SPACE_SHARED};
    return (meaning){.offset = kernel_shared_offset(self->kernel, variable), .space = SPACE_SHARED};
}

meaning scope_declare(body_names *self, const declaration *variable, bool is_argument)
{
    pool *memory = self->kernel->memory;
    meaning made = {.space = variable->space};
    if (variable->is_register && variable->type) {
        made.base =
            (operand){self->registers++, (uint8_t)(variable->type->bits * variable->type->parts)};
        made.range = variable->range;
    } else if (is_argument) {
        made.offset = declaration_place(variable, &self->kernel->parameter_size);
    } else if (variable->space == SPACE_SHARED) {
        made = shared_variable(
            self, memcpy(pool_alloc(memory, 1, sizeof *variable), variable, sizeof *variable));
    } else if (variable->space == SPACE_LOCAL || variable->space == SPACE_PARAM) {
        made = (meaning){special(self, SPECIAL_FRAME),
                         declaration_place(variable, &self->made->frame_size),
                         .space = variable->space == SPACE_LOCAL ? SPACE_LOCAL : SPACE_CALL};
    } else {
        return made; /* whatever uses it is not emulated */
    }
    return *scope_add(self, variable->range ? pool_format(self->scratch, "%s<", variable->name)
                                            : variable->name) = made;
}

meaning *scope_own(const name_scope *inner, const char *name)
{
    for (; inner; inner = inner->outer)
        if (names_get(inner->own, name))
            return names_get(inner->own, name);
    return NULL;
}

/* One of a range gets its own register when it is first used. */
static meaning *own_name(body_names *self, const char *name)
{
    size_t stem = strlen(name);
    while (stem && isdigit((unsigned char)name[stem - 1]))
        stem--;
    for (const name_scope *inner = self->scope; inner; inner = inner->outer) {
        meaning *found = names_get(inner->own, name);
        if (found)
            return found;
        const meaning *range =
            name[stem] ? names_get(inner->own, pool_format(self->scratch, "%.*s<", (int)stem, name))
                       : NULL;
        if (range && strtoull(name + stem, NULL, 10) < range->range) {
            found = pool_alloc(self->scratch, 1, sizeof *found);
            found->base = (operand){self->registers++, range->base.bits};
            names_add(inner->own, name, found);
            return found;
        }
    }
    return NULL;
}

static bool find_special(body_names *self, const char *name, meaning *found)
{
    /* clang-format off */
    static const char *const known[SPECIALS] = {
        [SPECIAL_THREAD] = "%tid.x", "%tid.y", "%tid.z", "%laneid", "%lanemask_eq", "%lanemask_lt",
        "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%warpid", [SPECIAL_SM] = "%smid", "%ctaid.x",
        "%ctaid.y", "%ctaid.z", "%ntid.x", "%ntid.y", "%ntid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z",
        "%nsmid", [SPECIAL_DYNAMIC_SIZE] = "%dynamic_smem_size", "%total_smem_size", "%envreg1", "%envreg2"};
    /* clang-format on */
    /* Cooperative groups keep their state in the shared memory that the driver reserves. */
    static const declaration reserved = {.alignment = 16, .size = 1024};
    for (special_register which = 0; which < SPECIALS; which++)
        if (text_is(known[which], name))
            found->base = special(self, which);
    if (text_is(name, "WARP_SZ") || text_is(name, "%nwarpid")) {
        found->offset = LANES;
    } else if (strings_have(STRINGS("%reserved_smem_offset_0", "%reserved_smem_offset_1"), name)) {
        found->offset =
            kernel_shared_offset(self->kernel, &reserved) + (text_ends(name, "1") ? 256 : 0);
        self->kernel->reserved_shared = reserved.size;
    } else {
        return found->base.slot != SLOT_SINK;
    }
    return true;
}

bool scope_find(body_names *self, const char *name, meaning *found)
{
    const meaning *own = own_name(self, name);
    *found = own ? *own : (meaning){0};
    if (own)
        return !own->label && !own->targets.count;
    module_symbol *symbol = module_find(self->kernel->home, self->unit, name);
    if (!symbol)
        return find_special(self, name, found);
    if (symbol->is_function)
        PUSH(self->kernel->memory, self->kernel->wanted, symbol);
    if (!symbol->is_function && symbol->declared.space == SPACE_SHARED)
        *found = shared_variable(self, &symbol->declared);
    else if (symbol->is_function || module_place(self->kernel->home, symbol, self->error))
        *found = (meaning){.offset = symbol->address, .space = SPACE_GLOBAL};
    return found->space != SPACE_GENERIC;
}
