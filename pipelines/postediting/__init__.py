"""`docmt postedit` and `docmt terms`, and what any command needs in order to post-edit."""
