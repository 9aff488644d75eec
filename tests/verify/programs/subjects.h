#pragma once

struct Shape {
    virtual ~Shape();
    virtual int Corners() const;
    virtual void Grow(int steps);
    virtual void Grow(float factor);
    int id = 1;
    float area = 2;
};

struct Labelled {
    virtual int Letters() const;
    int letters = 3;
};

struct Tile : Shape, Labelled {
    int Corners() const override;
    int Letters() const override;
    virtual void Paint(int with);
    virtual void Link(Tile* other);
    int colour = 4;
    bool glazed = true;
    Tile* next = nullptr;
};
