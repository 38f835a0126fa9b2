"""What goes into `launcher report`. Internal."""
