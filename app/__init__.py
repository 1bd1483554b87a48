"""The HTTP service, its dashboard and the command line."""
