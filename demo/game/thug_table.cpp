// A table of script functions as THUG has it: over a thousand {name, function} pairs with no
// terminator, whose length only the code knows.
#include "runtime.h"

namespace Crc {
unsigned FromString(const char* text);
}

// What workbench/engine/thug recreates, less Wait: natives.cpp binds that name for Bully.
#define RECREATED(X)                                                                              \
    X(GotParam) X(RemoveParameter) X(AddParams) X(Change) X(IsTrue) X(CastToInteger)              \
    X(GetRandomValue) X(GetArraySize) X(SetArrayElement) X(ArrayContains) X(IsArray)              \
    X(PermuteArray) X(StructureContains) X(ChecksumEquals) X(StringEquals)                        \
    X(AppendSuffixToChecksum) X(ScriptExists) X(GlobalExists) X(SetGlobalFlag)                    \
    X(UnSetGlobalFlag) X(GetGlobalFlag) X(IsXbox) X(CD) X(IsPS2) X(IsNgc) X(Bootstrap) X(printf)  \
    X(FormatText) X(PrintStruct) X(ScriptAssert) X(Block) X(WaitForEvent) X(SpawnScript)          \
    X(KillSpawnedScript) X(Goto) X(GotoPreserveParams) X(GotoRandomScript) X(ForEachIn)           \
    X(SetEventHandler) X(SetException) X(FireEvent) X(LoadPreFile) X(UnloadPreFile) X(LoadQB)     \
    X(UnloadQB) X(PlayMovie) X(DisplayLoadingScreen) X(HideLoadingScreen) X(LoadTexture)          \
    X(LoadFont) X(InitAnimCompressTable) X(LoadSkeleton) X(LoadAnim) X(LoadScene)                 \
    X(CreateCompositeObject) X(ObjectExists) X(SetMenuCamera) X(CreateScreenElement)              \
    X(SetScreenElementProps) X(DoScreenElementMorph) X(DestroyScreenElement)                      \
    X(ScreenElementExists) X(LoadAsset)

// What the demo's scripts call and the engine lacks, for `engine thug todo` to find.
#define STILL_TO_DO(X)                                                                            \
    X(CheckEyeToyPresent) X(SetLightIntensity) X(SetMovieVolume) X(SetGameType) X(RequestLevel)   \
    X(ResetScore)

// The bulk of the table: 11 verbs x 10 subjects x 10 properties.
#define PROPERTIES(X, start)                                                                      \
    X(start##Name) X(start##Flags) X(start##Score) X(start##Timer) X(start##Colour)               \
    X(start##Position) X(start##Speed) X(start##Owner) X(start##Sound) X(start##Level)
#define SUBJECTS(X, verb)                                                                         \
    PROPERTIES(X, verb##Goal) PROPERTIES(X, verb##Gap) PROPERTIES(X, verb##Rail)                  \
    PROPERTIES(X, verb##Ramp) PROPERTIES(X, verb##Trick) PROPERTIES(X, verb##Combo)               \
    PROPERTIES(X, verb##Deck) PROPERTIES(X, verb##Park) PROPERTIES(X, verb##Replay)               \
    PROPERTIES(X, verb##Judge)
#define GENERATED(X)                                                                              \
    SUBJECTS(X, Get) SUBJECTS(X, Set) SUBJECTS(X, Has) SUBJECTS(X, Clear) SUBJECTS(X, Save)       \
    SUBJECTS(X, Restore) SUBJECTS(X, Show) SUBJECTS(X, Hide) SUBJECTS(X, Lock)                    \
    SUBJECTS(X, Unlock) SUBJECTS(X, Send)

#define ALL_FUNCTIONS(X) RECREATED(X) STILL_TO_DO(X) GENERATED(X)

namespace Script {

struct Arguments {
    unsigned count;
    unsigned first;
};

struct Running {
    unsigned last_function;
    unsigned result;
};

using Function = bool (*)(Arguments*, Running*);

struct Entry {
    const char* name;
    Function function;
};

// Each body has its own number, so that the linker folds none, and one of three lengths.
template <unsigned Number>
__forceinline bool Perform(Arguments* arguments, Running* script) {
    script->last_function = Number;
    if (Number % 3 > 0) script->result = arguments->first * Number;
    return Number % 3 < 2 || arguments->count > Number % 4;
}

#define DEFINE(name)                                           \
    bool Script_##name(Arguments* arguments, Running* script) { \
        return Perform<__COUNTER__ + 1>(arguments, script);    \
    }
ALL_FUNCTIONS(DEFINE)

#define ONE_MORE(name) 0,
constexpr char kOneForEach[] = {ALL_FUNCTIONS(ONE_MORE)};
constexpr unsigned kFunctionCount = sizeof kOneForEach;

// One object, so that what follows the last entry is certain not to be a null pair.
struct Table {
    Entry entries[kFunctionCount];
    float frame_times[4];
};

#define ENTRY(name) {#name, Script_##name},
extern const Table functions = {{ALL_FUNCTIONS(ENTRY)}, {1 / 60.0f, 1 / 50.0f, 1 / 30.0f, 0.04f}};

NOINLINE unsigned FunctionCount() { return kFunctionCount; }

NOINLINE Function FindFunction(unsigned checksum) {
    for (unsigned index = 0; index < FunctionCount(); ++index) {
        const Entry& entry = functions.entries[index];
        if (Crc::FromString(entry.name) == checksum) return entry.function;
    }
    return nullptr;
}

}  // namespace Script
