#include "contract/kernels.h"

#include <string.h>

const char *const kernel_check_names[] = {"local_memory",
                                          "fp64",
                                          "tensor_cores",
                                          "stub",
                                          "architecture",
                                          "occupancy",
                                          "narrower_loads",
                                          "integer_division",
                                          "read_only_loads",
                                          "unrolling",
                                          "uncoalesced",
                                          "bank_conflict",
                                          "async_copies",
                                          "shuffles",
                                          "atomics",
                                          "narrower_stores",
                                          "fma",
                                          "code_size",
                                          "gone",
                                          NULL};

#define SIZE_LIMIT(member)                                                                         \
    {                                                                                              \
        KEY(kernel_limits, member, KEY_SIZE), .loosens = WHEN_RAISED                               \
    }
#define COMMON_LIMITS                                                                              \
    {KEY(kernel_limits, registers, KEY_WHOLE), .least = 1, .most = 255, .loosens = WHEN_RAISED},   \
        {KEY(kernel_limits, min_occupancy, KEY_FRACTION), .loosens = WHEN_LOWERED},                \
        SIZE_LIMIT(local_bytes), SIZE_LIMIT(shared_bytes)

const key ptx_limit_keys[] = {COMMON_LIMITS, SIZE_LIMIT(spill_bytes), {0}};
const key kernel_limit_keys[] = {COMMON_LIMITS, SIZE_LIMIT(code_bytes), {0}};

const key kernel_accept_keys[] = {
    {KEY(kernel_accept, reason, KEY_TEXT), .required = true},
    {KEY(kernel_accept, checks, KEY_TEXTS)},
    {KEY(kernel_accept, relative, KEY_FRACTION)},
    {0},
};

const key kernel_keys[] = {
    {KEY(kernel_settings, block_size, KEY_WHOLE), .least = 1, .most = 1024,
     .loosens = WHEN_CHANGED},
    {KEY(kernel_settings, dynamic_shared_bytes, KEY_SIZE), .loosens = WHEN_CHANGED},
    {KEY(kernel_settings, limits, KEY_SECTION), .keys = kernel_limit_keys},
    {KEY(kernel_settings, accept, KEY_SECTION), .keys = kernel_accept_keys},
    {0},
};

bool kernel_checks_read(const section_reader *reader, const char *name, setting *list)
{
    const key described = {.name = name, .kind = KEY_CHOICE, .choices = kernel_check_names};
    EACH (word, list->list) {
        setting chosen;
        if (!reader->in_use && strstr(*word, "${"))
            continue;
        if (!setting_parse(reader->memory, &described, *word, list->at, &chosen, reader->error))
            return false;
        *word = kernel_check_names[chosen.whole];
        list->whole |= UINT64_C(1) << chosen.whole;
    }
    return true;
}

bool kernel_rules_read(const section_reader *reader, const setting *table, kernel_rules *rules)
{
    if (!table->given)
        return true;
    EACH (member, table->item->members) {
        kernel_rule rule = {.pattern = member->key->text, .at = member->key->at};
        if (!section_read(reader, kernel_keys, member->value,
                          pool_format(reader->memory, "the kernel '%s'", rule.pattern),
                          &rule.settings) ||
            !kernel_checks_read(reader, "checks", &rule.settings.accept.checks))
            return false;
        PUSH(reader->memory, *rules, rule);
    }
    return true;
}

bool kernel_limits_given(const kernel_limits *limits)
{
    return limits->registers.given || limits->spill_bytes.given || limits->local_bytes.given ||
           limits->shared_bytes.given || limits->code_bytes.given || limits->min_occupancy.given;
}
