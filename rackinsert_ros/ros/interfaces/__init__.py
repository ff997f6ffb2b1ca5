"""The topics and services that the simulator offers to other nodes."""
