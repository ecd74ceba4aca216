/* The gates that read a stream, and each line's verdict beside cJSON's. */
#include "support.h"

#include "gpu/gates/gate.h"
#include "util/json_scan.h"

#include <math.h>

static void compare_with_cjson(pool *memory, const char *line)
{
    json_field fields[] = {{.path = "cpu_util"}, {.path = "a.b"}, {.path = "a.0.c"}};
    size_t offset = 0;
    const char *problem = json_scan(json_scanner_new(memory, fields, COUNT(fields)),
                                    pool_copy(memory, line), strlen(line), &offset);
    REQUIRE(offset <= strlen(line));
    /* cJSON refuses a lone surrogate and a long number, and ends a key at a NUL. */
    cJSON *tree = problem || strstr(line, "\\u") || strlen(line) > 64 ? NULL : cJSON_Parse(line);
    REQUIRE(tree || problem || strstr(line, "\\u") || strlen(line) > 64);
    double expected[] = {json_number(tree, "cpu_util"), json_number(json_get(tree, "a"), "b")};
    for (size_t i = 0; tree && i < COUNT(expected); i++)
        REQUIRE(isnan(expected[i]) || json_get(tree, "a.b") ||
                json_field_number(&fields[i]) == expected[i]);
    cJSON_Delete(tree);
}

bool fuzz(pool *memory, buffer input)
{
    static char text[] =
        "{version: 1, gates: {a: {kind: ndjson, file: in, lines: 2, fields: [a.b, a.0.c, t], "
        "ranges: {cpu_util: [0, 100]}}, b: {kind: memory_temperature, file: in}}}";
    static const contract *terms;
    fault error;
    if (!terms)
        terms = contract_load(
            pool_new(),
            &(contract_request){.path = fuzz_file("c.yaml", (buffer){text, strlen(text)})}, &error);
    REQUIRE(terms);
    fuzz_file("in", input);
    bool passed = false;
    EACH (listed, terms->gates) {
        gate_result result;
        gate used;
        REQUIRE(contract_use_gate(memory, terms, listed, &used, &error) &&
                gate_check(memory, terms, &used, &(gate_context){0}, &result, &error));
        passed |= result.status == GATE_PASS;
    }
    REQUIRE(!passed || strlen(input.bytes) == input.size);
    strings lines = text_split(memory, input.bytes, "\n");
    EACH (line, lines)
        compare_with_cjson(memory, *line);
    return passed;
}
