"""One module for each command, with `add_arguments(parser)` and `run(args)`. The commands are public; this is not."""
