"""What a controller is made of: its modules, the files that it reads, and a script's objects."""
