"""Ways to train a teammate. Each is a short file that says where its partners come from."""
