#include "project/unseen.h"

#include "os/child.h"
#include "os/trace.h"
#include "project/code.h"
#include "project/compiled.h"
#include "project/graph.h"
#include "project/offer.h"
#include "results/flags.h"
#include "util/contents.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#define PREPROCESSING_TIMEOUT_US 600e6

/* The compiler is asked, as only it knows where it would look. */
static bool would_include(pool *memory, const compiled_object *object, const char *header)
{
    child_plan plan = {.command = offer_preprocessing(memory, object->command, "/dev/stdout"),
                       .folder = object->folder};
    PUSH(memory, plan.command, "-M");
    child_result result;
    fault failed;
    if (!child_run(memory, &plan, PREPROCESSING_TIMEOUT_US, &result, &failed))
        return false;
    strings words = flags_split(memory, text_replace(memory, result.output.bytes, "\\\n", " "));
    EACH (word, words)
        if (file_same(path_join(memory, object->folder, *word), header))
            return true;
    return false;
}

static bool is_made_from(pool *memory, const compiled_object *object, const char *path)
{
    EACH (word, object->command)
        if (**word == '@' && file_same(path_join(memory, object->folder, *word + 1), path))
            return true;
    bool has_namesake = false;
    EACH (input, object->inputs) {
        if (!text_is(path_name(*input), path_name(path)))
            continue;
        if (file_same(*input, path))
            return false;
        has_namesake = true;
    }
    return has_namesake && would_include(memory, object, path);
}

/* An ExternalProject is built once, unless it has BUILD_ALWAYS, and then it leaves no such stamp.
 */
static const char *external_change(const other_build *base, const char *file)
{
    pool *memory = base->current->memory;
    build_graph graph;
    fault unreadable; /* the check for a stale build reports that */
    file_uses uses = {0};
    const char *stamp = NULL;
    if (!graph_load(base->current, file, &graph, &unreadable))
        return NULL;
    names *known = names_new(memory);
    EACH (edge, graph.edges) {
        names_add(known, edge->input, edge);
        if (glob_matches("*-stamp/*-build", edge->output) && file_exists(edge->output) &&
            (!stamp || contents_state(edge->output).written_ns < contents_state(stamp).written_ns))
            stamp = edge->output;
    }
    if (stamp)
        trace_load(memory, path_join(memory, base->folder, "build.trace"), &uses);
    EACH (use, uses) {
        mapped_path mapped;
        if (use->kind == USE_READ && trees_map(base, use->path, &mapped) && mapped.is_own &&
            strings_have(base->changed, mapped.name) && !names_get(known, mapped.current) &&
            contents_state(mapped.current).changed_ns > contents_state(stamp).written_ns)
            return pool_format(memory,
                               "%s has changed since an ExternalProject was built from it; give "
                               "that BUILD_ALWAYS, or remove %s",
                               mapped.current, stamp);
    }
    return NULL;
}

const char *unseen_change(const other_build *base, const char *file)
{
    pool *memory = base->current->memory;
    strings paths = {0};
    EACH (name, base->changed)
        if (!code_is_compiled(*name))
            PUSH(memory, paths, path_join(memory, base->from.source, *name));
    compiled_objects objects =
        paths.count ? compiled_load(base->current, file) : (compiled_objects){0};
    EACH (path, paths) {
        int64_t changed_ns = contents_state(*path).changed_ns;
        EACH (object, objects)
            if (changed_ns > contents_state(object->path).written_ns &&
                is_made_from(memory, object, *path))
                return pool_format(
                    memory,
                    "%s has changed since %s was built, and the build tool does not "
                    "know that it needs that file; remove the object and build again",
                    *path, object->path);
    }
    return external_change(base, file);
}
