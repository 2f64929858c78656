"""Association rules: generating, measuring, ranking and applying them."""
