"""The work of `launcher setup` and `launcher calibrate`."""
