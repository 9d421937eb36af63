"""A home says where the settings and the data live."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    config: Path
    data: Path
    usual_config: Path | None = None
    """The usual settings file, where `config` was named outright in its place."""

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
        return cls(Path(config).expanduser().absolute(), data, settings / "config.toml")

    @property
    def config_named(self) -> bool:
        return self.usual_config is not None

    def with_config(self, file: str) -> "Home":
        """The same data with another settings file, or for "" with the usual one."""
        usual = self.usual_config or self.config
        return Home(Path(file), self.data, usual) if file else Home(usual, self.data)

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
    def repairing(self) -> Path:
        """This folder holds a damaged store until its rebuild is complete."""
        return self.data / "repairing"

    @property
    def locks(self) -> Path:
        return self.data / "locks"
