#include "project/unseen.h"

#include "os/child.h"
#include "project/compiled.h"
#include "project/offer.h"
#include "results/flags.h"
#include "util/contents.h"
#include "util/globs.h"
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

const char *unseen_change(const other_build *base, const char *file)
{
    pool *memory = base->current->memory;
    strings paths = {0};
    EACH (name, base->changed)
        if (!any_glob_matches(STRINGS("*.c", "*.cc", "*.cpp", "*.cxx", "*.cu"), *name))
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
    return NULL;
}
