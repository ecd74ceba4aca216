#include "util/folders.h"

#include "util/paths.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool folder_exists(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool folder_make(const char *path, fault *error)
{
    char *partial = allocated(strdup(path));
    int cause = 0;
    for (size_t end = 1, length = strlen(path); end <= length && !cause; end++) {
        if (path[end] && path[end] != '/')
            continue;
        partial[end] = '\0';
        if (!folder_exists(partial) && mkdir(partial, 0777) != 0 && errno != EEXIST)
            cause = errno;
        partial[end] = path[end];
    }
    free(partial);
    if (cause || !folder_exists(path))
        return FAIL_IN(error, path, "cannot create the folder: %s",
                       strerror(cause ? cause : EEXIST));
    return true;
}

bool folder_writable(const char *path, fault *error)
{
    return folder_make(path, error) &&
           (access(path, W_OK | X_OK) == 0 ||
            FAIL_IN(error, path, "cannot write in this folder: %s", strerror(errno)));
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

strings folder_entries(pool *memory, const char *folder)
{
    strings paths = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return paths;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!text_is(entry->d_name, ".") && !text_is(entry->d_name, ".."))
            PUSH(memory, paths, path_join(memory, folder, entry->d_name));
    closedir(listing);
    strings_sort_unique(&paths);
    return paths;
}

strings folder_list(pool *memory, const char *folder, const char *suffix)
{
    strings all = folder_entries(memory, folder), paths = {0};
    EACH (path, all)
        if (*path_name(*path) != '.' && text_ends(path_name(*path), suffix))
            PUSH(memory, paths, *path);
    return paths;
}

const char *folders_find_program(pool *memory, const char *name)
{
    const char *search = getenv("PATH");
    strings folders = text_split(memory, search ? search : "", ":");
    EACH (folder, folders) {
        const char *candidate = pool_format(memory, "%s/%s", *folder, name);
        if (access(candidate, X_OK) == 0 && !folder_exists(candidate))
            return candidate;
    }
    return NULL;
}
