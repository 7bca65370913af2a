"""Coverage-guided fuzzing of libbec with libFuzzer."""
