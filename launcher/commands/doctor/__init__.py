"""The checks of `launcher doctor`."""
