"""What a class's score rests on, and which business figures move with it."""
