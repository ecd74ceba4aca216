#include "util/files.h"

#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGED_PREFIX ".myelin-"

bool file_read(pool *memory, const char *path, size_t limit, buffer *content, fault *error)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return FAIL_IN(error, path, "cannot read: %s", strerror(errno));

    /* Pipes and /proc report no size, so it is only a first guess. */
    struct stat info = {0};
    fstat(fileno(in), &info);
    bool too_big = (size_t)info.st_size > limit;
    size_t size = 0, capacity = (size_t)info.st_size + 4096;
    char *bytes = NULL;
    for (; !too_big; capacity = capacity > limit / 2 ? limit + 2 : capacity * 2) {
        bytes = allocated(realloc(bytes, capacity));
        size += fread(bytes + size, 1, capacity - 1 - size, in);
        too_big = size > limit;
        if (size < capacity - 1)
            break;
    }
    int cause = ferror(in) ? errno : 0;
    fclose(in);
    if (too_big || cause) {
        free(bytes);
        return too_big ? FAIL_LIMIT(error, ((place){path, 0, 0}),
                                    "is larger than the limit of %zu MiB", limit / MIB)
                       : FAIL_IN(error, path, "cannot read: %s", strerror(cause));
    }
    bytes[size] = '\0';
    pool_adopt(memory, free, bytes);
    *content = (buffer){bytes, size};
    return true;
}

char *file_text(pool *memory, const char *path)
{
    buffer content;
    fault ignored;
    return file_read(memory, path, 64 * MIB, &content, &ignored) ? content.bytes : NULL;
}

const char *file_within(pool *memory, const char *folder, const char *name)
{
    const char *top = path_real(memory, folder),
               *file = top ? path_real(memory, path_join(memory, top, name)) : NULL;
    struct stat info;
    bool is_inside = file && (text_is(top, "/") || path_inside(file, top));
    return is_inside && stat(file, &info) == 0 && S_ISREG(info.st_mode) ? file : NULL;
}

bool write_all(int descriptor, const char *text)
{
    for (size_t left = strlen(text); left;) {
        ssize_t wrote = write(descriptor, text, left);
        if (wrote < 0)
            return false;
        text += wrote;
        left -= (size_t)wrote;
    }
    return true;
}

static bool fill(int file, const char *text)
{
    mode_t mask = umask(0);
    umask(mask);
    /* Some file systems have no modes, and the content matters more. */
    fchmod(file, 0666 & ~mask);
    return write_all(file, text) && fsync(file) == 0;
}

/* Leaves the text in a hidden file beside its destination, and returns that file's name. */
static const char *stage(pool *memory, file_content wanted, fault *error)
{
    /* Renaming would replace a device, or the link /dev/stdout, instead of writing to it. */
    struct stat info;
    if (text_starts(wanted.path, "/dev/std") ||
        (stat(wanted.path, &info) == 0 && !S_ISREG(info.st_mode))) {
        fault_set(error, (place){wanted.path, 0, 0}, "cannot write: it is not a regular file");
        return NULL;
    }
    const char *folder = path_folder(memory, wanted.path);
    if (!folder_make(folder, error))
        return NULL;
    char *sibling = pool_format(memory, "%s/" STAGED_PREFIX "XXXXXX", folder);
    int file = mkostemp(sibling, O_CLOEXEC);
    int cause = file >= 0 && fill(file, wanted.text) ? 0 : errno;
    if (file >= 0 && close(file) != 0 && !cause)
        cause = errno;
    if (!cause)
        return sibling;
    if (file >= 0)
        unlink(sibling);
    fault_set(error, (place){wanted.path, 0, 0}, "cannot write: %s", strerror(cause));
    return NULL;
}

static bool publish(const file_content *files, const char **staged, size_t count, fault *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!staged[i] && !file_exists(files[i].path))
            continue;
        if (i + 1 < count && !file_remove(files[count - 1].path, error))
            return false;
        if (staged[i] ? rename(staged[i], files[i].path) : unlink(files[i].path))
            return FAIL_IN(error, files[i].path, "cannot replace: %s", strerror(errno));
        staged[i] = NULL;
    }
    return true;
}

bool files_write(const file_content *files, size_t count, fault *error)
{
    /* An interrupt waits, so that only SIGKILL can leave a hidden file behind. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pool *scratch = pool_new();
    const char **staged = pool_alloc(scratch, count, sizeof *staged);
    bool written = true;
    for (size_t i = 0; written && i < count; i++)
        written = !files[i].text || (staged[i] = stage(scratch, files[i], error));
    written = written && publish(files, staged, count, error);
    for (size_t i = 0; i < count; i++)
        if (staged[i])
            unlink(staged[i]);
    pool_free(scratch);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return written;
}

bool file_write(const char *path, const char *text, fault *error)
{
    return files_write(&(file_content){path, text}, 1, error);
}

void files_sweep(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_starts(entry->d_name, STAGED_PREFIX))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

bool file_remove(const char *path, fault *error)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    return FAIL_IN(error, path, "cannot replace: %s", strerror(errno));
}

static bool make_room(const char *path, fault *error)
{
    pool *scratch = pool_new();
    bool ready = folder_make(path_folder(scratch, path), error) && file_remove(path, error);
    pool_free(scratch);
    return ready;
}

bool file_copy(const char *from, const char *path, fault *error)
{
    if (!make_room(path, error))
        return false;
    struct stat info;
    int in = open(from, O_RDONLY | O_CLOEXEC),
        out = in >= 0 && fstat(in, &info) == 0
                  ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, info.st_mode & 0777)
                  : -1;
    /* Where the file system can, the two share their blocks until one is written. */
    ssize_t sent = out < 0 ? -1 : ioctl(out, FICLONE, in) != 0;
    while (sent > 0)
        sent = sendfile(out, in, NULL, 64 * MIB);
    bool copied = !sent || FAIL_IN(error, from, "cannot copy to %s: %s", path, strerror(errno));
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return copied;
}

bool file_link(const char *target, const char *path, fault *error)
{
    return make_room(path, error) &&
           (symlink(target, path) == 0 || FAIL_IN(error, path, "cannot link: %s", strerror(errno)));
}

bool file_set_time(const char *path, int64_t written_ns, fault *error)
{
    struct timespec times[] = {{0, UTIME_OMIT}, {written_ns / 1000000000, written_ns % 1000000000}};
    return utimensat(AT_FDCWD, path, times, 0) == 0 ||
           FAIL_IN(error, path, "cannot set its time: %s", strerror(errno));
}

bool file_spares(const char *output, strings inputs, fault *error)
{
    EACH (input, inputs)
        if (*input && (text_is(output, *input) || file_same(output, *input)))
            return FAIL_IN(error, output,
                           "writing this would overwrite the input %s; choose another output",
                           *input);
    return true;
}

static void unlock(void *descriptor)
{
    /* Closing is not enough: a process forked since may have the same open file. */
    flock(*(int *)descriptor, LOCK_UN);
    close(*(int *)descriptor);
}

static bool lock(pool *memory, const char *path, int kind, void (*before_waiting)(void),
                 fault *error)
{
    /* In /tmp, Linux refuses O_CREAT on another user's file, unless it comes with O_EXCL. NFS locks
     * only a file that is open for writing. */
    int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
        *descriptor = pool_alloc(memory, 1, sizeof *descriptor);
    mode_t mask = umask(0);
    *descriptor = open(path, flags | O_CREAT | O_EXCL, 0666);
    umask(mask);
    if (*descriptor < 0 && errno == EEXIST)
        *descriptor = open(path, flags);
    if (*descriptor >= 0)
        pool_adopt(memory, unlock, descriptor);
    if (before_waiting && *descriptor >= 0 && flock(*descriptor, kind | LOCK_NB) != 0)
        before_waiting();
    return (*descriptor >= 0 && flock(*descriptor, kind) == 0) ||
           FAIL_IN(error, path, "cannot lock: %s", strerror(errno));
}

bool file_lock(pool *memory, const char *path, fault *error)
{
    return lock(memory, path, LOCK_EX, NULL, error);
}

bool file_lock_telling(pool *memory, const char *path, void (*before_waiting)(void), fault *error)
{
    return lock(memory, path, LOCK_EX, before_waiting, error);
}

bool file_lock_shared(pool *memory, const char *path, fault *error)
{
    return lock(memory, path, LOCK_SH, NULL, error);
}

bool file_is_locked(const char *path)
{
    pool *scratch = pool_new();
    fault held;
    bool is_free = lock(scratch, path, LOCK_EX | LOCK_NB, NULL, &held);
    pool_free(scratch);
    return !is_free;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_write_bytes(const char *path, buffer content, fault *error)
{
    FILE *out = fopen(path, "wbe");
    bool is_written = out && fwrite(content.bytes, 1, content.size, out) == content.size;
    return (out && fclose(out) == 0 && is_written) || FAIL_IN(error, path, "%s", strerror(errno));
}
