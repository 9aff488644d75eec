// An incremental link opens the code with a table of jumps, and every reference goes through it.
#include "runtime.h"

extern "C" {
int HitStub(), HealStub(), BindingStub(lua_State*);
int g_Health;
}

asm(R"(
    .section .text$a, "xr"
    .byte 0xcc, 0xcc, 0xcc, 0xcc, 0xcc
    .globl _HitStub, _HealStub, _BindingStub
_HitStub: jmp _Hit
_HealStub: jmp _Heal
_BindingStub: jmp _Binding
    .balign 16, 0xcc
)");

#pragma code_seg(".text$b")
extern "C" {
NOINLINE int Hit() { return g_Health -= 10; }
NOINLINE int Heal() { return g_Health += 25; }
NOINLINE int Binding(lua_State*) { return HitStub() + 1; }

int (*const g_Slots[])() = {HitStub, HealStub};
const luaL_reg g_Library[] = {{"PedHit", BindingStub}, {nullptr, nullptr}};
const void* volatile g_Seen;

struct Ped {
    NOINLINE Ped() : vtable(g_Slots) {}
    const void* vtable;
};

int start() {
    Ped ped;
    g_Seen = &ped;
    g_Seen = g_Library;
    return HealStub() + 1;
}
}
