"""From a model's sources to the rows of the days that changed."""
