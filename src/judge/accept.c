#include "judge/accept.h"

#include "util/globs.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define TRAILER "Myelin-Accept:"

/* True if `other` says at least what `entry` does. */
static bool repeats(const acceptance *other, const acceptance *entry)
{
    return text_is(other->subject, entry->subject) && text_is(other->kind, entry->kind) &&
           text_is(other->reason, entry->reason) && other->always >= entry->always;
}

/* A second copy of an entry is new too, so a line from a report can always be pasted as it is. */
static bool is_added(const declared_change *change, const acceptance *entry)
{
    size_t copies[SIDES] = {0};
    for (int which = OLD; which < SIDES; which++)
        EACH (other, change->sides[which].accept)
            copies[which] += repeats(other, entry);
    return copies[NEW] > copies[OLD];
}

acceptances accept_in_force(pool *memory, const declared_change *change)
{
    acceptances all = {0};
    EACH (entry, change->sides[NEW].accept)
        if (entry->always || (change->has_base && is_added(change, entry)))
            PUSH(memory, all, *entry);
    strings lines = text_split(memory, change->messages ? change->messages : "", "\r\n");
    EACH (line, lines) {
        /* A squash indents the messages of its commits, or makes a list of them. */
        const char *start = *line + strspn(*line, " \t*+-");
        if (strncasecmp(start, TRAILER, strlen(TRAILER)) != 0)
            continue;
        const char *words = text_trim(memory, start + strlen(TRAILER)),
                   *glob = pool_slice(memory, words, strcspn(words, " \t")),
                   *reason = text_trim(memory, words + strlen(glob));
        PUSH(memory, all, (acceptance){.subject = glob, .reason = *reason ? reason : NULL});
    }
    return all;
}

/* A benchmark stands for its cases, a function for its sweep, and a set of gates for its gates. */
static bool covers(pool *memory, const char *glob, const char *subject)
{
    const char *plain = text_starts(glob, "bench.") ? glob + strlen("bench.") : glob;
    if (glob_matches(glob, subject) || glob_matches(plain, subject) ||
        glob_matches(pool_format(memory, "%s/*", plain), subject))
        return true;
    return text_starts(subject, "gate.") &&
           any_glob_matches(STRINGS(pool_format(memory, "%s.*", glob),
                                    pool_format(memory, "gate.%s", glob),
                                    pool_format(memory, "gate.%s.*", glob),
                                    pool_format(memory, "gate.*.%s", glob)),
                            subject);
}

/* Sets `reason` to why it is accepted, or to why a line that names it does not count. */
static bool find(pool *memory, acceptances all, const acceptance *wanted, const char **reason)
{
    EACH (entry, all) {
        if ((entry->kind && !text_is(entry->kind, wanted->kind)) ||
            !covers(memory, entry->subject, wanted->subject))
            continue;
        *reason = entry->reason ? entry->reason : "its Myelin-Accept line gives no reason";
        if (entry->reason)
            return true;
    }
    return false;
}

bool accept_covers(pool *memory, acceptances all, const char *subject, const char *kind)
{
    const char *reason = NULL;
    return find(memory, all, &(acceptance){.subject = subject, .kind = kind}, &reason);
}

void accept_weakenings(pool *memory, acceptances all, weakenings found)
{
    EACH (each, found)
        if (!each->accepted)
            each->accepted =
                find(memory, all, &(acceptance){.subject = each->subject, .kind = WEAKENING_KIND},
                     &each->reason);
}

/* Matches no other name. An entry's subject is trimmed, so a space at its end needs brackets too.
 */
static const char *glob_for(pool *memory, const char *name)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    for (; *name; name++) {
        if (*name == '\\')
            fputs("\\\\", out);
        else if (strchr("*?[", *name) || (!name[1] && isspace((unsigned char)*name)))
            fprintf(out, "[%c]", *name);
        else
            fputc(*name, out);
    }
    return text_close(memory, &builder);
}

const char *accept_entry_for(pool *memory, const char *subject, rule_id kind, bool always)
{
    /* JSON's strings are YAML's too. */
    return pool_format(
        memory, "- {subject: %s, kind: %s, %sreason: say why}",
        json_print_line(memory, json_own(memory, json_new_text(glob_for(memory, subject)))),
        rule_row_of(kind)->name, always ? "always: true, " : "");
}

void accept_doubts(pool *memory, const declared_change *change, doubts found)
{
    acceptances all = accept_in_force(memory, change);
    EACH (each, found) {
        acceptance wanted = {.subject = each->subject, .kind = rule_row_of(each->kind)->name};
        each->accepted = find(memory, all, &wanted, &each->reason);
        /* These come from the machine, and would come again with every change. */
        bool is_lasting = each->kind == RULE_NOT_RUN || each->kind == RULE_UNTRACED;
        if (!each->remedy)
            each->remedy = accept_entry_for(memory, each->subject, each->kind,
                                            is_lasting || !change->has_base);
    }
}

/* A new pattern is always listed. It has to be accepted if it covers one of `at_stake`. */
static weakenings new_patterns(pool *memory, const char *list, const strings patterns[SIDES],
                               strings at_stake)
{
    weakenings found = {0};
    EACH (glob, patterns[NEW]) {
        if (is_glob(*glob) ? strings_have(patterns[OLD], *glob)
                           : declarations_cover(memory, patterns[OLD], *glob))
            continue;
        bool is_harmless = true;
        EACH (name, at_stake)
            is_harmless = is_harmless && !declarations_cover(memory, STRINGS(*glob), *name);
        PUSH(memory, found,
             (weakening){
                 DECLARATIONS_FILE, pool_format(memory, "%s now has %s", list, *glob), is_harmless,
                 is_harmless ? "it can hide nothing of this change that git tracks" : NULL});
    }
    return found;
}

weakenings accept_own_weakenings(pool *memory, const declared_change *change)
{
    const declarations *old = &change->sides[OLD], *current = &change->sides[NEW];
    strings all = {0};
    strings_append(memory, &all, change->tracked);
    strings_append(memory, &all, change->touched);
    weakenings found = new_patterns(memory, "base.shared",
                                    (strings[]){old->shared, current->shared}, all),
               own = new_patterns(memory, "base.own", (strings[]){old->own, current->own},
                                  change->touched);
    EACH (each, own)
        PUSH(memory, found, *each);
    if (old->build && !current->build)
        PUSH(memory, found,
             (weakening){.subject = DECLARATIONS_FILE,
                         .change = "`build` is gone, with the benchmarks and gates that it had"});
    EACH (entry, current->accept)
        if (entry->always && is_added(change, entry))
            PUSH(memory, found,
                 (weakening){
                     entry->subject,
                     pool_format(memory, "an `accept` entry now allows %s for good", entry->kind),
                     true, entry->reason});
    return found;
}
