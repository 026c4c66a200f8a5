"""What a segment is to be shown: its retrieved context, and its condensed note."""
