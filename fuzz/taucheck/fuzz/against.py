"""What a campaign compares answers with. The command line reads this before it loads anything else."""

from enum import StrEnum


class Against(StrEnum):
    BOTH = "both"
    SAGE = "sage"
    BACKENDS = "backends"
