"""What the scores would be if every row had its label."""
