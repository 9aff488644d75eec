// The demo's counterparts of the engine's object model, for `workbench verify` to check it against.
// They have the slot counts and field offsets that Bully's classes are known to have. The code is ours.
#pragma once

#include "runtime.h"

// A slot that the engine does not recreate.
#define SLOT(number) \
    virtual int Slot##number() { return number; }
#define GAP(from, to) char gap##from[to - from]

struct CTimer {
    static float ms_fTimeStep;
};

class CPlaceable {
public:
    CPlaceable();
    virtual ~CPlaceable();
    bool IsWithinArea(float x1, float y1, float x2, float y2);

    float position[3];
    float heading;
};

class CEntity : public CPlaceable {
public:
    enum Type { Nothing, Building, Vehicle, Ped, Object };

    explicit CEntity(Type type);
    SLOT(1) SLOT(2) SLOT(3) SLOT(4) SLOT(5)
    virtual void SetStatus(unsigned char status);
    SLOT(7) SLOT(8) SLOT(9) SLOT(10) SLOT(11) SLOT(12) SLOT(13) SLOT(14) SLOT(15)
    SLOT(16) SLOT(17) SLOT(18) SLOT(19) SLOT(20) SLOT(21) SLOT(22) SLOT(23) SLOT(24)
    SLOT(25) SLOT(26) SLOT(27) SLOT(28) SLOT(29) SLOT(30) SLOT(31) SLOT(32) SLOT(33)
    int GetType();
    bool BelongsInMovingList();

    GAP(0x14, 0x28);
    int isStatic;
    GAP(0x2c, 0x58);
    int isBigBuilding;
    GAP(0x5c, 0xac);
    int awaitsCollision;
    GAP(0xb0, 0xf0);
    int joinsMovingList;
    GAP(0xf4, 0x108);
    unsigned char type : 3;
    unsigned char status : 5;
    short scanCode;
    GAP(0x10c, 0x10e);
    short modelId;
    GAP(0x110, 0x120);
};

class CBuilding : public CEntity {
public:
    CBuilding();
    virtual bool IsTreadable() { return false; }
};

class CPhysical : public CEntity {
public:
    explicit CPhysical(Type type);
    SLOT(34) SLOT(35) SLOT(36)
    virtual void ApplyMoveSpeed();
    SLOT(38) SLOT(39) SLOT(40) SLOT(41)

    float moveSpeed[3];
};

class CObject : public CPhysical {
public:
    CObject();

    GAP(0x12c, 0x22c);
};

class CVehicle : public CPhysical {
public:
    CVehicle();
    SLOT(42) SLOT(43) SLOT(44) SLOT(45) SLOT(46) SLOT(47) SLOT(48) SLOT(49) SLOT(50)
    SLOT(51) SLOT(52) SLOT(53) SLOT(54) SLOT(55) SLOT(56) SLOT(57) SLOT(58) SLOT(59)
};

class CBike : public CVehicle {
public:
    CBike();

    float lean;
};

class CPed : public CPhysical {
public:
    CPed();
    SLOT(42) SLOT(43) SLOT(44) SLOT(45)
    bool IsPlayer();

    GAP(0x12c, 0x1310);
    int pedType;
    GAP(0x1314, 0x1ca4);
    float maxHealth;
    float minHealth;
    GAP(0x1cac, 0x1cb8);
    float health;
};

class CPlayerPed : public CPed {
public:
    CPlayerPed();
    SLOT(46)

    GAP(0x1cbc, 0x1f44);
};

#undef GAP
#undef SLOT
