#include "gpu/gates/stream.h"

#include "harness/common/clock.h"
#include "harness/common/number.h"
#include "util/paths.h"
#include "util/text.h"
#include "util/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINE_LIMIT (16 * MIB)
enum { CHUNK = 128 * 1024 };

typedef struct {
    gate_run *run;
    const stream_request *request;
    stream_summary *summary;
    json_scanner *scanner;
    int file; /* -1 for a command */
    child process;
    double deadline_us;
    ssize_t last; /* what the last read returned */
} reader;

static bool take_line(reader *self, char *line, size_t size)
{
    place at = {self->summary->name, ++self->summary->lines, 0};
    if (size > LINE_LIMIT)
        return FAIL_LIMIT(self->run->error, at, "this line is longer than the limit of %zu MiB",
                          LINE_LIMIT / MIB);
    size -= size && line[size - 1] == '\r';
    line[size] = '\0';
    size_t offset = 0, mark = at.line == 1 ? utf8_mark(line) : 0;
    const char *problem = json_scan(self->scanner, line + mark, size - mark, &offset);
    if (problem)
        gate_error(self->run, (place){at.file, at.line, offset + 1},
                   "each line must be one JSON object, and here %s", problem);
    else
        self->request->on_line(self->run, at, self->request->context);
    return true;
}

static bool fill(reader *self, char *bytes)
{
    if (self->file >= 0)
        self->last = read(self->file, bytes, CHUNK);
    else
        self->last = myelin_now_us() < self->deadline_us
                         ? child_read(&self->process, bytes, CHUNK, self->deadline_us)
                         : CHILD_LATE;
    return self->last > 0;
}

static bool take_lines(reader *self)
{
    char *bytes = allocated(malloc(CHUNK + 1));
    size_t held = 0, longest = 0;
    bool within = true;
    while (within && held <= LINE_LIMIT && fill(self, bytes + held)) {
        char *line = bytes, *search = bytes + held, *end = search + self->last;
        for (char *newline; within && (newline = memchr(search, '\n', (size_t)(end - search)));
             search = line = newline + 1)
            within = take_line(self, line, (size_t)(newline - line));
        held = (size_t)(end - line);
        if (line != bytes)
            memmove(bytes, line, held);
        if (held > longest)
            bytes = allocated(realloc(bytes, (longest = held) + CHUNK + 1));
    }
    if (within && held && self->last >= 0)
        within = take_line(self, bytes, held);
    free(bytes);
    return within;
}

static bool read_file(reader *self, const setting *file)
{
    self->summary->name = file->text;
    self->file = open(file->text, O_RDONLY | O_CLOEXEC);
    bool within = self->file < 0 || take_lines(self);
    self->summary->whole = self->file >= 0 && self->last >= 0;
    if (!self->summary->whole)
        gate_error(self->run, file->at, "cannot read %s: %s", file->text, strerror(errno));
    if (self->file >= 0)
        close(self->file);
    return within;
}

static bool read_command(reader *self, strings command)
{
    gate_run *run = self->run;
    const gate_settings *given = &run->self->settings;
    place at = given->command.given ? given->command.at : run->self->at;
    self->summary->name = pool_format(run->memory, "<output of %s>", path_name(command.at[0]));
    child_plan plan = gate_command(run, command);
    self->deadline_us = myelin_now_us() + given->timeout.number;
    if (!child_start(&self->process, &plan, run->error))
        return gate_absorb(run, at);
    bool within = take_lines(self);
    bool in_time =
        child_finish(&self->process, self->last == CHILD_ENDED ? self->deadline_us : 0) &&
        self->last == CHILD_ENDED;
    self->summary->whole = in_time && !self->process.status;
    const char *log = child_tail(run->memory, &self->process);
    if (!self->summary->whole)
        gate_error(run, at, "%s %s, after %zu line%s%s%s", command.at[0],
                   in_time ? child_ending(run->memory, self->process.status)
                           : pool_format(run->memory, "did not finish within the timeout of %s",
                                         myelin_time_label(given->timeout.number).text),
                   self->summary->lines, plural(self->summary->lines), *log ? ": " : "", log);
    return within;
}

bool stream_read(gate_run *run, const stream_request *request, stream_summary *summary)
{
    *summary = (stream_summary){0};
    reader self = {run, request, summary,
                   json_scanner_new(run->memory, request->fields, request->field_count),
                   .file = -1};
    const setting *file = &run->self->settings.file;
    return file->given ? read_file(&self, file) : read_command(&self, request->command);
}
