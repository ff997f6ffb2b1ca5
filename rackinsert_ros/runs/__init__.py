"""Many trials: their settings, the workers that run them, and the folder that stores them."""
