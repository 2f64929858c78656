"""Pickles name only public classes and carry the versioned archive, so that they outlive any internal change."""

from .errors import InputError


def expose_at_top_level[T: type](cls: T) -> T:
    """Make `pickle` refer to the class as `fastfca.<name>`, not by the module that defines it."""
    cls.__module__ = "fastfca"
    return cls


def make_released_pickle_error(location: str | None = None) -> InputError:
    hint = "If fastfca 0.1.0 wrote it, run: fastfca migrate OLD.pickle -o NEW"
    return InputError("this is a pickle", location=location, hint=hint)
