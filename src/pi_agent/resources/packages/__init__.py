"""Packages: extensions, skills, templates and themes that are installed and removed as one."""
