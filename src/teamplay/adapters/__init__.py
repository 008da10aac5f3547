"""Our games behind other libraries' interfaces, and our agents in other engines."""
