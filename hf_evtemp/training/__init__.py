"""One training loop for every model, driven by recipe files."""
