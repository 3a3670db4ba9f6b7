#include "shape.h"

int main()
{
    launch_wave(1000);
}
