#include "entities.h"

namespace {
constexpr int kPlayerType = 13;

bool Between(float value, float a, float b) {
    return a <= b ? a <= value && value <= b : b <= value && value <= a;
}
}  // namespace

float CTimer::ms_fTimeStep = 1;

NOINLINE CPlaceable::CPlaceable() : position{}, heading(0) {}
NOINLINE CPlaceable::~CPlaceable() {}

bool CPlaceable::IsWithinArea(float x1, float y1, float x2, float y2) {
    return Between(position[0], x1, x2) && Between(position[1], y1, y2);
}

NOINLINE CEntity::CEntity(Type kind)
    : isStatic(kind == Building), isBigBuilding(0), awaitsCollision(0),
      joinsMovingList(kind != Building), type(kind), status(0), scanCode(0), modelId(-1) {}

void CEntity::SetStatus(unsigned char value) { status = value; }

int CEntity::GetType() { return type; }

bool CEntity::BelongsInMovingList() { return joinsMovingList && !isStatic && !awaitsCollision; }

NOINLINE CBuilding::CBuilding() : CEntity(Building) {}
NOINLINE CPhysical::CPhysical(Type kind) : CEntity(kind), moveSpeed{} {}

void CPhysical::ApplyMoveSpeed() {
    for (int axis = 0; axis < 3; ++axis) position[axis] += moveSpeed[axis] * CTimer::ms_fTimeStep;
}

NOINLINE CObject::CObject() : CPhysical(Object) {}
NOINLINE CVehicle::CVehicle() : CPhysical(Vehicle) {}
NOINLINE CBike::CBike() : lean(0) {}
NOINLINE CPed::CPed() : CPhysical(Ped), pedType(0), maxHealth(100), minHealth(0), health(100) {}

bool CPed::IsPlayer() { return pedType == kPlayerType; }

NOINLINE CPlayerPed::CPlayerPed() { pedType = kPlayerType; }

// One allocation of each class, from which analysis learns its size.
CPlaceable* CreateEntity(int kind) {
    switch (kind) {
        case 0: return new CBuilding;
        case 1: return new CObject;
        case 2: return new CVehicle;
        case 3: return new CBike;
        case 4: return new CPed;
        case 5: return new CPlayerPed;
        default: return new CPlaceable;
    }
}
