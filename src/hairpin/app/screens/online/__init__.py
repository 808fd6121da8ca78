"""Racing on a server, in the window: joining it, its lobby, and its races."""
