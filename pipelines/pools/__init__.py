"""What carries a backlog through the actors, in this process or on Ray."""
