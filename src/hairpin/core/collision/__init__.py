"""Bodies against each other, walls, platforms and the ground. step.py has the order."""
