#include "runtime.h"

extern "C" {
int _fltused = 1;

NOINLINE int _purecall() {
    puts("pure virtual function call");
    abort();
}

NOINLINE void* memset(void* to, int byte, size_t size) {
    for (auto* at = static_cast<volatile char*>(to); size--;) *at++ = char(byte);
    return to;
}

NOINLINE void* memcpy(void* to, const void* from, size_t size) {
    auto* source = static_cast<const char*>(from);
    for (auto* at = static_cast<volatile char*>(to); size--;) *at++ = *source++;
    return to;
}
}

NOINLINE void* operator new(size_t size) {
    void* block = malloc(size ? size : 1);
    if (!block) abort();
    return block;
}
NOINLINE void operator delete(void* block) noexcept { free(block); }
NOINLINE void operator delete(void* block, size_t) noexcept { free(block); }

struct lua_State {
    float stack[32];
    int top;
    const luaL_reg* bound[4096];
    int bound_count;
};

NOINLINE float lua_tonumber(lua_State* state, int index) { return state->stack[index - 1]; }
NOINLINE void lua_pushnumber(lua_State* state, float number) { state->stack[state->top++] = number; }

NOINLINE void luaL_openlib(lua_State* state, const char*, const luaL_reg* table, int) {
    for (; table->name; ++table) state->bound[state->bound_count++] = table;
}
