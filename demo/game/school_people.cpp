#include "school.h"

namespace {

// school_lessons.cpp has another class of this name.
class Timer : public school::Ticker {
public:
    explicit Timer(school::Student* student) : student(student), warnings(0), hour(23) {}
    void Tick(float) override {
        if (school::g_Minutes > hour * 60) Warn();
    }
    NOINLINE virtual void Warn() {
        if (++warnings > 2) school::Detain(student, warnings);
    }

    school::Student* student;
    int warnings;
    int hour;
};

}  // namespace

namespace school {

int g_Detentions;

NOINLINE Ticker* NewCurfewTimer(Student* student) { return new Timer(student); }

NOINLINE Member::Member() : name("Nobody"), position{} {}
NOINLINE Member::~Member() { printf("%s goes home\n", name); }
const char* Member::Greeting() const { return "Good morning"; }
NOINLINE void Member::Walk(float x, float y) {
    position.x += x;
    position.y += y;
}
int Member::Respect() const { return position.z > 3 ? 2 : 1; }
NOINLINE void Member::Rename(const char* to) { name = to; }

NOINLINE Student::Student() : money(500), attending(nullptr) {}
NOINLINE const char* Student::Greeting() const { return money > 0 ? "Hey" : "Got any change?"; }
void Student::Attend(Lesson* lesson) {
    attending = lesson;
    Walk(lesson->room.x, lesson->room.y);
}
NOINLINE void Student::Pay(int cents) { money = money > cents ? money - cents : 0; }

NOINLINE Staff::Staff() : patience(1) {}
void Staff::Punish(Student* student) {
    patience *= 0.5f;
    student->Pay(100);
}
int Staff::Wage() const { return 3; }

NOINLINE Prefect::Prefect() : caught(0), beat(0) { Rename("Prefect"); }
NOINLINE Prefect::~Prefect() { g_Detentions -= caught; }
void Prefect::Punish(Student* student) { caught += Detain(student, 2); }
NOINLINE int Prefect::Respect() const { return caught + 5; }
void Prefect::Patrol(float minutes) {
    beat += minutes;
    Walk(beat, patience);
}

NOINLINE void Guest::Walk(float x, float y) {
    if (pass > 0) Member::Walk(x, y);
}

NOINLINE hall::Locker::Locker() : owner(nullptr), dents(0), open(false) {}
NOINLINE hall::Locker::~Locker() {
    if (open) puts("A locker was left open");
}
int hall::Locker::Shelves() const { return 3; }
NOINLINE bool hall::Locker::Lock::Opens(int guess) const { return guess == combination; }
NOINLINE bool hall::Locker::Pick(int guess) {
    open = lock.Opens(guess);
    if (!open) ++dents;
    else if (owner) owner->Pay(Shelves() * 25);
    return open;
}

NOINLINE Member* Enrol(int kind) {
    if (kind == 0) return new Student;
    if (kind < 10) return new Staff;
    if (kind < 100) return new Prefect;
    return new Guest;
}

NOINLINE void Expel(Member* member) {
    puts(member->Greeting());
    delete member;
}

NOINLINE int Fine(Student* student, int hours) {
    student->Pay(hours * 50);
    return student->money;
}

// Ends in a tail call, and is no thunk.
NOINLINE int Detain(Student* student, int hours) {
    ++g_Detentions;
    return Fine(student, hours);
}

}  // namespace school
