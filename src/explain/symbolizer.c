#include "explain/symbolizer.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* "file:line", which " (discriminator 2)" may follow. What is unknown is "??" or "?". */
static place parse_place(pool *memory, const char *text)
{
    const char *colon = strrchr(text, ':');
    size_t line = colon ? strtoul(colon + 1, NULL, 10) : 0;
    return line ? (place){pool_slice(memory, text, (size_t)(colon - text)), line, 0} : (place){0};
}

/* `lines` has a name and a place for each frame, innermost first. The outermost keeps its symbol.
 */
static void take_frames(pool *memory, code_site *site, const char *const *lines, size_t frames)
{
    site->frames.at[0].at = parse_place(memory, lines[2 * frames - 1]);
    for (size_t i = frames - 1; i-- > 0;)
        if (!text_is(lines[2 * i], "??"))
            PUSH(memory, site->frames,
                 (source_frame){.symbol = lines[2 * i],
                                .at = parse_place(memory, lines[2 * i + 1])});
}

static void add_lines(toolbox *tools, code_site *sites, size_t count)
{
    pool *memory = tools->memory;
    strings addresses = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(memory, addresses, pool_format(memory, "%#018" PRIx64, frame_address(sites[i].frame)));
    strings lines = toolbox_run_on(
        tools, STRINGS("addr2line", "-a", "-f", "-i", "-e", sites->module->path), addresses);
    for (size_t i = 0, at = 0; i < count && at < lines.count; i++) {
        size_t first = ++at;
        while (at + 1 < lines.count && !text_starts(lines.at[at], "0x"))
            at += 2;
        if (at > first && sites[i].in)
            take_frames(memory, &sites[i], lines.at + first, (at - first) / 2);
    }
}

void symbolizer_add_lines(toolbox *tools, code_sites sites)
{
    for (size_t first = 0, end = 0; first < sites.count; first = end) {
        const code_module *module = sites.at[first].module;
        while (end < sites.count && sites.at[end].module == module)
            end++;
        if (module && module->is_own && module->has_lines)
            add_lines(tools, sites.at + first, end - first);
    }
}
