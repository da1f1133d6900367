"""Reading users' files and tables, as people really save them."""
