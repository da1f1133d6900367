"""The work behind the commands other than the night."""
