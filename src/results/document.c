#include "results/document.h"

#include "results/google_csv.h"
#include "util/json_skim.h"
#include "util/text.h"

#include <string.h>

bool document_check_version(const cJSON *document, const char *path, fault *error)
{
    double version = json_number(document, "schema_version");
    if (version == SCHEMA_VERSION)
        return true;
    if (version > SCHEMA_VERSION)
        return FAIL_IN(error, path,
                       "has schema_version %g, and this myelin reads %d; use a newer myelin",
                       version, SCHEMA_VERSION);
    return FAIL_IN(error, path, "needs \"schema_version\": %d", SCHEMA_VERSION);
}

cJSON *document_new(pool *memory)
{
    cJSON *document = json_own(memory, cJSON_CreateObject());
    json_put_number(document, "schema_version", SCHEMA_VERSION);
    return document;
}

bool document_check_count(size_t cases, const char *path, fault *error)
{
    return cases <= EXPANSION_LIMIT ||
           FAIL_LIMIT(error, ((place){path, 0, 0}), "has more cases than the limit of %d",
                      EXPANSION_LIMIT);
}

/* At the same length, so that errors keep their places. */
static buffer without_non_finite(pool *memory, buffer text)
{
    static const char *const words[] = {"NaN", "nan", "Infinity", "inf"};
    buffer blanked = text;
    for (const char *at = text.bytes; at && *(at += strcspn(at, "\"NnIi"));) {
        size_t length = *at == '"' ? 0 : strspn(at, "NaInfity");
        for (size_t i = 0; length && i < COUNT(words); i++) {
            if (length != strlen(words[i]) || !text_starts(at, words[i]))
                continue;
            if (blanked.bytes == text.bytes)
                blanked.bytes = pool_slice(memory, text.bytes, text.size);
            size_t sign = at > text.bytes && at[-1] == '-';
            char *word = memset(blanked.bytes + (at - text.bytes) - sign, ' ', length + sign);
            word[0] = '[';
            word[1] = ']';
        }
        at = length ? at + length : json_skip_string(at);
    }
    return blanked;
}

/* It writes a counter or a context entry even if it has a key of that name itself, which is first.
 */
static bool is_from_google(const cJSON *document)
{
    size_t tables = 0;
    JSON_EACH (member, document)
        tables += text_is(member->string, "benchmarks");
    return tables == 1 && json_get(document, "context") && !json_get(document, "cases");
}

static const char *tool_of_text(const char *text)
{
    return *text == '<' && strstr(text, "<testsuite")         ? "a JUnit report"
           : strstr(text, "goos: ") && strstr(text, " ns/op") ? "the output of `go test -bench`"
           : strstr(text, "ns/op |")                          ? "nanobench's table"
           : strstr(text, " Iterations") && strstr(text, "Benchmark  ")
               ? "Google Benchmark's table for the console"
               : NULL;
}

const char *document_tool(const cJSON *document)
{
    return json_get(document, "machine_info")                       ? "pytest-benchmark's JSON"
           : json_get(json_first(document), "jmhVersion")           ? "JMH's JSON"
           : json_get(json_get(document, "mean"), "point_estimate") ? "Criterion.rs's JSON"
           : json_get(json_first(json_get(document, "results")), "median(elapsed)")
               ? "nanobench's JSON"
               : NULL;
}

cJSON *document_parse(pool *memory, const char *path, buffer text, fault *error)
{
    const char *start = text.bytes + strspn(text.bytes, " \t\r\n\xEF\xBB\xBF");
    if (*start == '<' && (strstr(start, "<Catch2TestRun") || strstr(start, "<Catch "))) {
        cJSON *wrapped = json_own(memory, cJSON_CreateObject());
        json_put_text(wrapped, CATCH2_XML, start);
        return wrapped;
    }
    buffer rest = {(char *)start, text.size - (size_t)(start - text.bytes)};
    if (*start != '{' && google_csv_find(rest))
        return google_csv_read(memory, path, rest, error);
    const char *tool = *start == '{' ? NULL : tool_of_text(start);
    if (tool) {
        fault_set(error, (place){path, 0, 0}, "is %s" DOCUMENT_UNREAD, tool);
        return NULL;
    }
    /* Google Benchmark has a row for each repetition of a case. */
    strings tables = STRINGS("cases", "skipped", "failed", "benchmarks", "results");
    if (!document_check_count(json_count_rows(text.bytes, tables, "run_name"), path, error))
        return NULL;
    pool *scratch = pool_new();
    cJSON *root =
        json_parse_loosely(memory, path, without_non_finite(scratch, text), is_from_google, error);
    pool_free(scratch);
    return root;
}

cJSON *document_load(pool *memory, const char *path, fault *error)
{
    return json_load_with(memory, path, document_parse, error);
}
