"""Incidents: from the rules to the diagnosis, the review queue and the notification."""
