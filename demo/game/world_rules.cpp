// The demo's counterparts of the small rules in the engine's loaders and world.
#include "runtime.h"

namespace {
char Lower(char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; }

bool SameWord(const char* word, const char* lower_case) {
    while (*lower_case && Lower(*word) == *lower_case) ++word, ++lower_case;
    return !*word && !*lower_case;
}

int LipLevel(const char* levels, int frame) { return levels[frame >> 2] >> (~frame & 3) * 2 & 3; }
}  // namespace

NOINLINE unsigned HashString(const char* name) {
    unsigned hash = 0;
    for (; *name; ++name) {
        unsigned char c = *name;
        hash = hash * 131 + (c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
    }
    return hash & 0x7fffffff;
}

unsigned HashAudioName(const char* name) {
    bool quoted = *name == '"';
    unsigned hash = 0;
    for (name += quoted; *name && !(quoted && *name == '"'); ++name) {
        hash += *name == '\\' ? '/' : Lower(*name);
        hash += hash << 10;
        hash ^= hash >> 6;
    }
    hash += hash << 3;
    hash ^= hash >> 11;
    return hash + (hash << 15);
}

int SectorIndex(float coordinate) {
    int index = static_cast<int>(coordinate / 50.0 + 18);
    return index < 0 ? 0 : index > 35 ? 35 : index;
}

unsigned PackListNode(int pool, int index, int next) {
    struct Node {
        unsigned pool : 4, index : 14, next : 14;
    } node = {unsigned(pool), unsigned(index), unsigned(next)};
    return __builtin_bit_cast(unsigned, node);
}

unsigned ConvertModelFlags(unsigned bits) {
    unsigned moved = (bits & 0x1) << 2 | (bits & 0x37ce) << 4 | (bits & 0x10) << 14;
    moved |= (bits & 0x14000) << 5 | (bits & 0x20000) << 8;
    // What is additive is also drawn last.
    return moved | (bits & 0x8) << 3;
}

bool IsMarkedModelId(int id) {
    static const short kEdges[] = {641,  1745, 1776,  1816,  3565,  9140,  9201,
                                   9601, 10296, 10450, 10621, 10841, 10901, 12000};
    int passed = 0;
    for (short edge : kEdges) passed += id >= edge;
    return passed % 2;
}

bool IsHourInRange(int hour, int start, int end) {
    return (hour - start + 24) % 24 < (end - start + 24) % 24;
}

int WeatherMaskOf(const char* letters) {
    if (!*letters || SameWord(letters, "all")) return 0x3f;
    int mask = 0;
    for (; *letters; ++letters)
        for (int bit = 0; bit < 6; ++bit) mask |= (Lower(*letters) == "fwpsrx"[bit]) << bit;
    return mask;
}

int VolumeTableOf(const char* word) {
    static const char* const kNames[] = {"generic",    "small", "medium", "large", "speech",
                                         "extralarge", nullptr, nullptr,  "jumbo", "supersize"};
    for (int table = 0; table < 10; ++table)
        if (kNames[table] && SameWord(word, kNames[table])) return table;
    return 1;
}

float LipOpening(const char* levels, int frames, float fraction) {
    if (frames <= 0) return 0;
    float at = (fraction < 0 ? 0 : fraction > 1 ? 1 : fraction) * (frames - 1);
    int frame = static_cast<int>(at);
    int before = LipLevel(levels, frame);
    int after = frame + 1 < frames ? LipLevel(levels, frame + 1) : before;
    return (before + (at - frame) * (after - before)) / 3;
}
