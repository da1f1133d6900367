"""Alert rules, episodes, diagnosis and notification."""
