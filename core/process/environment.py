"""What a child may see of our environment. Keys are not on the list."""

import os
import shutil
from collections.abc import Iterable

_SYSTEM = "PATH HOME USER LOGNAME LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES TZ TMPDIR"
_FOLDERS = "XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR"
_KEYRING = "DBUS_SESSION_BUS_ADDRESS"
_WINDOWS = (
    "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH "
    "APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES"
)
_PROXIES = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy"
_CERTIFICATES = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE"
_ALLOWED = " ".join((_SYSTEM, _FOLDERS, _KEYRING, _WINDOWS, _PROXIES, _CERTIFICATES)).split()


def environment(pass_env: Iterable[str] = ()) -> dict[str, str]:
    """The allowed variables that are set, and those of `pass_env`."""
    return {name: os.environ[name] for name in (*_ALLOWED, *pass_env) if name in os.environ}


def find_program(name: str) -> str | None:
    """The absolute path of a program, which stays right in another working directory."""
    found = shutil.which(os.path.expanduser(name))
    return os.path.abspath(found) if found else None
