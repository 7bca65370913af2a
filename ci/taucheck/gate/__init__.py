"""Runs the stages, holds them to their duty, and gives the verdict."""
