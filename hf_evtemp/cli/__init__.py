"""The `evtemp` command: argument parsing only."""
