#include "results/flags.h"

#include "util/text.h"

#include <ctype.h>
#include <string.h>

strings flags_split(pool *memory, const char *command)
{
    strings words = {0};
    char *out = pool_alloc(memory, strlen(command) + 1, 1);
    while (*(command += strspn(command, " \t\n"))) {
        PUSH(memory, words, out);
        char quote = 0;
        for (; *command && (quote || !strchr(" \t\n", *command)); command++) {
            if (*command == '\\' && command[1] &&
                (!quote || (quote == '"' && strchr("\"\\$`", command[1]))))
                *out++ = *++command;
            else if (quote ? *command == quote : *command == '"' || *command == '\'')
                quote = (char)(quote ? 0 : *command);
            else
                *out++ = *command;
        }
        out++;
    }
    return words;
}

static bool starts_with_any(const char *word, strings prefixes)
{
    EACH (prefix, prefixes)
        if (text_starts(word, *prefix))
            return true;
    return false;
}

static bool is_dropped_with_value(const char *word)
{
    return strings_have(STRINGS("-o", "-I", "-L", "-isystem", "-iquote", "-idirafter", "-isysroot",
                                "--sysroot", "-include", "-include-pch", "-MF", "-MT", "-MQ", "-x",
                                "--options-file", "-ccbin", "-Xcudafe", "--diag-suppress",
                                "-diag-suppress"),
                        word);
}

static bool is_dropped(const char *word)
{
    if (starts_with_any(word, STRINGS("-Wl,", "-Wa,", "-Wp,")))
        return starts_with_any(word, STRINGS("-Wl,-rpath", "-Wl,-Map", "-Wl,--dependency-file"));
    /* CMake defines <target>_EXPORTS in shared libraries, so it would only track their names. */
    return strings_have(STRINGS("-c", "-w", "-MD", "-MMD", "-MP", "-pipe", "-Xclang",
                                "-forward-unknown-to-host-compiler", "-ffunction-sections",
                                "-fdata-sections"),
                        word) ||
           (text_starts(word, "-D") && text_ends(word, "_EXPORTS")) ||
           starts_with_any(word,
                           STRINGS("-I", "-L", "-W", "-isystem", "-iquote", "--sysroot", "-ccbin",
                                   "--Werror", "-pedantic", "-fdiagnostics-", "-fno-diagnostics-",
                                   "-fcolor-diagnostics", "-fno-color-diagnostics",
                                   "-fmessage-length", "-ffile-prefix-map", "-fdebug-prefix-map",
                                   "-fmacro-prefix-map", "-fmodule-mapper", "-Xcompiler=-W"));
}

static bool is_kept_with_value(const char *word)
{
    return strings_have(STRINGS("-D", "-U", "--param", "-mllvm", "-target", "-arch", "-code",
                                "-gencode", "--generate-code", "-Xcompiler", "--compiler-options",
                                "-Xptxas", "--ptxas-options", "-Xlinker", "-maxrregcount",
                                "--maxrregcount", "--default-stream", "-z"),
                        word);
}

static const char *mask_folders(pool *memory, const char *word, build_folders folders)
{
    /* The longer first, since one is usually inside the other. */
    bool build_first = strlen(folders.build) >= strlen(folders.source);
    word = text_replace(memory, word, build_first ? folders.build : folders.source,
                        build_first ? "<build>" : "<source>");
    return text_replace(memory, word, build_first ? folders.source : folders.build,
                        build_first ? "<source>" : "<build>");
}

strings flags_effective(pool *memory, strings words, build_folders folders)
{
    strings flags = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        if (is_dropped_with_value(word)) {
            i++;
            continue;
        }
        if (is_kept_with_value(word) && i + 1 < words.count) {
            bool joins = text_is(word, "-D") || text_is(word, "-U");
            word = pool_format(memory, "%s%s%s", word, joins ? "" : "=", words.at[++i]);
        }
        if (word[0] == '-' && !is_dropped(word))
            PUSH(memory, flags, mask_folders(memory, word, folders));
    }
    return flags;
}

static size_t strength(const char *level)
{
    static const char *const weakest_first[] = {"0", "g", "1", "z", "s", "2", "3"};
    size_t rank = 0;
    while (rank < COUNT(weakest_first) && !text_is(weakest_first[rank], level))
        rank++;
    return rank;
}

static void add_cuda_archs(pool *memory, strings *archs, const char *flag)
{
    for (; (flag = strstr(flag, "sm_")); flag++) {
        size_t length = strlen("sm_");
        while (isalnum((unsigned char)flag[length]))
            length++;
        PUSH(memory, *archs, pool_slice(memory, flag, length));
    }
}

void flags_digest_add(pool *memory, flags_digest *digest, strings flags)
{
    const char *level = "0";
    bool assertions = true, lto = false;
    EACH (each, flags) {
        const char *flag = *each + (text_starts(*each, "-Xcompiler=") ? strlen("-Xcompiler=") : 0);
        if (text_starts(flag, "-O"))
            level = flag[2] ? flag + 2 : "1";
        else if (text_is(flag, "-DNDEBUG") || text_starts(flag, "-DNDEBUG=") ||
                 text_is(flag, "-UNDEBUG"))
            assertions = flag[1] == 'U';
        else if (text_starts(flag, "-flto") || text_is(flag, "-fno-lto"))
            lto = flag[2] == 'l';
        else if (starts_with_any(flag, STRINGS("-arch", "-code", "-gencode", "--generate-code",
                                               "--gpu-architecture", "--cuda-gpu-arch")))
            add_cuda_archs(memory, &digest->cuda_archs, flag);
        else if (text_starts(flag, "-m") &&
                 !starts_with_any(flag, STRINGS("-mllvm", "-maxrregcount")))
            PUSH(memory, digest->features, flag + 2);
    }
    if (!digest->files++ || strength(level) < strength(digest->opt_level))
        digest->opt_level = level;
    digest->assertions |= assertions;
    digest->lto |= lto;
    strings_sort_unique(&digest->features);
    strings_sort_unique(&digest->cuda_archs);
}

const char *flags_value_of(strings command, const char *flag)
{
    for (size_t i = command.count; i > 1; i--)
        if (text_is(command.at[i - 2], flag))
            return command.at[i - 1];
    return NULL;
}
