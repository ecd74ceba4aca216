#include "support.h"

#include "gpu/ptx/module.h"

SUITE(scan);

#define HEAD ".version 8.0\n.target sm_90\n.address_size 64\n"

static ptx_module scan(const char *text)
{
    return ptx_scan(mem, "k.ptx", (buffer){pool_copy(mem, text), strlen(text)});
}

static const char *first_finding(ptx_module module)
{
    return module.found.count ? diagnostic_text(mem, module.found.at) : "";
}

Test(scan, takes_the_oddities_of_real_files)
{
    ptx_module module = scan(file_text(mem, SOURCE_DIR "/tests/programs/odd.ptx"));
    cr_assert_str_eq(first_finding(module), "");
    cr_assert(module.version == 80 && text_is(module.target.name, "sm_80") &&
              module.functions.count == 3);
    cr_assert(!module.functions.at[0].is_kernel &&
              module.functions.at[1].declared_block_size == 128);
    cr_assert_str_eq(module.functions.at[2].name, "space::second");
}

Test(scan, names_each_fault_and_its_line)
{
    static const char *const cases[][2] = {
        {"", "k.ptx:1: error: the file holds no PTX"},
        {"// .version 8.0\n.target sm_90\n", "k.ptx:2: error: PTX must start with"},
        {".version 8.0\n/* .target sm_90 */\n.entry k() {}", "must follow .version"},
        {"\xEF\xBB\xBF" HEAD, "byte-order mark"},
        {HEAD "// caf\xC3\xA9\n", "k.ptx:4: error: ptxas refuses a byte that is not ASCII"},
        {".version 7.0\n.target sm_90\n", "k.ptx:1: warning: sm_90 needs .version 7.8"},
        {HEAD ".entry k() { ret; } }", "k.ptx:4: error: this '}' closes nothing"},
        {HEAD ".entry k() { { ret; }\n.entry j() { ret; }", "k has no closing '}' before line 5"},
        {HEAD ".entry k() { ret }", "has no ';'"},
        {HEAD ".entry k() {}\n.entry k() {}", "k.ptx:5: error: k is defined twice"},
        {HEAD ".entry k() {\nbra.uni gone; }",
         "k.ptx:5: error: k uses the label or predicate 'gone'"},
        {HEAD ".entry k() { bra inner; { inner: ret; } }", "'inner'"},
        {HEAD ".entry k() { here: ret; }\n.entry j() { bra here; }", "j uses the label"},
        {HEAD ".entry k() { .reg .b32 %r<4>; mov.b32 %r4, 0; }", "the register '%r4'"},
        {HEAD ".entry k() { { .reg .b32 %a; } mov.b32 %a, 0; }", "the register '%a'"},
        {HEAD ".entry k() { @p ret; }", "'p'"},
        {HEAD ".entry k() {} /* open", "inside a comment"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_has(first_finding(scan(cases[i][0])), cases[i][1]);
}

Test(scan, a_cut_anywhere_inside_a_kernel_is_found)
{
    const char *whole = file_text(mem, SOURCE_DIR "/tests/programs/odd.ptx");
    size_t from = (size_t)(strstr(whole, ".visible .entry first") - whole),
           to = (size_t)(strstr(whole, "} // first") - whole);
    for (size_t length = from + 1; length <= to; length++)
        cr_assert(diagnostics_errors(scan(pool_slice(mem, whole, length)).found),
                  "a cut at %zu passed", length);
}

Test(scan, targets_build_for_their_successors_and_families)
{
    static const struct {
        const char *written, *arch;
        bool builds;
    } cases[] = {{"sm_80", "sm_90a", true},    {"sm_90", "sm_80", false},
                 {"sm_90a", "sm_90", false},   {"sm_90a", "sm_100a", false},
                 {"sm_100f", "sm_103", true},  {"sm_100f", "sm_120", false},
                 {"compute_75", "SM_75", true}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        ptx_target written, arch;
        cr_assert(ptx_target_parse(cases[i].written, &written) &&
                  ptx_target_parse(cases[i].arch, &arch));
        cr_assert_eq(ptx_target_builds_for(written, arch), cases[i].builds, "row %zu", i);
    }
}
