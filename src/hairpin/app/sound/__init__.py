"""Sound, synthesised from the physics: the listener, waveforms, mixer and output."""
