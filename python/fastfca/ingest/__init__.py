"""From a table to rating or basket records, with one builder for each layout."""
