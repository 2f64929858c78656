"""From a file to a table: byte streams, file formats and the position of the header."""
