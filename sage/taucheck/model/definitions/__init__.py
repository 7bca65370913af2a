"""What each operation means, in terms of Sage's own fields, curves and integers."""
