"""`Ratings` and `Baskets`, and which ratings count as liked."""
