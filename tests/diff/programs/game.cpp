// Two builds of one small game: PATCHED moves everything, and changes, adds and drops some of it.
#include "runtime.h"

#ifdef PATCHED
int g_added[40] = {1};
NOINLINE int Added(int n) { return g_added[n & 31] * 77 + puts("only in the patch"); }
#endif

int g_score = 5, g_lives = 3, g_coins = 9;

NOINLINE int Score() { return g_score; }
NOINLINE int Lives() { return g_lives; }
NOINLINE int Coins() { return g_coins; }

NOINLINE unsigned Mix(unsigned value) {
    for (int round = 0; round < 5; ++round) value = (value ^ value >> 13) * 0x5bd1e995 + round;
    return value;
}

NOINLINE int Greet() { return puts("welcome to the academy") + Score(); }

#ifdef PATCHED
NOINLINE int Rewritten(int a, int b) { return a / (b | 1) + a % 7; }
#else
NOINLINE int Rewritten(int a, int b) { return a ^ b; }
#endif

NOINLINE int Between() { return puts("between two changes"); }

#ifdef PATCHED
NOINLINE int Hire(int n) { return printf("%d new prefects", n / 3 + n % 11); }
#else
NOINLINE int Expel() { return puts("expelled"); }
#endif

NOINLINE int After() { return puts("after the changes"); }

NOINLINE int Warn() {
#ifdef PATCHED
    return puts("mind the prefects") + Lives();
#else
    return puts("mind the step") + Lives();
#endif
}

NOINLINE float Gravity(float time) {
    puts("falling");
#ifdef PATCHED
    return time * 9.75f;
#else
    return time * 9.5f;
#endif
}

NOINLINE int Reward(int level) {
    puts("a reward");
    g_score += Mix(level) % 10;
#ifdef PATCHED
    if (level > 50) g_lives += 1;
#endif
    g_coins += level;
    return Coins() + Score();
}

#ifndef PATCHED
NOINLINE double Dropped(double angle) { return sin(angle) * cos(angle) + sqrt(angle); }
#endif

struct Actor {
    virtual int Health() const;
    virtual int Armour() const;
    int health = 1, armour = 2;
};

struct Bully : Actor {
#ifdef PATCHED
    virtual int Taunt() const;
    int extra = 6;
#endif
    virtual int Grudge() const;
    int grudge = 4;
};

int Actor::Health() const { return health; }
int Actor::Armour() const { return armour; }
int Bully::Grudge() const { return grudge + puts("a grudge"); }
#ifdef PATCHED
int Bully::Taunt() const { return printf("%d taunts", extra); }
#endif

NOINLINE Actor* Spawn(bool bully) { return bully ? new Bully : new Actor; }

extern "C" int start() { return Greet() + Warn() + Reward(3) + Spawn(true)->Health(); }
