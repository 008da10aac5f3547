"""From settings to jobs, and from their results to a run folder."""
