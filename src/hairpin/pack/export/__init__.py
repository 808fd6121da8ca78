"""`hairpin export`: a race and the core, with a binding for C, C# or JavaScript."""
