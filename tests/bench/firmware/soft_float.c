/* libgcc's floating point on a core without an FPU: orbits in double precision and a fractal in single. */
#include "bench.h"

#include <math.h>

enum { ROUNDS = 1600, BODIES = 5 };

typedef struct {
    double position[3], velocity[3], mass;
} Body;

static Body bodies[BODIES];

OPAQUE static void attract(Body* a, Body* b, double step) {
    double offset[3], square = 0.01;
    for (int axis = 0; axis < 3; ++axis) {
        offset[axis] = a->position[axis] - b->position[axis];
        square += offset[axis] * offset[axis];
    }
    const double pull = step / (square * sqrt(square));
    for (int axis = 0; axis < 3; ++axis) {
        a->velocity[axis] -= offset[axis] * b->mass * pull;
        b->velocity[axis] += offset[axis] * a->mass * pull;
    }
}

OPAQUE static void advance(double step) {
    for (Body* body = bodies; body < bodies + BODIES; ++body) {
        for (Body* other = body + 1; other < bodies + BODIES; ++other) {
            attract(body, other, step);
        }
        for (int axis = 0; axis < 3; ++axis) {
            body->position[axis] += step * body->velocity[axis];
        }
    }
}

OPAQUE static uint32_t escape_time(float real, float imaginary) {
    uint32_t steps = 0;
    for (float x = 0, y = 0; steps < 40 && x * x + y * y < 4; ++steps) {
        const float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    return steps;
}

int main(void) {
    for (int index = 0; index < BODIES; ++index) {
        bodies[index] = (Body){{index, 0.1 * index, 0}, {0, index ? 3.0 / index : 0, 0.2}, index ? 0.01 : 10};
    }
    uint32_t checksum = 0;
    for (int round = 0; round < ROUNDS; ++round) {
        for (int step = 0; step < 10; ++step) {
            advance(0.001);
        }
        for (int column = 0; column < 64; ++column) {
            checksum = fold(checksum, escape_time(column / 24.0f - 2, (float)round / ROUNDS));
        }
        checksum = fold_float(checksum, (float)bodies[round % BODIES].position[0]);
    }
    return verdict(checksum, 0x01E7A4A9);
}
