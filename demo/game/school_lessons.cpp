#include "school.h"

namespace {

// school_people.cpp has another class of this name.
class Timer : public school::Ticker {
public:
    explicit Timer(float minutes) : left(minutes) {}
    void Tick(float minutes) override {
        left -= minutes;
        if (left < 0) school::g_Banner = L"Class dismissed";
    }

    float left;
};

}  // namespace

namespace school {

int g_Day;
float g_Minutes = 480;
const wchar_t* g_Banner = L"Welcome to the Académie";
Timetable* g_Timetable;

NOINLINE Ticker* NewLessonTimer(float minutes) { return new Timer(minutes); }

NOINLINE const char* DayName(int day) { return day % 7 < 5 ? "School day" : "Weekend"; }

NOINLINE Ticker::Ticker() : next(nullptr), ticks(0) {}
NOINLINE Ticker::~Ticker() {
    if (next) printf("A ticker left its chain after %d ticks\n", ticks);
}
bool Ticker::IsPaused() const { return ticks < 0; }
NOINLINE void Ticker::Link(Ticker* after) {
    next = after->next;
    after->next = this;
}

void Listener::Hear(int bell) { heard += bell; }
void Listener::Hear(float volume) { heard += volume > 0.5f; }
void Listener::Hear(const char* words) { heard += int(strlen(words)); }
void Listener::Forget() { heard = 0; }

NOINLINE Lesson::Lesson(const char* title, float length)
    : title(title), length(length), elapsed(0), passed(false), room{10, 20, 0} {}
NOINLINE Lesson::~Lesson() { printf("%s is over\n", title); }
NOINLINE void Lesson::Tick(float minutes) {
    ++ticks;
    elapsed += minutes;
    if (Progress() >= 1) {
        passed = Reward() > 0;
        g_Banner = Subject();
    }
}
// The linker folds this with Staff::Wage and hall::Locker::Shelves.
int Lesson::Reward() const { return 3; }
NOINLINE float Lesson::Progress() const { return elapsed / length; }
NOINLINE void Lesson::Restart() {
    elapsed = 0;
    passed = false;
}

const wchar_t* ArtLesson::Subject() const { return L"Still life"; }
int ArtLesson::Reward() const { return strokes * 5; }

NOINLINE ChemistryLesson::ChemistryLesson(int level)
    : Lesson("Chemistry", 45), temperature(20), level(level), spills(0) {}
void ChemistryLesson::Tick(float minutes) {
    Heat(minutes * 1.5f);
    Lesson::Tick(minutes);
}
const wchar_t* ChemistryLesson::Subject() const { return L"Acids and bases"; }
int ChemistryLesson::Grade() const { return level * 10 - spills; }
void ChemistryLesson::Resit() {
    spills = 0;
    Restart();
}
void ChemistryLesson::Explode() {
    puts("The flask explodes");
    ++spills;
}
NOINLINE void ChemistryLesson::Heat(float degrees) {
    temperature += degrees;
    if (temperature > 100) Explode();
}

NOINLINE GymLesson::GymLesson() : Lesson("Gym", 30), scores{} { tag = 9; }
NOINLINE GymLesson::~GymLesson() { printf("Final score %d to %d\n", scores[0], scores[1]); }
const wchar_t* GymLesson::Subject() const { return L"Dodgeball"; }
int GymLesson::Priority() const { return scores[0] - scores[1]; }
void GymLesson::Hear(float volume) {
    if (volume > 0.9f) Whistle();
    ++heard;
}
void GymLesson::Score(int points) { Score(points, group & 1); }
void GymLesson::Whistle() { puts("The coach blows the whistle"); }
void GymLesson::Score(int points, int team) { scores[team] += points; }

NOINLINE Bell::Bell() : spring(1), rings(0) {}
NOINLINE Bell::~Bell() { printf("The bell rang %d times\n", rings); }
NOINLINE void Bell::Ring(Listener* listener) {
    ++rings;
    if (listener && listener->Priority() >= 0) listener->Hear(rings);
}
NOINLINE void Bell::Wind(double turns) { spring += turns * 0.25; }

NOINLINE Timetable::Timetable() : current(nullptr), monitor(nullptr) { bell.Wind(4); }
NOINLINE Timetable::~Timetable() { delete current; }
void Timetable::Tick(float minutes) {
    g_Minutes += minutes;
    if (!current || current->IsPaused()) return;
    current->Tick(minutes);
    if (current->passed) {
        marks.Add(current->Progress());
        bell.Ring(monitor);
    }
}

// Dense enough to become a jump table.
NOINLINE Lesson* Timetable::Begin(int period) {
    switch (period) {
    case 0:
        puts("Assembly");
        return nullptr;
    case 1:
        current = new ArtLesson;
        break;
    case 2:
        current = new ChemistryLesson(g_Day);
        break;
    case 3:
        g_Banner = L"Lunch in the cafeteria";
        return nullptr;
    case 4: {
        auto* gym = new GymLesson;
        monitor = gym;
        current = gym;
        break;
    }
    case 5:
        ++g_Day;
        puts(DayName(g_Day));
        return nullptr;
    default:
        return current;
    }
    current->Link(this);
    lessons.Add(current);
    return current;
}

}  // namespace school
