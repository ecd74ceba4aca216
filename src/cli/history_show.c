#include "cli/commands.h"

#include "cli/console.h"
#include "history/remote.h"
#include "history/stored.h"
#include "history/table.h"
#include "report/trends.h"

static bool load(pool *memory, const options *given, history *into, fault *error)
{
    history_store store;
    const char *revision = given->operands.count ? given->operands.at[0] : NULL;
    if (given->from && (revision || given->fetch))
        return FAIL(error, "--from goes with neither a revision nor --fetch");
    if (given->from)
        return history_from_table(memory, given->from, into, error);
    return store_open(memory, ".", &store, error) &&
           (!given->fetch || remote_fetch(&store, given->fetch, error)) &&
           history_from_store(&store, revision, into, error);
}

int command_history_show(pool *memory, const options *given, fault *error)
{
    trends_format *render = trends_format_named(memory, given->format, error);
    const char *url = given->commit_url;
    if (url && !text_starts(url, "https://") && !text_starts(url, "http://"))
        return TROUBLE(error, "--commit-url has to start with https:// or http://");
    history all = {0};
    if (!render || !load(memory, given, &all, error))
        return EXIT_TROUBLE;
    all.commit_url = url ? url : all.commit_url;
    history_study(memory, &all);
    for (size_t i = 0; (given->output || render == trends_csv) && i < all.warnings.count; i++)
        console_say("warning: %s", all.warnings.at[i]);
    console_output out;
    render(console_open(memory, given->output, &out), &all);
    return console_close(&out, STRINGS(given->from), error) ? EXIT_PASSED : EXIT_TROUBLE;
}
