"""Line diagrams of lattices, as SVG, TikZ and DOT."""
