"""The page's "Launcher" screen, where a parent looks after the box. It needs no match. Internal."""
