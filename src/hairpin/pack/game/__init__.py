"""What a game's folder holds and needs, whatever it is packed for."""
