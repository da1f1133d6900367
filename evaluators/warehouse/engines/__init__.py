"""One class for each database that can be the warehouse."""
