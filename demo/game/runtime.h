// What the demo game has in place of a standard library. It is analysed, never run.
#pragma once

using size_t = decltype(sizeof(0));

// Keeps a function a real call, as it would be across a large game's source files.
#define NOINLINE __declspec(noinline)

extern "C" {
__declspec(dllimport) void* malloc(size_t size);
__declspec(dllimport) void free(void* block);
__declspec(dllimport) int printf(const char* format, ...);
__declspec(dllimport) int puts(const char* text);
__declspec(dllimport) size_t strlen(const char* text);
__declspec(dllimport) int strcmp(const char* left, const char* right);
__declspec(dllimport) int toupper(int character);
__declspec(dllimport) double sqrt(double value);
__declspec(dllimport) double sin(double angle);
__declspec(dllimport) double cos(double angle);
__declspec(dllimport) __declspec(noreturn) void abort();
void* memset(void* to, int byte, size_t size);
void* memcpy(void* to, const void* from, size_t size);
}

void* operator new(size_t size);
void operator delete(void* block) noexcept;
void operator delete(void* block, size_t size) noexcept;

// The part of Lua's C interface that bindings need.
struct lua_State;
using lua_CFunction = int (*)(lua_State*);
struct luaL_reg {
    const char* name;
    lua_CFunction function;
};
float lua_tonumber(lua_State* state, int index);
void lua_pushnumber(lua_State* state, float number);
void luaL_openlib(lua_State* state, const char* library, const luaL_reg* table, int upvalues);
