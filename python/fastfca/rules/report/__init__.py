"""The HTML report of a rule set."""
