"""Converting the pickles of version 0.1.0 to saved files."""
