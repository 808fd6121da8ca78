"""The screens: the menu, driving, replays and online races."""
