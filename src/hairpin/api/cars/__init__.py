"""`Car`, `Fleet` and `Wheel`: what a program reads from cars, and asks of them."""
