#include "emulator/profile.h"

#include "emulator/numbers.h"
#include "gpu/kernels/title.h"
#include "gpu/ptx/toolkit.h"
#include "object/demangle.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>

/* A kernel that is left with less than this share may have given work to a new one. */
#define SHRUNK 0.8

/* Unlike the launches of one kernel, these don't number their lines alike. */
static void join(pool *memory, usage *sum, usage more)
{
    EACH (line, more.lines)
        if (line->counts[COUNT_INSTRUCTIONS] > 0)
            PUSH(memory, sum->lines, *line);
    more.lines.count = 0;
    usage_add(memory, sum, &more);
}

profile_rows profile_of(pool *memory, const session_result *run)
{
    strings symbols = {0};
    profile_rows rows = {0};
    EACH (each, run->all)
        PUSH(memory, symbols, (*each)->symbol);
    names *signatures = names_new(memory), *named = names_new(memory);
    fault left_mangled;
    demangle(memory, symbols, TOOL_TIMEOUT_US, signatures, &left_mangled);
    EACH (each, run->all) {
        const activity *part = *each;
        if (part->used.launches + part->skipped == 0 && part != run->culprit)
            continue;
        const char *signature = names_get(signatures, part->symbol);
        const kernel_title *title =
            title_parse(memory, part->symbol, signature ? signature : part->symbol);
        const char *name =
            part->is_call && !text_starts(part->symbol, "_Z") ? part->symbol : title->name;
        profile_row *row = names_get(named, name);
        if (!row) {
            PUSH(memory, rows, row = pool_alloc(memory, 1, sizeof *row));
            *row = (profile_row){name, title->family,
                                 .done = {part->symbol, part->is_call, .registers = NAN}};
            names_add(named, name, row);
        }
        join(memory, &row->done.used, part->used);
        row->is_culprit |= part == run->culprit;
        row->done.code += part->code;
        row->done.registers = fmax(row->done.registers, part->registers);
        row->done.is_sampled |= part->is_sampled;
        row->done.skipped += part->skipped;
        row->done.skipped_sizes += part->skipped_sizes;
        row->done.lack_at = row->done.lack ? row->done.lack_at : part->lack_at;
        row->done.lack = row->done.lack ? row->done.lack : part->lack;
    }
    return rows;
}

profile_row *profile_named(profile_rows rows, const char *name)
{
    EACH (row, rows)
        if (text_is((*row)->name, name))
            return *row;
    return NULL;
}

bool profile_skips_alike(const profile_row *a, const profile_row *b)
{
    if (!a || !b || a->done.skipped == 0 || b->done.skipped == 0)
        return (!a || a->done.skipped == 0) && (!b || b->done.skipped == 0);
    return a->done.code == b->done.code && a->done.skipped_sizes == b->done.skipped_sizes;
}

static void adopt(pool *memory, kinship *kin, int side, profile_row *row)
{
    PUSH(memory, kin->rows[side], row);
    join(memory, &kin->used[side], row->done.used);
    row->kin = kin;
}

enum { BY_NAME, BY_CODE, BY_FAMILY, WAYS };

static void pair_by(pool *memory, int way, const profile_rows sides[SIDES], kinships *all)
{
    names *known = names_new(memory);
    kinships tried = {0};
    for (int side = OLD; side < SIDES; side++) {
        EACH (each, sides[side]) {
            profile_row *row = *each;
            const char *key = way == BY_NAME   ? row->name
                              : way == BY_CODE ? pool_format(memory, "%" PRIx64, row->done.code)
                                               : row->family;
            if (row->kin)
                continue;
            if (!names_get(known, key)) {
                PUSH(memory, tried, pool_alloc(memory, 1, sizeof(kinship)));
                names_add(known, key, tried.at[tried.count - 1]);
            }
            adopt(memory, names_get(known, key), side, row);
        }
    }
    EACH (kin, tried) {
        if ((*kin)->rows[OLD].count && (*kin)->rows[NEW].count)
            PUSH(memory, *all, *kin);
        else
            EACH (row, (*kin)->rows[(*kin)->rows[NEW].count ? NEW : OLD])
                (*row)->kin = NULL;
    }
}

kinships profile_pair(pool *memory, const profile_rows sides[SIDES])
{
    profile_rows known[SIDES] = {0};
    kinships paired = {0}, all = {0};
    kinship *rest = pool_alloc(memory, 1, sizeof *rest);
    for (int side = OLD; side < SIDES; side++)
        EACH (row, sides[side])
            if ((*row)->done.used.launches > 0 &&
                profile_skips_alike(*row, profile_named(sides[!side], (*row)->name)))
                PUSH(memory, known[side], *row);
    for (int way = BY_NAME; way < WAYS; way++)
        pair_by(memory, way, known, &paired);
    for (int side = OLD; side < SIDES; side++)
        EACH (row, known[side])
            if (!(*row)->kin)
                adopt(memory, rest, side, *row);
    bool has_new = rest->rows[NEW].count && !rest->rows[OLD].count;
    EACH (kin, paired) {
        if (!has_new || (*kin)->used[NEW].predicted_us >= SHRUNK * (*kin)->used[OLD].predicted_us)
            PUSH(memory, all, *kin);
        else
            for (int side = OLD; side < SIDES; side++)
                EACH (row, (*kin)->rows[side])
                    adopt(memory, rest, side, *row);
    }
    if (rest->rows[NEW].count || rest->rows[OLD].count)
        PUSH(memory, all, rest);
    return all;
}
