"""How well, and how like people, agents play."""
