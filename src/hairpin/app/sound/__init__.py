"""Sound, made from the physics: what is heard, the loops for it, their mixer and the speaker."""
