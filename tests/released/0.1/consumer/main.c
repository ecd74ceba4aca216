#include <myelin.h>

#include <unistd.h>

int main(int argc, char **argv)
{
    return argc == 2 && access(argv[1], R_OK) == 0 ? myelin_main(argc, argv) : 3;
}
