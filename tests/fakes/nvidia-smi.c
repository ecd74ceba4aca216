#include "fake.h"

#include <unistd.h>

static void print_instance(int id, double used)
{
    printf("    MIG Device\n        GPU Instance ID                                : %d\n"
           "        Shared FB Memory Usage\n"
           "            Total                                      : %d MiB\n"
           "            Used                                       : %.0f MiB\n"
           "        Shared BAR1 Memory\n"
           "            Used                                       : 0 MiB\n",
           id, MIG_MIB, used);
}

int main(int argc, char **argv)
{
    if (quirk("smi_hangs"))
        sleep(120);
    if (argc == 2 && strcmp(argv[1], "-q") == 0)
        return puts("==============NVSMI LOG==============") < 0;
    int board = 0;
    while (board < GPUS && strcmp(argv[argc - 1], uuid_text(board, false)) != 0)
        board++;
    if (board == GPUS) {
        puts("No devices were found");
        return 6;
    }
    double used = (double)used_bytes(board) / MIB * quirk_value("smi_scale", 1);
    if (strcmp(argv[1], "-q") == 0) {
        print_instance(MIG_INSTANCE - 1, 17);
        print_instance(MIG_INSTANCE, used);
    } else if (quirk("smi_reset")) {
        printf("%.0f, [GPU requires reset]\n", used);
    } else if (quirk("mig") || quirk("smi_denied")) {
        puts("[Insufficient Permissions], 42");
    } else {
        printf("%.0f, %d\n", used, 40 + board);
    }
    return 0;
}
