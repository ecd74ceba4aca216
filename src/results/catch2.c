/* Catch2 writes a plain kind of XML, in which every < starts a tag and attributes have double
 * quotes, so no general parser is needed. */
#include "results/catch2.h"

#include "harness/common/number.h"
#include "results/document.h"
#include "results/foreign.h"
#include "util/text.h"

#include <string.h>

enum { LONGEST_NAME = 4096, DEEPEST = 64 };

typedef struct {
    pool *memory;
    run_result *into;
    names *taken;
    strings path; /* the test and its open sections */
    place source;
    size_t first;       /* the test's first case */
    const char *reason; /* the first thing that went wrong in it */
    bool is_in_benchmark, is_whole;
} reader;

typedef struct {
    const char *start, *end; /* between its < and its > */
} tag;

static const char *unescaped(pool *memory, const char *start, size_t length)
{
    static const char *const pairs[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&amp;", "&"}};
    const char *text = pool_slice(memory, start, length < LONGEST_NAME ? length : LONGEST_NAME);
    for (size_t i = 0; i < COUNT(pairs) && strchr(text, '&'); i++)
        text = text_replace(memory, text, pairs[i][0], pairs[i][1]);
    return text;
}

static bool is(tag self, const char *name)
{
    return text_starts(self.start, name) && strchr(" \n/>", self.start[strlen(name)]);
}

/* Empty if it has none. */
static const char *attribute(const reader *self, tag within, const char *name)
{
    size_t length = strlen(name);
    for (const char *quote = within.start;
         (quote = memchr(quote, '"', (size_t)(within.end - quote)));) {
        const char *close = strchr(quote + 1, '"');
        if ((size_t)(quote - within.start) > length + 1 && quote[-1] == '=' &&
            *(quote - length - 2) == ' ' && text_starts(quote - length - 1, name))
            return unescaped(self->memory, quote + 1, (size_t)(close - quote - 1));
        quote = close + 1;
    }
    return "";
}

static case_result *add_case(reader *self, const char *benchmark)
{
    const char *name = text_join(self->memory, self->path, "/");
    name = benchmark ? pool_format(self->memory, "%.4096s/%s", name, benchmark) : name;
    case_result made = case_named(self->memory, foreign_own_name(self->memory, self->taken, name));
    made.group = self->path.at[0];
    made.source = self->source;
    made.ending = CASE_FAILED;
    made.reason = "its benchmark did not finish";
    PUSH(self->memory, self->into->cases, made);
    return &self->into->cases.at[self->into->cases.count - 1];
}

/* SKIP() ends a test before it has named its benchmarks, so the test stands for them. */
static void add_skipped(reader *self, tag skip)
{
    case_result *made = add_case(self, NULL);
    made->ending = CASE_SKIPPED;
    made->reason = skip.end[-1] == '/'
                       ? ""
                       : text_trim(self->memory, unescaped(self->memory, skip.end + 1,
                                                           strcspn(skip.end + 1, "<")));
    made->reason = *made->reason ? made->reason : "its test calls SKIP()";
}

static void begin_benchmark(reader *self, tag benchmark)
{
    case_result *made = add_case(self, attribute(self, benchmark, "name"));
    whole *batch = &made->how.iterations;
    uint64_t samples = 0;
    myelin_parse_uint(attribute(self, benchmark, "samples"), &samples);
    case_times(made)->count = samples;
    batch->known = myelin_parse_uint(attribute(self, benchmark, "iterations"), &batch->value);
    self->is_in_benchmark = true;
}

static void take_mean(reader *self, tag mean)
{
    case_result *last = &self->into->cases.at[self->into->cases.count - 1];
    double time_ns = 0;
    self->is_in_benchmark = false;
    /* It takes off the cost of the clock, which can leave nothing. */
    last->reason = "its time is not above zero; return a result from the BENCHMARK, so that the "
                   "compiler keeps the work";
    if (!myelin_parse_real(attribute(self, mean, "value"), &time_ns) || !(time_ns > 0))
        return;
    last->ending = CASE_MEASURED;
    last->reason = NULL;
    PUSH(self->memory, case_times(last)->values, time_ns / 1e3);
}

/* It is 0 when Catch2 was told to do no analysis. */
static void take_deviation(reader *self, tag deviation)
{
    const double mad_of_a_normal = 0.6745;
    series *times = case_times(&self->into->cases.at[self->into->cases.count - 1]);
    double value_ns = 0;
    if (times->values.count && myelin_parse_real(attribute(self, deviation, "value"), &value_ns) &&
        value_ns > 0) {
        times->summary.mad = mad_of_a_normal * value_ns / 1e3;
        times->summary.dispersion = times->summary.mad / times->values.at[0];
    }
}

static void end_test(reader *self, bool has_failed)
{
    self->path.count = 1;
    if (has_failed && self->first == self->into->cases.count)
        add_case(self, NULL);
    for (size_t i = self->first; has_failed && i < self->into->cases.count; i++) {
        self->into->cases.at[i].ending = CASE_FAILED;
        self->into->cases.at[i].reason =
            pool_format(self->memory, "its test failed%s%s", self->reason ? ": " : "",
                        self->reason ? self->reason : "");
    }
    self->path.count = 0;
    self->is_in_benchmark = false;
}

static void begin_test(reader *self, tag test)
{
    uint64_t line = 0;
    myelin_parse_uint(attribute(self, test, "line"), &line);
    self->source = (place){attribute(self, test, "filename"), line, 0};
    self->first = self->into->cases.count;
    self->reason = NULL;
    self->path.count = 0;
    PUSH(self->memory, self->path, attribute(self, test, "name"));
}

static void take_tag(reader *self, tag found)
{
    pool *memory = self->memory;
    if (is(found, "Catch2TestRun") && *attribute(self, found, "catch2-version"))
        self->into->library_version = attribute(self, found, "catch2-version");
    self->is_whole |= is(found, "/Catch2TestRun") || is(found, "/Catch");
    if (is(found, "TestCase"))
        begin_test(self, found);
    else if (!self->path.count)
        return;
    else if (is(found, "Section") && found.end[-1] != '/' && self->path.count < DEEPEST)
        PUSH(memory, self->path, attribute(self, found, "name"));
    else if (is(found, "/Section"))
        self->path.count -= self->path.count > 1;
    else if (is(found, "BenchmarkResults"))
        begin_benchmark(self, found);
    else if (is(found, "mean") && self->is_in_benchmark)
        take_mean(self, found);
    else if (is(found, "standardDeviation") && self->first < self->into->cases.count)
        take_deviation(self, found);
    else if (is(found, "failed") && !self->reason)
        self->reason = attribute(self, found, "message");
    else if (!self->reason && (is(found, "Original") || is(found, "Exception") ||
                               is(found, "FatalErrorCondition") || is(found, "Failure")))
        self->reason =
            text_trim(memory, unescaped(memory, found.end + 1, strcspn(found.end + 1, "<")));
    else if (is(found, "Skip") && self->first == self->into->cases.count)
        add_skipped(self, found);
    else if (is(found, "OverallResult"))
        end_test(self, !text_is(attribute(self, found, "success"), "true"));
}

/* An attribute may hold a >. Null if the text ends first. */
static const char *end_of_tag(const char *at)
{
    while (at && *(at += strcspn(at, "\">")) == '"')
        at = (at = strchr(at + 1, '"')) ? at + 1 : NULL;
    return at && *at ? at : NULL;
}

run_result *catch2_read(pool *memory, const char *path, buffer text, fault *error)
{
    reader self = {.memory = memory,
                   .into = pool_alloc(memory, 1, sizeof(run_result)),
                   .taken = names_new(memory)};
    const char *at = text.bytes, *end = NULL;
    while (self.into->cases.count <= EXPANSION_LIMIT && (at = strchr(at, '<')) &&
           (end = end_of_tag(at))) {
        take_tag(&self, (tag){at + 1, end});
        at = end;
    }
    if (self.path.count)
        end_test(&self, true);
    if (!document_check_count(self.into->cases.count, path, error))
        return NULL;
    foreign_count_namesakes(memory, self.into);
    if (self.is_whole || run_count(self.into, CASE_FAILED))
        return self.into;
    fault_set(error, (place){path, 0, 0}, text.size ? "is cut short" : "is empty");
    return NULL;
}

static bool recognises(const cJSON *document)
{
    return json_text(document, CATCH2_XML) != NULL;
}

/* The file has only the mean of each case's samples, their deviation and their number. */
static bool read_file(pool *memory, const cJSON *document, const char *path, run_result *into,
                      fault *error)
{
    char *text = pool_copy(memory, json_text(document, CATCH2_XML));
    const run_result *found = catch2_read(memory, path, (buffer){text, strlen(text)}, error);
    if (!found)
        return false;
    into->cases = found->cases;
    into->library_version = found->library_version;
    EACH (each, into->cases) {
        series *times = case_times(each);
        each->work.timer = CATCH2_TIMER;
        if (times->values.count)
            times->summary.median = times->values.at[0];
        times->values = (doubles){0};
    }
    return into->cases.count ||
           FAIL_IN(error, path, "is a report of Catch2's that has no BENCHMARK");
}

const foreign_format catch2_format = {
    recognises, read_file, "run with --benchmark-samples 100 and without --benchmark-no-analysis"};
