// The shapes of particles, as content/particles.py explains them.
const int CLOUD = 0, STONE = 1, FIRE = 2, SPARK = 3, FLAKE = 4, STAR = 5;
