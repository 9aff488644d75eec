// What the school's scripts can call.
#include "school.h"

namespace school {
namespace script {

int Argument(lua_State* state, int index) { return int(lua_tonumber(state, index)); }

int ClockGet(lua_State* state) {
    lua_pushnumber(state, g_Minutes);
    return 1;
}

int ClockSet(lua_State* state) {
    g_Minutes = lua_tonumber(state, 1) * 60 + lua_tonumber(state, 2);
    return 0;
}

int LessonBegin(lua_State* state) {
    if (!g_Timetable) g_Timetable = new Timetable;
    g_Timetable->Begin(Argument(state, 1));
    return 0;
}

int LessonGet(lua_State* state) {
    lua_pushnumber(state, g_Timetable->current->Progress());
    return 1;
}

int LessonSetTimer(lua_State* state) {
    NewLessonTimer(lua_tonumber(state, 1))->Link(g_Timetable);
    return 0;
}

int SchoolClose(lua_State*) {
    delete g_Timetable;
    g_Timetable = nullptr;
    g_Banner = L"School's out";
    return 0;
}

int SchoolVisit(lua_State* state) {
    Expel(Enrol(Argument(state, 1)));
    return 0;
}

int LockerPick(lua_State* state) {
    auto* locker = new hall::Locker;
    lua_pushnumber(state, locker->Pick(Argument(state, 1)));
    delete locker;
    return 1;
}

// "Get" is in two tables, and LessonBegin has two names.
extern const luaL_reg g_SchoolLibrary[] = {
    {"LessonBegin", LessonBegin},
    {"ClassBegin", LessonBegin},
    {"LessonSetTimer", LessonSetTimer},
    {"Get", LessonGet},
    {"SchoolClose", SchoolClose},
    {"SchoolVisit", SchoolVisit},
    {nullptr, nullptr},
};
extern const luaL_reg g_ClockLibrary[] = {{"Get", ClockGet}, {"Set", ClockSet}, {nullptr, nullptr}};
extern const luaL_reg g_LockerLibrary[] = {{"LockerPick", LockerPick}, {nullptr, nullptr}};

void Register(lua_State* state) {
    luaL_openlib(state, "school", g_SchoolLibrary, 0);
    luaL_openlib(state, "clock", g_ClockLibrary, 0);
    luaL_openlib(state, "locker", g_LockerLibrary, 0);
}

}  // namespace script
}  // namespace school
