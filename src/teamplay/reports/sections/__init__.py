"""The sections of a report. Each gives its parts, or none where the runs hold nothing for it."""
