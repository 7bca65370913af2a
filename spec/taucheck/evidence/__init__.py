"""The record that every check gives, the stages that give it, and its store."""
