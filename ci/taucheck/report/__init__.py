"""The auditor's view of the stored evidence: a static site, and one entry in the terminal."""
