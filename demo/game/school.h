// The school day: lessons, the bell, the people who attend and their lockers.
// Between them these classes have every shape of layout that the workbench has to recover.
#pragma once

#include "runtime.h"

namespace school {

extern int g_Day;
extern int g_Detentions;
extern float g_Minutes;
extern const wchar_t* g_Banner;

struct Spot {
    float x, y, z;
};

// An empty base, which takes no room.
struct Unique {
    Unique() = default;
    Unique(const Unique&) = delete;
};

// A base with data and no vtable, which MSVC moves behind the bases that have one.
struct Tagged {
    int tag = 0;
    short group = -1;
};

class Ticker {
public:
    Ticker();
    virtual ~Ticker();
    virtual void Tick(float minutes) = 0;
    virtual bool IsPaused() const;
    void Link(Ticker* after);

    Ticker* next;
    int ticks;
};

// MSVC puts the overloads of a name side by side, in reverse.
class Listener {
public:
    virtual void Hear(int bell);
    virtual int Priority() const = 0;
    virtual void Hear(float volume);
    virtual void Forget();
    virtual void Hear(const char* words);

    int heard = 0;
};

// An interface whose own vtable is not in the executable.
class __declspec(novtable) Graded {
public:
    virtual int Grade() const = 0;
    virtual void Resit() = 0;
};

class Lesson : public Ticker, Unique {
public:
    Lesson(const char* title, float length);
    ~Lesson() override;
    void Tick(float minutes) override;
    virtual const wchar_t* Subject() const = 0;
    virtual int Reward() const;
    float Progress() const;
    void Restart();

    const char* title;
    float length;
    float elapsed;
    bool passed;
    Spot room;
};

class ArtLesson : public Lesson {
public:
    ArtLesson() : Lesson("Art", 40) {}
    const wchar_t* Subject() const override;
    int Reward() const override;

    int strokes = 12;
};

class ChemistryLesson : public Lesson, public Graded {
public:
    explicit ChemistryLesson(int level);
    void Tick(float minutes) override;
    const wchar_t* Subject() const override;
    int Grade() const override;
    void Resit() override;
    virtual void Explode();
    void Heat(float degrees);

    float temperature;
    int level;
    short spills;
};

class GymLesson : public Tagged, public Lesson, public Listener {
public:
    GymLesson();
    ~GymLesson() override;
    const wchar_t* Subject() const override;
    int Priority() const override;
    void Hear(float volume) override;
    virtual void Score(int points);
    virtual void Whistle();
    virtual void Score(int points, int team);

    int scores[2];
};

// Its double aligns it to eight bytes, which also pads the vtable pointer on x86.
class Bell {
public:
    Bell();
    virtual ~Bell();
    virtual void Ring(Listener* listener);
    void Wind(double turns);

    double spring;
    int rings;
};

template <class Item, int Capacity>
class Roster {
public:
    virtual ~Roster() {}
    NOINLINE virtual bool Add(Item item) {
        if (count == Capacity) return false;
        items[count++] = item;
        return true;
    }
    NOINLINE virtual int Room() const { return Capacity - count; }

    int count = 0;
    Item items[Capacity];
};

class Timetable : public Ticker {
public:
    Timetable();
    ~Timetable() override;
    void Tick(float minutes) override;
    Lesson* Begin(int period);

    Lesson* current;
    Bell bell;
    Roster<Lesson*, 6> lessons;
    Roster<float, 4> marks;
    Listener* monitor;
};

class Member {
public:
    Member();
    virtual ~Member();
    virtual const char* Greeting() const;
    virtual void Walk(float x, float y);
    virtual int Respect() const;
    void Rename(const char* to);

    const char* name;
    Spot position;
};

// It has a constructor and overrides a function of its virtual base, so it has a vtordisp.
class Student : public virtual Member {
public:
    Student();
    const char* Greeting() const override;
    virtual void Attend(Lesson* lesson);
    void Pay(int cents);

    int money;
    Lesson* attending;
};

class Staff : public virtual Member {
public:
    Staff();
    virtual void Punish(Student* student);
    virtual int Wage() const;

    float patience;
};

class Prefect : public Student, public Staff {
public:
    Prefect();
    ~Prefect() override;
    void Punish(Student* student) override;
    int Respect() const override;
    virtual void Patrol(float minutes);

    int caught;
    float beat;
};

// It adds no virtual function, so it starts with the pointer to its virtual base's offset.
class Guest : public virtual Member {
public:
    void Walk(float x, float y) override;

    int pass = 7;
};

namespace hall {

class Locker {
public:
    class Lock {
    public:
        virtual bool Opens(int guess) const;

        int combination = 1234;
    };

    Locker();
    virtual ~Locker();
    virtual int Shelves() const;
    bool Pick(int guess);

    Student* owner;
    Lock lock;
    unsigned char dents;
    bool open;
};

}  // namespace hall

extern Timetable* g_Timetable;

const char* DayName(int day);
Ticker* NewLessonTimer(float minutes);
Ticker* NewCurfewTimer(Student* student);
Member* Enrol(int kind);
void Expel(Member* member);
int Detain(Student* student, int hours);

}  // namespace school
