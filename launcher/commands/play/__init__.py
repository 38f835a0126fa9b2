"""The game in a terminal. Nothing here is public: use `launcher play`."""
