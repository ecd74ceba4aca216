#include "history/store.h"

#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* git is quicker with many objects at once, but they have to fit into memory. */
#define BYTES_A_CALL 16e6

enum { FIRST_OBJECTS = 16, STALE_LOCK_MS = 2000, LONGEST_SUBJECT = 200 };

bool store_open(pool *memory, const char *folder, history_store *self, fault *error)
{
    const char *said = git_text(
        memory, folder, STRINGS("rev-parse", "--is-shallow-repository", "--git-common-dir"), error);
    const char *second = said ? strchr(said, '\n') : NULL;
    if (!second)
        return FAIL(error, "the history is kept in the project's git repository, and %s",
                    error->text);
    *self = (history_store){memory, folder, path_join(memory, folder, second + 1),
                            text_starts(said, "true")};
    return true;
}

const char *store_tip(const history_store *self, fault *error)
{
    const char *tip =
                   git_text(self->memory, self->folder,
                            STRINGS("for-each-ref", "--format=%(objectname)", HISTORY_REF), error),
               *file = path_join(self->memory, self->common, HISTORY_REF);
    if (tip && (*tip || !file_exists(file)))
        return tip;
    fault_set(
        error, (place){HISTORY_REF, 0, 0},
        "is damaged; remove %s, and get it again with `myelin history show --fetch origin`. %s",
        file, tip ? "" : error->text);
    return NULL;
}

bool store_lock(const history_store *self, pool *holder, fault *error)
{
    if (!file_lock(holder, path_join(holder, self->common, "myelin-history.lock"), error))
        return false;
    /* git holds its own for an instant. One that stays is from a writer that was killed. */
    const char *own = path_join(holder, self->common, HISTORY_REF ".lock");
    for (int waited = 0; waited < STALE_LOCK_MS && file_exists(own); waited++)
        usleep(1000);
    return file_remove(own, error);
}

bool store_commit(const history_store *self, const char *parent, const char *changes, fault *error)
{
    pool *scratch = pool_new();
    /* Without its last word, a stream that was cut short would be taken for whole. */
    const char *stream = pool_format(scratch,
                                     "commit " HISTORY_REF "\n"
                                     "committer myelin <myelin@myelin.invalid> %lld +0000\n"
                                     "data 12\nAdd results\n%s%s%s%sdone\n",
                                     (long long)time(NULL), *parent ? "from " : "", parent,
                                     *parent ? "\n" : "", changes);
    buffer output;
    bool made =
        git_run(scratch,
                (git_call){self->folder, STRINGS("fast-import", "--quiet", "--force", "--done"),
                           NULL, stream},
                &output, error);
    pool_free(scratch);
    return made;
}

/* Returns how many answers were whole. Each is "<id> <type> <size>\n<bytes>\n", or a line that ends
 * in "missing". */
static size_t visit_answers(buffer output, size_t first, blob_visitor *visit, void *context)
{
    size_t count = 0;
    for (char *at = output.bytes, *end = at + output.size, *body; (body = strchr(at, '\n'));
         count++) {
        *body++ = '\0';
        const char *last = strrchr(at, ' ');
        if (!last || text_is(last, " missing")) {
            visit(context, first + count, (buffer){0});
            at = body;
            continue;
        }
        size_t size = strtoull(last, NULL, 10);
        if (size >= (size_t)(end - body))
            break;
        body[size] = '\0';
        visit(context, first + count, (buffer){body, size});
        at = body + size + 1;
    }
    return count;
}

bool store_read(const history_store *self, strings objects, blob_visitor *visit, void *context,
                fault *error)
{
    for (size_t first = 0, most = FIRST_OBJECTS; first < objects.count;) {
        pool *scratch = pool_new();
        size_t left = objects.count - first, count = left < most ? left : most;
        const char *asked = text_join(scratch, (strings){objects.at + first, count, 0}, "\n");
        buffer output;
        git_run(scratch,
                (git_call){self->folder, STRINGS("cat-file", "--batch"), NULL,
                           pool_format(scratch, "%s\n", asked)},
                &output, error);
        size_t answered = visit_answers(output, first, visit, context);
        pool_free(scratch);
        first += answered;
        most = 1 + (size_t)fmin(4 * (double)most,
                                BYTES_A_CALL * (double)count / (double)(output.size + 1));
        if (answered == count)
            continue;
        /* git gives up at an object that is damaged. Any other failure is an error. */
        if (!strstr(error->text, "corrupt") && !strstr(error->text, "unable to"))
            return false;
        visit(context, first++, (buffer){0});
    }
    return true;
}

typedef struct {
    record_files files;
    FILE *changes;
    size_t count, runs;
} adder;

/* The same run can differ in what its clone knew of the commit, and then the longer text stays. A
 * damaged file is replaced. */
static void add_unless_there(void *context, size_t index, buffer there)
{
    adder *self = context;
    const file_content *file = &self->files.at[index];
    pool *scratch = pool_new();
    fault ignored;
    bool is_kept =
        there.size >= strlen(file->text) && record_is_sound(scratch, file->path, there, &ignored);
    pool_free(scratch);
    if (is_kept)
        return;
    fprintf(self->changes, "M 100644 inline %s\ndata %zu\n%s\n", file->path, strlen(file->text),
            file->text);
    self->count++;
    self->runs += text_starts(file->path, RUNS_FOLDER);
}

bool store_add(const history_store *self, record_files files, size_t *fresh, fault *error)
{
    pool *scratch = pool_new();
    const char *tip = store_lock(self, scratch, error) ? store_tip(self, error) : NULL;
    text_builder builder;
    adder adding = {.changes = text_open(&builder)};
    names *seen = names_new(scratch);
    strings objects = {0};
    EACH (file, files) {
        if (!tip || !names_add(seen, file->path, file))
            continue;
        PUSH(scratch, adding.files, *file);
        PUSH(scratch, objects, pool_format(scratch, "%s:%s", *tip ? tip : HISTORY_REF, file->path));
    }
    bool added = tip && store_read(self, objects, add_unless_there, &adding, error);
    const char *changes = text_close(scratch, &builder);
    added = added && (!adding.count || store_commit(self, tip, changes, error));
    *fresh = adding.runs;
    pool_free(scratch);
    return added;
}

/* From the object itself, because `git log` hides the parent at a shallow clone's edge. */
bool store_find_commit(const history_store *self, const char *name, commit_facts *facts)
{
    pool *memory = self->memory;
    fault none;
    const char *id = git_text(memory, self->folder,
                              STRINGS("rev-parse", "--verify", "--quiet", "--end-of-options",
                                      pool_format(memory, "%s^{commit}", name)),
                              &none),
               *text = id ? git_text(memory, self->folder, STRINGS("cat-file", "commit", id), &none)
                          : NULL;
    if (!text)
        return false;
    const char *message = strstr(text, "\n\n");
    *facts = (commit_facts){.id = id, .seconds = NAN};
    if (message)
        facts->subject =
            pool_slice(memory, message + 2,
                       strnlen(message + 2,
                               (size_t)fmin(LONGEST_SUBJECT, (double)strcspn(message + 2, "\n"))));
    strings lines = text_split(
        memory, message ? pool_slice(memory, text, (size_t)(message - text)) : text, "\n");
    EACH (line, lines) {
        if (text_starts(*line, "tree "))
            facts->tree = *line + strlen("tree ");
        if (text_starts(*line, "parent ") && !facts->parent)
            facts->parent = *line + strlen("parent ");
        if (text_starts(*line, "committer ") && strchr(*line, '>'))
            facts->seconds = strtod(strrchr(*line, '>') + 1, NULL);
    }
    return true;
}
