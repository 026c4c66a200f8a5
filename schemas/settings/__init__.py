"""Every setting, declared once. The command line, YAML files and Python all use these models."""
