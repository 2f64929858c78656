"""Each paper's steps on dicts, sets and lists, to be read beside the paper.

Users, items, baskets, objects and attributes are indices from 0. Arrays, progress and memory limits belong to
`fastfca.reference.kernels`, which consumes the generators here.
"""
