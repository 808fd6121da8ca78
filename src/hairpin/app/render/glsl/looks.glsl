// The patterns of scenery, as content/scenery/faces.py explains them.
const int PLAIN = 0, WALL = 1, SIGN = 2, LAMP = 3, PAINT = 4, CHEQUER = 5, ROAD = 6, TRAIL = 7;
const int KERB = 8, HARD = 9, PAD = 10, LOOSE = 11, LAWN = 12, LAND = 13;
