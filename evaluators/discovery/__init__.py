"""Finding classes that have no name yet, in the vectors of the logs."""
