"""Writers of the standard result formats."""
