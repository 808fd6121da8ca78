"""Engine, clutch, gearbox and differentials, and the drivetrain that joins them."""
