"""Knowledge of languages that the pools share."""
