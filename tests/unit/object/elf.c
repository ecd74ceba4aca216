#include "support.h"

#include "object/demangle.h"
#include "object/elf.h"
#include "os/child.h"

SUITE(object);

static const elf_symbol *named(elf_symbols all, const char *name)
{
    EACH (each, all)
        if (text_is(each->name, name))
            return each;
    return NULL;
}

Test(object, symbols_come_from_the_table_that_is_asked_for)
{
    elf_sections own = elf_read(mem, child_self(mem));
    elf_symbols all = elf_read_symbols(mem, own, SHT_SYMTAB),
                dynamic = elf_read_symbols(mem, own, SHT_DYNSYM);
    const elf_symbol *defined = named(all, "elf_read_symbols"),
                     *imported = named(dynamic, "cJSON_Delete");
    cr_assert(defined && ELF64_ST_TYPE(defined->head.st_info) == STT_FUNC && defined->head.st_size);
    cr_assert(imported && imported->head.st_shndx == SHN_UNDEF);
    cr_assert_lt(dynamic.count, all.count);
    cr_assert_eq(elf_read_symbols(mem, elf_read(mem, SOURCE_DIR "/LICENSE"), SHT_SYMTAB).count, 0);
}

Test(object, a_name_outside_its_table_is_null)
{
    Elf64_Sym entries[] = {{.st_name = 1}, {.st_name = 3}};
    elf_section sections[] = {{{.sh_type = SHT_SYMTAB, .sh_size = sizeof entries, .sh_link = 1},
                               NULL,
                               (const char *)entries},
                              {{.sh_type = SHT_STRTAB, .sh_size = 3}, NULL, "\0k"}};
    elf_symbols read = elf_read_symbols(mem, (elf_sections){sections, 2, 0}, SHT_SYMTAB);
    cr_assert_eq(read.count, 2);
    cr_assert_str_eq(read.at[0].name, "k");
    cr_assert_null(read.at[1].name);
}

Test(object, more_symbols_than_one_command_takes_keep_their_own_signatures)
{
    strings symbols = {0};
    strings_append(mem, &symbols, STRINGS("plain", "_Z1a\n_Z1b", "_Z1kPf", "_Z1kPf"));
    for (int i = 10000; i < 30000; i++)
        PUSH(mem, symbols, pool_format(mem, "_Z6k%di", i));
    names *signatures = names_new(mem);
    assert_ok(demangle(mem, symbols, 600e6, signatures, &err));
    cr_assert_str_eq(names_get(signatures, "_Z1kPf"), "k(float*)");
    cr_assert_str_eq(names_get(signatures, "_Z6k29999i"), "k29999(int)");
    cr_assert(!names_get(signatures, "plain") && !names_get(signatures, "_Z1a\n_Z1b"));
}
