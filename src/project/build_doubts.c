#include "project/build_doubts.h"

#include "project/choices.h"
#include "project/code.h"
#include "project/copies.h"
#include "project/inputs.h"
#include "project/steps.h"
#include "util/json.h"
#include "util/paths.h"
#include "util/text.h"

/* The highest folder above the file that git tracks nothing in, or else the file. */
static const char *untracked_root(strings roots, const char *name)
{
    EACH (root, roots)
        if (path_inside(name, *root))
            return *root;
    return name;
}

doubt build_untraced(pool *memory, const char *subject, const char *obstacle)
{
    return (doubt){subject, RULE_UNTRACED,
                   .detail = pool_format(memory, "the base could not be traced, as %s", obstacle)};
}

doubts build_doubts(const other_build *self, const char *subject, strings untracked)
{
    pool *memory = self->current->memory;
    const declarations *declared = &self->current->declared;
    doubts found = {0};
    if (!self->commit)
        return found;
    if (self->current->chosen->difference)
        PUSH(memory, found,
             (doubt){subject, RULE_BUILT_DIFFERENTLY,
                     .detail = pool_format(
                         memory,
                         "configured as the base is, today's tree %s. If a variable decides that, "
                         "list it under base.environment in myelin.yaml and run CMake again",
                         self->current->chosen->difference)});
    strings pins = inputs_unread_pins(self);
    if (pins.count)
        PUSH(
            memory, found,
            (doubt){
                subject, RULE_DEPENDENCIES_CHANGED,
                .detail = pool_format(
                    memory,
                    "the change touches %s, which the base's build never read, so both sides have "
                    "what is installed now. base.prepare in myelin.yaml can install the base's own",
                    text_some(memory, pins, 5))});
    if (steps_obstacle(self)) {
        PUSH(memory, found, build_untraced(memory, subject, steps_obstacle(self)));
        return found;
    }
    strings used = copies_built_from(self), undeclared = {0}, roots = {0}, quoted = {0};
    strings_append(memory, &used, untracked);
    used = trees_names(self, used);
    EACH (name, used)
        if (**name != '/' && !text_ends(*name, "Presets.json") && !code_is_myelin(*name) &&
            !declarations_cover(memory, declared->shared, *name))
            PUSH(memory, undeclared, *name);
    if (!undeclared.count)
        return found;
    fault unlisted; /* then each file is named by itself */
    git_untracked(&self->git, true, &roots, &unlisted);
    EACH (name, undeclared)
        PUSH(
            memory, quoted,
            json_print_line(memory, json_own(memory, json_new_text(untracked_root(roots, *name)))));
    strings_sort_unique(&quoted);
    PUSH(memory, found,
         (doubt){subject, RULE_UNDECLARED_FILE,
                 pool_format(memory, "both sides have %s, which git does not track",
                             text_some(memory, undeclared, 5)),
                 .remedy = pool_format(memory, "shared: [%s]", text_join(memory, quoted, ", "))});
    return found;
}
