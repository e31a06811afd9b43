"""Reading what users bring: labels, rows, base learners. No method lives here."""
