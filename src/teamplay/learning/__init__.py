"""One rollout and one PPO, and the loop that trains with them."""
