"""What every other package stands on: vectors, errors, files, settings and the compiler."""
