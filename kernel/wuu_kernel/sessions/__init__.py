"""Running sessions: from a claimed turn, through its driver, to the people who watch."""
