#include "support.h"

#include "contract/looser.h"
#include "judge/accept.h"
#include "judge/weakenings.h"

SUITE(weakenings);

static const contract *terms_of(const char *text)
{
    const contract *terms = contract_of(pool_format(mem, "version: 1\n%s", text));
    assert_ok(terms);
    return terms;
}

static const char *changes(const char *old, const char *current)
{
    const demands sides[] = {{terms_of(old), .cases = STRINGS("a")},
                             {terms_of(current), .cases = STRINGS("a")}};
    weakenings found = weakenings_of_benchmark(mem, "b", sides, (strings){0});
    strings said = {0};
    EACH (each, found)
        PUSH(mem, said, each->change);
    if (sides[OLD].terms->gates.count)
        strings_append(mem, &said,
                       looser_gate(mem, sides[OLD].terms->gates.at, sides[NEW].terms->gates.at));
    return text_join(mem, said, "; ");
}

#define PTX(more) "gates: {g: {kind: ptx, files: [a], arch: sm_90" more "}}"
#define LINES(more) "gates: {g: {kind: ndjson, file: a, " more "}}"

Test(weakenings, each_is_found_one_way_only)
{
    static const char *const rows[][3] = {
        {"", "budget: {relative: 11%}", "budget.relative went from 10% to 11%"},
        {"", "budget: {absolute: 1us}", "budget.absolute went from 0"},
        {"", "cases: {'*': {budget: {min_samples: 2}}}", "budget.min_samples went from 8 to 2"},
        {"", "run: {time_limit: 1ms}", "run.time_limit"},
        {"", "run: {suite_time_limit: 9s}", "run.suite_time_limit is now 9"},
        {"run: {suite_time_limit: 9s}", "run: {suite_time_limit: 1s}", "run.suite_time_limit went"},
        {"", "cases: {a: {optional: yes}}", "optional went from false to true"},
        {"", "compare: {ignore: [device]}", "compare.ignore now has device"},
        {"", "compare: {allow_new_cases: true}", "allow_new_cases"},
        {"compare: {fail_on_noisy: true}", "", "fail_on_noisy"},
        {"enforce: true", "", "enforce went from true to false"},
        {"cases: {a: {ceiling: 1ms}}", "", "ceiling is gone"},
        {"cases: {a: {ceiling: 1ms}}", "cases: {a: {ceiling: 2ms}}", "ceiling went"},
        {"cases: {a: {min_roofline: 50%}}", "cases: {a: {min_roofline: 5%}}", "min_roofline went"},
        {"metrics: {code_size: {relative: 1%}}", "", "metrics.code_size.relative is gone"},
        {"metrics: {peak_memory: {ceiling: 1MiB}}", "metrics: {peak_memory: {ceiling: 2MiB}}",
         "metrics.peak_memory.ceiling went from 1MiB to 2MiB"},
        {"metrics: {ratio: {floor: 2}}", "metrics: {ratio: {floor: -1}}",
         "floor went from 2 to -1"},
        {"cases: {a: {at_most: {share: 40%, of: z}}}", "", "at_most.share is gone"},
        {"cases: {a: {at_most: {share: 40%, of: z}}}", "cases: {a: {at_most: {share: 90%, of: z}}}",
         "at_most.share went from 40% to 90%"},
        {PTX(", limits: {registers: 32}"), PTX(""), "limits.registers is gone"},
        {PTX(", assembler: required"), PTX(""), "assembler went from required to auto"},
        {PTX(""), PTX(", exclude: [k]"), "exclude now has k"},
        {LINES("lines: 2"), LINES("lines: 1"), "lines went from 2 to 1"},
        {LINES("lines: 1, ranges: {x: [0, 1]}"), LINES("lines: 1, ranges: {x: [0, 2]}"),
         "ranges.x went from [0, 1] to [0, 2]"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_has(changes(rows[i][0], rows[i][1]), rows[i][2]);
        cr_assert_str_empty(changes(rows[i][1], rows[i][0]));
        cr_assert_str_empty(changes(rows[i][1], rows[i][1]));
    }
}

Test(weakenings, another_way_to_write_the_same_is_none)
{
    cr_assert_str_empty(
        changes("budget: {relative: 20%}", "cases: {a: {budget: {relative: 0.2}}}"));
    cr_assert_str_empty(changes("enforce: true", "strict: true"));
}

Test(weakenings, a_trailer_needs_its_subject_and_a_reason)
{
    static const struct {
        const char *subject, *messages;
        bool accepted;
    } rows[] = {
        {"s/f/n=1", "x\r\n\r\nMYELIN-ACCEPT:\ts/f   why \r\n", true},
        {"s/f", "Myelin-Accept: bench.s why", true},
        {"s/f", "Squashed commit:\n\n    Myelin-Accept: s why", true},
        {"s/f", "Title\n\n* Myelin-Accept: s why", true},
        {"s", "Myelin-Accept: s/f why", false},
        {"speed/f", "Myelin-Accept: s why", false},
        {"s", "Myelin-Accept: s", false},
        {"s", "Myelin-Accept:", false},
        {"s", "Do not write Myelin-Accept: * here", false},
        {"gate.set.g", "Myelin-Accept: g why", true},
        {"gate.set.g", "Myelin-Accept: set why", true},
        {"gate.set.g", "Myelin-Accept: set.h why", false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        weakening one = {.subject = rows[i].subject};
        accept_weakenings(mem,
                          accept_in_force(mem, &(declared_change){.messages = rows[i].messages}),
                          (weakenings){&one, 1, 1});
        cr_assert_eq(one.accepted, rows[i].accepted, "%s", rows[i].messages);
        cr_assert(!one.accepted || text_is(one.reason, "why"));
    }
}

Test(weakenings, turning_a_counter_round_or_choosing_another_whole_is_one)
{
    assert_has(changes("metrics: {ratio: {better: higher, relative: 1%}}",
                       "metrics: {ratio: {relative: 1%}}"),
               "metrics.ratio.better went from higher to lower");
    assert_has(changes("cases: {a: {at_most: {share: 40%, of: y}}}",
                       "cases: {a: {at_most: {share: 40%, of: z}}}"),
               "at_most.of went from y to z");
}
