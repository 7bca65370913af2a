"""Where the user's settings for conda or mamba say that a channel is."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from platformdirs import user_config_path

from taucheck.spec.errors import CouldNotCheck


def _files() -> Iterator[Path]:
    """In conda's order, in which a later file overrides an earlier one."""
    home = Path.home()
    roots = filter(None, map(os.environ.get, ("CONDA_ROOT", "MAMBA_ROOT_PREFIX")))
    folders = [
        "/etc/conda",
        "/var/lib/conda",
        *roots,
        *map(str, (user_config_path("conda"), home / ".conda", home)),
    ]
    for folder in map(Path, filter(None, [*folders, os.environ.get("CONDA_PREFIX")])):
        yield from (folder / name for name in (".condarc", "condarc", ".mambarc"))
        yield from sorted(folder.glob("condarc.d/*.y*ml"))
    yield from map(Path, filter(None, map(os.environ.get, ("CONDARC", "MAMBARC"))))


def _named(channel: str, settings: dict[str, Any]) -> str | None:
    if mirrors := (settings.get("mirrored_channels") or {}).get(channel):
        return str(mirrors[0])
    if base := (settings.get("custom_channels") or {}).get(channel):
        return f"{base.rstrip('/')}/{channel}"
    for address in settings.get("channels") or ():
        if address.rstrip("/").endswith(f"/{channel}"):
            return str(address)
    if alias := settings.get("channel_alias"):
        return f"{alias.rstrip('/')}/{channel}"
    return None


def locate(channel: str) -> str:
    """The address of the user's mirror, or else the channel's name."""
    found = channel
    for path in filter(os.path.isfile, _files()):
        try:
            found = _named(channel, yaml.safe_load(path.read_bytes()) or {}) or found
        except (yaml.YAMLError, AttributeError, KeyError, TypeError):
            raise CouldNotCheck(f"{path} is not a settings file that conda could read") from None
    variables = {
        "channels": os.environ.get("CONDA_CHANNELS", "").replace(",", " ").split(),
        "channel_alias": os.environ.get("MAMBA_CHANNEL_ALIAS") or os.environ.get("CONDA_CHANNEL_ALIAS"),
    }
    return os.path.expandvars(_named(channel, variables) or found)
