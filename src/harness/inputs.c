/* What a body asks for and says about itself. */
#include "harness/entry.h"

#include "harness/common/number.h"
#include "harness/common/wire.h"
#include "harness/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

myelin_entry myelin_entry_start(myelin_driver *driver, void *context)
{
    return (myelin_entry){
        .driver = driver, .context = context, .seed = MYELIN_DEFAULT_SEED, .work = {-1, -1, -1}};
}

void myelin_entry_free(myelin_entry *entry)
{
    for (size_t i = 0; i < entry->input_count; i++) {
        free(entry->inputs[i].name);
        free(entry->inputs[i].text);
    }
    free(entry->inputs);
    for (size_t i = 0; i < entry->counter_count; i++)
        free(entry->counters[i].name);
    free(entry->counters);
    free(entry->variant);
}

static myelin_input *input_named(myelin_entry *entry, const char *name)
{
    for (size_t i = 0; i < entry->input_count; i++)
        if (strcmp(entry->inputs[i].name, name) == 0)
            return &entry->inputs[i];
    entry->inputs = myelin_resize(entry->inputs, (entry->input_count + 1) * sizeof *entry->inputs);
    entry->inputs[entry->input_count] = (myelin_input){.name = myelin_copy(name)};
    return &entry->inputs[entry->input_count++];
}

void myelin_entry_override(myelin_entry *entry, const char *name, const char *text)
{
    myelin_input *input = input_named(entry, name);
    free(input->text);
    input->text = myelin_copy(text);
}

/* Text that the wire would cut could make two different workloads look the same. */
static void check_length(myelin_entry *entry, const char *text)
{
    if (text && strlen(text) > MYELIN_WIRE_TEXT)
        myelin_fail_(entry, "'%.20s...' is over the limit of %d bytes", text, MYELIN_WIRE_TEXT);
}

/* True the first time, when the caller has to fill in the value. */
static bool ask(myelin_entry *entry, myelin_input *input, myelin_input_kind kind)
{
    if (input->kind == MYELIN_UNASKED) {
        check_length(entry, input->name);
        input->kind = kind;
        return true;
    }
    if (input->kind != kind)
        myelin_fail_(entry, "'%s' is asked for as two kinds of value", input->name);
    return false;
}

static void refuse(myelin_entry *entry, myelin_input *input, const char *wanted)
{
    input->mistyped = true;
    myelin_fail_(entry, "'%s' must be %s, not '%s'", input->name, wanted, input->text);
}

int64_t myelin_dim_(myelin_entry *entry, const char *name, int64_t fallback)
{
    myelin_input *input = input_named(entry, name);
    if (ask(entry, input, MYELIN_DIM)) {
        if (input->text && !myelin_parse_int(input->text, &input->integer))
            refuse(entry, input, "a whole number");
        if (!input->text || input->mistyped)
            input->integer = fallback;
    }
    return input->kind == MYELIN_DIM ? input->integer : fallback;
}

double myelin_real_(myelin_entry *entry, const char *name, double fallback)
{
    myelin_input *input = input_named(entry, name);
    if (ask(entry, input, MYELIN_REAL)) {
        if (input->text && !myelin_parse_real(input->text, &input->real))
            refuse(entry, input, "a number");
        if (!input->text || input->mistyped)
            input->real = fallback;
    }
    return input->kind == MYELIN_REAL ? input->real : fallback;
}

const char *myelin_param_(myelin_entry *entry, const char *name, const char *fallback)
{
    myelin_input *input = input_named(entry, name);
    if (ask(entry, input, MYELIN_PARAM)) {
        if (!input->text && fallback)
            input->text = myelin_copy(fallback);
        check_length(entry, input->text);
    }
    return input->text ? input->text : fallback;
}

uint64_t myelin_seed_(myelin_entry *entry)
{
    entry->seed_used = true;
    return entry->seed;
}

void myelin_set_variant_(myelin_entry *entry, const char *text)
{
    check_length(entry, text);
    free(entry->variant);
    entry->variant = text ? myelin_copy(text) : NULL;
}

void myelin_set_work_(myelin_entry *entry, enum myelin_work_ kind, double amount)
{
    static const char *const names[] = {"flops", "bytes", "items"};
    if (isfinite(amount) && amount >= 0)
        entry->work[kind] = amount;
    else
        myelin_fail_(entry, "myelin_set_%s() was given %g", names[kind], amount);
}

void myelin_counter_(myelin_entry *entry, const char *name, double value)
{
    if (!name || !*name || strlen(name) > MYELIN_WIRE_TEXT) {
        myelin_fail_(entry, "myelin_counter() needs a name of 1 to %d bytes", MYELIN_WIRE_TEXT);
        return;
    }
    size_t index = 0;
    while (index < entry->counter_count && strcmp(entry->counters[index].name, name) != 0)
        index++;
    if (index == MYELIN_MOST_COUNTERS) {
        myelin_fail_(entry, "the body sets more counters than the limit of %d",
                     MYELIN_MOST_COUNTERS);
        return;
    }
    if (index == entry->counter_count) {
        entry->counters = myelin_resize(entry->counters, (index + 1) * sizeof *entry->counters);
        entry->counters[entry->counter_count++].name = myelin_copy(name);
    }
    entry->counters[index].value = value;
}

void myelin_entry_check_counters(myelin_entry *entry)
{
    for (size_t i = 0; i < entry->counter_count && entry->outcome == MYELIN_OK; i++)
        if (!isfinite(entry->counters[i].value))
            myelin_fail_(entry, "the counter '%s' is %g, and must be a finite number",
                         entry->counters[i].name, entry->counters[i].value);
}
