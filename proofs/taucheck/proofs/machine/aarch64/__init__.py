"""AArch64 under the procedure call standard, AAPCS64."""
