"""teamplay and its fastest peers, timed side by side."""
