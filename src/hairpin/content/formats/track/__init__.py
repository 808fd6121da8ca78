"""One module for each kind of track file. Each reader gives plain data for a `TrackSpec`."""
