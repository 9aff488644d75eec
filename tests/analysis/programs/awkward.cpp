// What Microsoft's compiler and linker do, and clang does not, is spelled out in assembly.
#include "runtime.h"

struct Door {
    Door();
    virtual int Open();
    virtual int Close();
    virtual int Lock();
    virtual int Kick();
    int state;
};
struct Alarm {
    virtual int Sound();
    int level;
};
struct Gate : Door, Alarm {
    Gate();
    int Open() override;
    int Sound() override;
    int bars;
};

NOINLINE Door::Door() : state(1) {}
int Door::Open() { return state += 1; }
int Door::Close() { return state += 2; }
int Door::Lock() { return state += 3; }
int Door::Kick() { return state += 4; }
int Alarm::Sound() { return level += 5; }
NOINLINE Gate::Gate() : bars(9) {}
int Gate::Open() { return bars -= 1; }
int Gate::Sound() { return bars -= 2; }

// A devirtualised call reads the middle of the table.
extern void* const g_DoorSlots[] asm("??_7Door@@6B@");
NOINLINE void* ThirdSlot() { return *static_cast<void* const volatile*>(&g_DoorSlots[2]); }

NOINLINE int Unreferenced(int count) { return printf("100%% of %d_items\n", count); }
NOINLINE int Lookalike(int count) { return printf("100 of %dxitems\n", count); }
NOINLINE int Shout() { return puts("[bold]\x1b[31m<b>'; DROP TABLE strings; --"); }

extern "C" int start() {
    Door* door = new Gate;
    return door->Open() + (new Door)->Kick();
}
