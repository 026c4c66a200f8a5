"""What people would write without docmt. Each prints its result as JSON."""
