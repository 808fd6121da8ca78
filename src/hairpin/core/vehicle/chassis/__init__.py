"""The rigid body, and what is bolted to it: aero, axles, suspension, steering and brakes."""
