"""Range-finders: how far it is to the road's edge, to walls and to other cars."""
