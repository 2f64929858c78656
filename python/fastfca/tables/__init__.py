"""Typed columns with names: tables from dataframes and rows, and parsing their cells."""
