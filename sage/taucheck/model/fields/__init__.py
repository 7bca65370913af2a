"""The field algorithms. `spec/field-algorithms.md` lists them with their sources and costs."""
