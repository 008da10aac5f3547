"""Games: the protocol, its conformance check, and the games that come with teamplay."""
