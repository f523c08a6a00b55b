// Gravity among a few bodies in double precision, and a matrix product in single precision.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 10
#endif
#ifndef SHRINK
#define SHRINK 0
#endif

enum { BODIES = 16, AXES = 3, ORDER = 48 >> SHRINK / 2 };

static double position[BODIES][AXES], velocity[BODIES][AXES];
static float matrix[ORDER][ORDER], square[ORDER][ORDER];

static void attract(int a, int b, double step) {
  double offset[AXES];
  double squared = 0.01;
  for (int axis = 0; axis < AXES; axis++) {
    offset[axis] = position[b][axis] - position[a][axis];
    squared += offset[axis] * offset[axis];
  }
  const double pull = step / (squared * sqrt(squared));
  for (int axis = 0; axis < AXES; axis++) {
    velocity[a][axis] += offset[axis] * pull;
    velocity[b][axis] -= offset[axis] * pull;
  }
}

static void advance(double step) {
  for (int a = 0; a < BODIES; a++) {
    for (int b = a + 1; b < BODIES; b++) attract(a, b, step);
    for (int axis = 0; axis < AXES; axis++) position[a][axis] += step * velocity[a][axis];
  }
}

static float square_matrix(int seed) {
  float largest = 0;
  for (int i = 0; i < ORDER * ORDER; i++) matrix[i / ORDER][i % ORDER] = (float)((i + seed) % 97 - 48) / 7;
  for (int row = 0; row < ORDER; row++) {
    for (int column = 0; column < ORDER; column++) {
      float sum = 0;
      for (int k = 0; k < ORDER; k++) sum += matrix[row][k] * matrix[k][column];
      square[row][column] = sum;
      if (fabsf(sum) > largest) largest = fabsf(sum);
    }
  }
  return largest + square[seed % ORDER][0];
}

int main(void) {
  uint32_t sum = 0;
  for (int i = 0; i < BODIES * AXES; i++) position[i / AXES][i % AXES] = sin(i * i);
  for (int round = 0; round < 5 * SCALE; round++) {
    for (int step = 0; step < 100 >> SHRINK; step++) advance(1e-4);
    sum = sum * 31 + (uint32_t)(int32_t)(position[round % BODIES][0] * 1e6) + (uint32_t)square_matrix(round);
  }
  printf("floating %08lx\n", (unsigned long)sum);
  return 0;
}
