"""The system service: installing it, finding it and pausing it."""
