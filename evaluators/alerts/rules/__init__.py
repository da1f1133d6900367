"""What raises a signal, and which days it is held against."""
