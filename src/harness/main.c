#include <myelin.h>

int main(int argc, char **argv)
{
    return myelin_main(argc, argv);
}
