"""One oracle for any JSON API over HTTP; the presets are descriptions that it reads."""
