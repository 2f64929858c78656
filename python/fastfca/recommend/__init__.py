"""Recommenders: what they share, then one module for each."""
