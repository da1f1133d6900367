"""What a warehouse remembers of its runs, and who may write to it."""
