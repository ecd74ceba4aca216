#include "plan/builders.h"
#include "plan/traced.h"
#include "project/declared.h"
#include "util/contents.h"
#include "util/paths.h"
#include "util/text.h"

static bool open_named(const benchmark_request *request, const char *commit, version *self,
                       fault *error)
{
    (void)commit;
    pool *memory = request->memory;
    provenance *built = pool_alloc(memory, 1, sizeof *built);
    *self = (version){
        .request = request, .label = request->against, .has_benchmark = true, .state = built};
    if (!provenance_load(memory, request->against, (strings){0}, built, error))
        return false;
    self->commit = json_text(json_get(built->built, "git"), "commit");
    contract_request wanted = {.path = request->against_contract,
                               .defines = request->terms->defines,
                               .uses = USE_RUN | USE_VERDICT};
    if (!wanted.path || (self->terms = contract_load(memory, &wanted, error)))
        return true;
    wanted.uses = USE_VERDICT;
    return (self->terms = contract_load(memory, &wanted, error)) != NULL;
}

static bool build_named(const version *self, reading which, const side *today, side *made,
                        fault *error)
{
    pool *memory = self->request->memory;
    if (which != READING_USUAL)
        return FAIL(error, "a program that --against names is used as it is");
    *made = (side){.changes_more = true};
    strings_append(memory, &made->launch.command, self->request->command);
    made->launch.command.at[0] = self->request->against;
    /* If both were built by CMake, each says where its sources are. */
    const char *root = json_text(((const provenance *)self->state)->built, "source_root");
    EACH (listed, today->program->found.cases) {
        const char *file = listed->source.file,
                   *name = file ? provenance_source(memory, &today->program->built, file) : NULL,
                   *old = root && name && *name != '/' ? path_join(memory, root, name) : NULL;
        if (old && !strings_have(made->changed_source, name) && file_exists(old) &&
            file_exists(file) && !contents_equal(old, file))
            PUSH(memory, made->changed_source, name);
    }
    return true;
}

static bool declared_by_hand(const benchmark_request *request, const version *base,
                             declared_change *change, fault *error)
{
    provenance built;
    if (!provenance_load(request->memory, request->command.at[0], (strings){0}, &built, error))
        return false;
    const char *root = json_text(built.built, "source_root");
    return declared_load(request->memory, root && file_exists(root) ? root : ".",
                         base ? base->commit : NULL, change, error);
}

const builder named_builder = {open_named, build_named, traced_are_same, declared_by_hand};
