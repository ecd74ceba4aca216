/* Each workload is one ordinary use of a library, on a few kilobytes at most. It aborts if the
 * library refuses, so that no case times an error. */
#include "work.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <bzlib.h>
#include <expat.h>
#include <lauxlib.h>
#include <lz4.h>
#include <pcre2.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>
#include <zlib.h>
#include <zstd.h>

enum { ROOM = 32768 };

typedef struct {
    char bytes[ROOM];
    size_t size;
} text;

static text prose, markup, listing, script, out, as_bzip2, as_lz4, as_zlib, as_zstd;
static int prepared;
static lua_State *lua;
static pcre2_code *pattern;
static pcre2_match_data *match;
static sqlite3 *database;
static sqlite3_stmt *query;
static ZSTD_CCtx *packer;
static ZSTD_DCtx *unpacker;
static z_stream deflater;

static const char *const question = "select sum(a * b), max(c) from t where a % 3 < 2 and b > 5";

static void require(int holds)
{
    if (!holds)
        abort();
}

#define APPEND(to, ...)                                                                            \
    ((to).size += (size_t)snprintf((to).bytes + (to).size, ROOM - (to).size, __VA_ARGS__))

static const char *word(unsigned *seed)
{
    static const char *const words[] = {"the",  "nerve", "of",    "sheath", "signal", "a",
                                        "axon", "speed", "along", "cell",   "layer",  "fibre"};
    *seed = *seed * 1103515245 + 12345;
    return words[(*seed >> 16) % 12];
}

static void write_inputs(int size)
{
    unsigned seed = 1;
    prose.size = markup.size = listing.size = script.size = 0;
    APPEND(markup, "<all>");
    APPEND(script, "local t, s = {}, 0\n");
    for (int i = 0; i < 4 * size; i++) {
        for (int j = 0; j < 20; j++)
            APPEND(prose, "%s ", word(&seed));
        APPEND(markup, "<item id='%d' kind='%s'>some text &amp; more</item>", i, word(&seed));
        APPEND(listing, "- {id: %d, kind: %s}\n", i, word(&seed));
        APPEND(script, "for i = 1, 9 do t[i] = i * %d; s = s + t[i] %% 7 end\n", i);
    }
    APPEND(markup, "</all>");
    APPEND(script, "return s");
}

static void open_libraries(void)
{
    int cause = 0;
    size_t at = 0;
    lua = luaL_newstate();
    pattern = pcre2_compile((PCRE2_SPTR) "\\b(s\\w+) (\\w+) zero", PCRE2_ZERO_TERMINATED,
                            PCRE2_NO_START_OPTIMIZE, &cause, &at, NULL);
    match = pcre2_match_data_create(4, NULL);
    packer = ZSTD_createCCtx();
    unpacker = ZSTD_createDCtx();
    require(lua && pattern && !sqlite3_open(":memory:", &database) &&
            !sqlite3_exec(database, "create table t (a, b, c)", NULL, NULL, NULL) &&
            !sqlite3_prepare_v2(database, question, -1, &query, NULL) &&
            !deflateInit2(&deflater, 6, Z_DEFLATED, 12, 5, Z_DEFAULT_STRATEGY));
}

void work_prepare(int size)
{
    if (!prepared)
        open_libraries();
    if (size == prepared)
        return;
    prepared = size;
    write_inputs(size);
    char fill[256];
    snprintf(fill, sizeof fill,
             "delete from t; with recursive n(i) as (select 1 union all select i + 1 from n where "
             "i < %d) insert into t select i, i * 7 %% 31, 'row ' || i from n",
             20 * size);
    unsigned room = ROOM;
    lua_settop(lua, 0);
    require(!sqlite3_exec(database, fill, NULL, NULL, NULL) &&
            !luaL_loadstring(lua, script.bytes) &&
            !BZ2_bzBuffToBuffCompress(as_bzip2.bytes, &room, prose.bytes, (unsigned)prose.size / 4,
                                      1, 0, 0));
    as_bzip2.size = room;
    out.size = lz4_pack();
    as_lz4 = out;
    out.size = zlib_pack();
    as_zlib = out;
    out.size = zstd_pack();
    as_zstd = out;
}

size_t bzip2_unpack(void)
{
    unsigned room = ROOM;
    require(!BZ2_bzBuffToBuffDecompress(out.bytes, &room, as_bzip2.bytes, (unsigned)as_bzip2.size,
                                        0, 0));
    return room;
}

size_t expat_parse(void)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetHashSalt(parser, 1);
    require(XML_Parse(parser, markup.bytes, (int)markup.size, 1) == XML_STATUS_OK);
    XML_ParserFree(parser);
    return 1;
}

size_t lua_compile(void)
{
    require(!luaL_loadstring(lua, script.bytes));
    lua_pop(lua, 1);
    return 1;
}

size_t lua_run(void)
{
    lua_pushvalue(lua, 1);
    require(!lua_pcall(lua, 0, 1, 0));
    lua_pop(lua, 1);
    return 1;
}

size_t lz4_pack(void)
{
    int size = LZ4_compress_default(prose.bytes, out.bytes, (int)prose.size, ROOM);
    require(size > 0);
    return (size_t)size;
}

size_t lz4_unpack(void)
{
    require(LZ4_decompress_safe(as_lz4.bytes, out.bytes, (int)as_lz4.size, ROOM) > 0);
    return 1;
}

size_t pcre_match(void)
{
    require(pcre2_match(pattern, (PCRE2_SPTR)prose.bytes, prose.size / 4, 0, 0, match, NULL) ==
            PCRE2_ERROR_NOMATCH);
    return 1;
}

size_t sqlite_prepare(void)
{
    sqlite3_stmt *made = NULL;
    require(!sqlite3_prepare_v2(database, question, -1, &made, NULL));
    return (size_t)sqlite3_finalize(made);
}

size_t sqlite_query(void)
{
    require(sqlite3_step(query) == SQLITE_ROW);
    return (size_t)sqlite3_reset(query);
}

size_t yaml_parse(void)
{
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (unsigned char *)listing.bytes, listing.size);
    require(yaml_parser_load(&parser, &document));
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
    return 1;
}

size_t zlib_pack(void)
{
    deflateReset(&deflater);
    deflater.next_in = (Bytef *)prose.bytes;
    deflater.avail_in = (uInt)prose.size / 2;
    deflater.next_out = (Bytef *)out.bytes;
    deflater.avail_out = ROOM;
    require(deflate(&deflater, Z_FINISH) == Z_STREAM_END);
    return deflater.total_out;
}

size_t zlib_unpack(void)
{
    uLongf room = ROOM;
    require(!uncompress((Bytef *)out.bytes, &room, (Bytef *)as_zlib.bytes, as_zlib.size));
    return room;
}

size_t zstd_pack(void)
{
    size_t size = ZSTD_compressCCtx(packer, out.bytes, ROOM, prose.bytes, prose.size, 3);
    require(!ZSTD_isError(size));
    return size;
}

size_t zstd_unpack(void)
{
    size_t size = ZSTD_decompressDCtx(unpacker, out.bytes, ROOM, as_zstd.bytes, as_zstd.size);
    require(!ZSTD_isError(size));
    return size;
}
