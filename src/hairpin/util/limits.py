"""The largest values that hairpin accepts. Each lies far beyond real use."""

MAX_COORDINATE = 1e8  # m: a float64 still resolves 15 nanometres here
MAX_SPEED = 2_000.0  # m/s, for a car that is placed by hand
MAX_SPIN = 200.0  # rad/s, likewise
MAX_FORCE = 1e9  # N, or N·m
MAX_CARS = 2_000_000
MAX_TRIANGLES = 20_000_000
MIN_HZ, MAX_HZ = 30, 2000
