"""Where the settings and the data live."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    config: Path
    data: Path
    config_named: bool = False
    """The settings file was named outright, so it must exist."""

    @classmethod
    def locate(cls, config: str | Path | None = None, folder: str | Path | None = None) -> "Home":
        """`folder`, else `ALLHEARD_HOME`, else the platform's folders. Never the working directory."""
        if folder := folder or os.environ.get("ALLHEARD_HOME"):
            data = settings = Path(folder).expanduser().absolute()
        else:
            from platformdirs import user_config_path, user_data_path

            data, settings = user_data_path("allheard", False), user_config_path("allheard", False)
        if config is None:
            return cls(settings / "config.toml", data)
        return cls(Path(config).expanduser().absolute(), data, config_named=True)

    @property
    def database(self) -> Path:
        return self.data / "allheard.db"

    @property
    def log(self) -> Path:
        return self.data / "recovery.log"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def locks(self) -> Path:
        return self.data / "locks"
