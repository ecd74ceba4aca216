#include "report/formats.h"

#include "report/escape.h"
#include "results/mask.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>

/* GitHub shows ten of each level for a step, of up to 4,096 characters. */
enum { MOST_EACH = 10, MOST_BYTES = 1000 };

static const char *escape_line(pool *memory, const char *text)
{
    return text_replace(memory, escape_plain(memory, text), "%", "%25");
}

static const char *message(pool *memory, const char *text)
{
    return escape_lines(memory, pool_format(memory, "%.*s", MOST_BYTES, text), escape_line, "%0A");
}

static const char *property(pool *memory, const char *text)
{
    text = escape_line(memory, pool_format(memory, "%.*s", MOST_BYTES, text));
    return text_replace(memory, text_replace(memory, text, ":", "%3A"), ",", "%2C");
}

/* GitHub wants a path from the repository's top. A result has it masked, so the workspace is too.
 */
static const char *location(pool *memory, place at)
{
    const char *workspace = getenv("GITHUB_WORKSPACE");
    if (!at.file || *at.file == '<')
        return "";
    const char *inside =
        workspace && *workspace
            ? path_inside(at.file, mask_text(memory, mask_identity_now(memory), workspace))
            : NULL;
    const char *file = property(memory, inside ? inside : at.file);
    return at.line ? pool_format(memory, "file=%s,line=%zu,", file, at.line)
                   : pool_format(memory, "file=%s,", file);
}

void report_github(const report_target *to, const report *self)
{
    static const char *const levels[] = {"error", "warning"};
    pool *memory = to->memory;
    size_t counts[COUNT(levels)] = {0}, left_out = 0;
    EACH (each, self->weakenings) {
        if (counts[1]++ >= MOST_EACH)
            left_out++;
        else
            fprintf(to->out, "::warning title=This change weakens the gate::%s\n",
                    message(memory, report_weakening(memory, each)));
    }
    EACH (part, self->parts) {
        EACH (said, part->remarks) {
            size_t level = said->level > REMARK_DOUBT || part->standing != STANDING_FAILED;
            if (said->level == REMARK_NOTE)
                continue;
            if (counts[level]++ >= MOST_EACH)
                left_out++;
            else
                fprintf(to->out, "::%s %stitle=%s::%s\n", levels[level], location(memory, said->at),
                        property(memory, report_title(memory, self, part)),
                        message(memory, said->causes.count
                                            ? pool_format(memory, "%s. Why: %s", said->text,
                                                          said->causes.at[0])
                                            : said->text));
        }
    }
    if (left_out)
        fprintf(to->out,
                "::notice title=myelin::%zu more are in the job summary and the HTML report\n",
                left_out);
}
