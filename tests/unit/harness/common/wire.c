#include "support.h"

#include "harness/common/wire.h"

#include <sys/socket.h>
#include <unistd.h>

SUITE(wire);

Test(wire, any_text_and_number_survives_arriving_a_byte_at_a_time)
{
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    cr_assert(
        myelin_wire_send(ends[0], "verb", "ssiud", "a\tb\nc\\t\\", "", INT64_MIN, UINT64_MAX, 0.1));
    static myelin_wire_reader reader;
    myelin_message message;
    while (!myelin_wire_take(&reader, &message)) {
        cr_assert(myelin_wire_room(&reader));
        cr_assert_eq(read(ends[1], reader.bytes + reader.end++, 1), 1);
    }
    double real = 0;
    cr_assert(myelin_wire_is(&message, "verb"));
    cr_assert_str_eq(message.word[1], "a\tb\nc\\t\\");
    cr_assert_str_eq(message.word[2], "");
    cr_assert_str_eq(message.word[3], "-9223372036854775808");
    cr_assert_str_eq(message.word[4], "18446744073709551615");
    cr_assert(myelin_wire_real(message.word[5], &real) && real == 0.1);
    cr_assert_str_eq(message.word[6], "");
}
