"""The functions that read ratings, baskets and contexts from files."""
