"""The night's steps. Each is safe to repeat, and finds its own work in the warehouse."""
