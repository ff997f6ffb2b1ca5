"""How the nodes send and receive messages."""
