"""How the decorators of `base/compiler.py` do their work. No formula needs to know."""
