"""The shipped controllers, and what hosts a user's."""
