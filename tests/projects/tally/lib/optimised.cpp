#include "tally.hpp"

const char *optimised()
{
#ifdef __OPTIMIZE__
    return "optimised";
#else
    return "plain";
#endif
}
