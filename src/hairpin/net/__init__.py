"""Racing over a network: the server, the client, and what they say to each other."""
