// Heat spreads over a plate, on OpenMP's threads.
#include <stdio.h>

enum { SIDE = 400, STEPS = 100 };

static double plates[2][SIDE][SIDE];

int main(void) {
  for (int x = 0; x < SIDE; x++) plates[0][0][x] = plates[1][0][x] = 100;
  for (int step = 0; step < STEPS; step++) {
    double(*const from)[SIDE] = plates[step % 2], (*const to)[SIDE] = plates[1 - step % 2];
#pragma omp parallel for
    for (int y = 1; y < SIDE - 1; y++) {
      for (int x = 1; x < SIDE - 1; x++)
        to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) / 4;
    }
  }
  printf("%f\n", plates[0][5][SIDE / 2]);
}
