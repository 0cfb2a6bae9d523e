"""The f-divergences and their conjugates."""
