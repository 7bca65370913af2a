"""The gate's stage `ct`: no branch and no address in libbec's default functions depends on a secret."""

from taucheck.constant_time.stage import jobs

__all__ = ["jobs"]
