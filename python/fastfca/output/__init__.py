"""Writing results. Whatever the format, a user's text stays text."""
