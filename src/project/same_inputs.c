#include "project/same_inputs.h"

#include "project/code.h"
#include "project/graph.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/names.h"
#include "util/text.h"

#include <string.h>

static bool is_same_in_both(const other_build *other, const char *input)
{
    mapped_path mapped;
    if (!trees_map(other, input, &mapped) || code_is_myelin(input))
        return true;
    /* What CMake writes for itself follows from what it reads. */
    if (mapped.is_built && (strstr(input, "/CMakeFiles/") || text_ends(input, "/CMakeCache.txt")))
        return true;
    /* Make also has inputs that are only names. */
    return contents_equal(mapped.own, mapped.current) ||
           (!file_exists(mapped.own) && !file_exists(mapped.current));
}

bool products_have_same_inputs(const other_build *other, const char *file)
{
    const current_build *build = other->current;
    cmake_record project = records_project(build->memory, build->folder, build->config);
    const product *made = records_product_at(records_products(&project, "product"), file);
    build_graph graph;
    fault ignored;
    if (!made || !graph_load(build, made->file, &graph, &ignored))
        return false;
    /* A command of the project's own may read more than it declares, so its output is compared. */
    names *passed = names_new(build->memory);
    EACH (edge, graph.edges)
        if (!edge->is_custom)
            names_add(passed, edge->output, edge);
    if (!names_get(passed, made->file))
        return false;
    EACH (edge, graph.edges)
        if (names_add(passed, edge->input, edge) && !is_same_in_both(other, edge->input))
            return false;
    return true;
}
