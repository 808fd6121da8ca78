"""The `hairpin` command: thin modules that read the options and print the results."""
