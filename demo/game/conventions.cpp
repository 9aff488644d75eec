// Small pieces of the demo game in every calling convention, for `workbench verify` to run.
#include "runtime.h"

struct GridCell {
    short column, row;
};

struct Range {
    int low, high, step;
};

struct Wallet {
    int cents;
    short tickets;
    bool locked;
    Wallet* parent;

    NOINLINE bool Spend(int price);
    NOINLINE int Available() const;
    NOINLINE Range Affordable(int price) const;
};

float g_gravity = 9.5f;
unsigned g_diceSeed = 1;

NOINLINE int __cdecl ClampGrade(int points, int bonus) {
    int total = int(unsigned(points) + unsigned(bonus));
    return total < 0 ? 0 : total > 100 ? 100 : total;
}

NOINLINE bool __stdcall IsCurfew(unsigned char hour, bool weekend) {
    return hour < 7 || hour >= (weekend ? 23 : 21);
}

NOINLINE int __fastcall PackColour(unsigned char red, float alpha, unsigned char green, int blue) {
    return (alpha > 0.5f) << 24 | red << 16 | green << 8 | (blue & 255);
}

NOINLINE long long __cdecl TicksBetween(long long start, long long end, int scale) {
    return end > start ? (long long)((unsigned long long)end - start + scale) : -1;
}

NOINLINE double __stdcall Blend(int mode, double from, float to, short steps, double bias) {
    return mode == 3 ? from + to : steps > 40 ? bias : from - bias;
}

NOINLINE float __cdecl FallSpeed(float seconds) {
    float speed = g_gravity * seconds;
    return speed >= 55.0f ? 50.0f : speed;
}

NOINLINE double __cdecl Hypotenuse(double across, double up) {
    return sqrt(across * across + up * up);
}

NOINLINE unsigned __cdecl RollDice() {
    g_diceSeed = g_diceSeed * 69069 + 5;
    return g_diceSeed >> 29;
}

NOINLINE int __cdecl Shout(char* text) {
    int changed = 0;
    for (; *text; ++text) {
        char upper = char(toupper((unsigned char)*text));
        changed += upper != *text;
        *text = upper;
    }
    return changed;
}

NOINLINE const char* __cdecl PeriodName(const char* code) {
    return strcmp(code, "am") == 0 ? "morning" : strlen(code) > 5 ? code + 5 : nullptr;
}

NOINLINE int __cdecl BestScore(const int* scores, int count, int* position) {
    int best = 0;
    for (int i = 0; i < count; ++i)
        if (scores[i] > best) {
            best = scores[i];
            *position = i;
        }
    return best;
}

NOINLINE GridCell __cdecl NextCell(GridCell cell) {
    return cell.column == 35 ? GridCell{0, short(cell.row ^ 1)} : GridCell{35, cell.row};
}

NOINLINE Range __fastcall Reversed(int step, Range range) {
    return {range.high, range.low, step};
}

bool Wallet::Spend(int price) {
    if (locked || price < 0 || price > cents)
        return false;
    cents -= price;
    tickets = short(tickets + (price >= 500));
    return true;
}

int Wallet::Available() const {
    return parent && !parent->locked ? parent->cents : cents;
}

Range Wallet::Affordable(int price) const {
    return {0, price > 0 ? cents / price : 0, tickets};
}
