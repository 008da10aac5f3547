"""The one format for episodes, whoever played them."""
