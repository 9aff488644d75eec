#include "runtime.h"

extern "C" int start() {
    puts("The workbench's demo game");
    return 0;
}
