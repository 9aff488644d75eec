// Nothing stores the base's vtable, so only its heirs' tables hold its functions.
#include "runtime.h"

struct __declspec(novtable) Prop {
    virtual int Break() = 0;
    virtual int Weigh();
    int mass;
};
struct Bin : Prop {
    int Break() override;
};
struct Vase : Prop {
    int Break() override;
};
struct Safe : Prop {
    int Break() override;
    int Weigh() override;
};

int Prop::Weigh() { return printf("%d kg\n", mass) + puts("weighed"); }
int Bin::Break() { return mass += 1; }
int Vase::Break() { return mass += 2; }
int Safe::Break() { return mass += 3; }
int Safe::Weigh() { return mass * 9; }

Prop* volatile g_Prop;

extern "C" int start() {
    g_Prop = new Bin;
    g_Prop = new Vase;
    g_Prop = new Safe;
    return g_Prop->Weigh();
}
