// The patterns of scenery, as content/scenery/faces.py explains them.
const int PLAIN = 0, WALL = 1, SIGN = 2, LAMP = 3, WINDOWS = 4, LIGHT = 5, PAINT = 6, CHEQUER = 7;
const int ROAD = 8, TRAIL = 9, KERB = 10, HARD = 11, PAD = 12, LOOSE = 13, LAWN = 14, LAND = 15;
