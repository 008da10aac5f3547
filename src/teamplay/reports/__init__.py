"""From run folders to a report: one HTML page, its summary, and each table as CSV and LaTeX."""
