"""What every package uses: errors, checks, units, files and settings."""
