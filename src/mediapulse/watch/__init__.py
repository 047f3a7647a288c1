"""`mediapulse watch`: grades on each save."""
