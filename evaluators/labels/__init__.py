"""What a label is: its spelling, its sets, its id, and its place in a taxonomy and in the reference."""
