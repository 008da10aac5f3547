"""Train and test AI teammates that work with a stranger on the first try."""
