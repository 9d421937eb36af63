"""What kind of file something is: a secret, a lock file, or a picture and its like."""

import re
from fnmatch import translate
from pathlib import PurePath

from allheard.core.patterns import lazy_pattern


def _named(globs: str) -> re.Pattern[str]:
    return lazy_pattern("|".join(map(translate, globs.split())), re.IGNORECASE)


_KEYS = _named(
    ".env .env[._-]* *.env .envrc .envrc.* .flaskenv .dev.vars .dev.vars.* .secrets .secrets.* "
    "*.pem *.key *.p8 *.p12 *.pfx *.pkcs12 *.jks *.keystore *.keytab *.ppk *.kdbx *.ovpn *.secret *.secrets "
    "id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key secring.* wg[0-9].conf "
    ".netrc _netrc .npmrc .pypirc .pgpass pgpass.conf .pg_service.conf .my.cnf .mylogin.cnf .htpasswd "
    ".git-credentials .dockercfg .dockerconfigjson .s3cfg .boto .databrickscfg rclone.conf .authinfo "
    ".vault-token .vault[_-]pass* vault[_-]pass vault[_-]pass*.txt .terraformrc terraform.rc "
    "*.tfvars *.tfvars.json *.pkrvars.hcl *.tfstate *.tfstate.* *.publishsettings local.settings.json "
    "kubeconfig kubeconfig[._-]* *[._-]kubeconfig credentials .credentials .*_history"
)
_SETTINGS_WITH_KEYS = lazy_pattern(
    r"(?:(?:.*[._-])?(?:secrets?|credentials|kubeconfig)(?:\..+|[_-](?:dev|prod|stag|local|test)\w*)?"
    r"|client_secret.*|.*service[_-]?account[_-]?key.*|.*-adminsdk-.*)"
    r"\.(?:json|ya?ml|toml|ini|cfg|conf|properties|csv|txt)|.*service[_-]?account.*\.json",
    re.IGNORECASE,
)
_KEY_FOLDERS = frozenset((".ssh", ".aws", ".azure", ".gnupg", ".kube", ".env", ".secrets"))
_KEY_PATHS = frozenset(
    (".git/config", ".docker/config.json", "gh/hosts.yml", ".m2/settings.xml", ".codex/auth.json")
)
_COPY = lazy_pattern(r"(?:~|\.(?:bak|backup|old|orig|save|swp))+$", re.IGNORECASE)
_TEMPLATE = lazy_pattern(r"[._-](?:example|sample|template|tmpl|tpl|dist|j2|schema)(?:\.\w+)?$|\.pub$", re.I)
_SHELL = lazy_pattern(r"\.(?:sh|bash|zsh|fish|ps1|bat|cmd)$", re.IGNORECASE)
_CODE = lazy_pattern(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kts?|scala|swift|dart|[ch](?:pp)?|cc|cs|exs?|lua|tf"
    r"|sql|html?|css|md|rst)$",
    re.IGNORECASE,
)
_LOCKS = _named(
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock poetry.lock "
    "uv.lock pdm.lock Pipfile.lock pylock.toml pylock.*.toml pixi.lock conda-lock.yml Cargo.lock go.sum "
    "go.work.sum Gemfile.lock composer.lock mix.lock pubspec.lock Podfile.lock Package.resolved flake.lock "
    "packages.lock.json paket.lock gradle.lockfile .terraform.lock.hcl Chart.lock renv.lock conan.lock "
    "MODULE.bazel.lock stack.yaml.lock"
)
_MEDIA = lazy_pattern(
    r"\.(?:a?png|jpe?g|gif|webp|avif|hei[cf]|jxl|bmp|tiff?|ico|icns|cur|psd|tga|woff2?|[ot]tf|ttc|eot"
    r"|mp[34]|wav|og[agv]|opus|flac|aac|aiff?|midi?|m4[av]|mov|avi|mkv|webm|mpe?g|wm[av])$",
    re.IGNORECASE,
)


def holds_keys(path: PurePath, *, folder: bool = False) -> bool:
    """Source code and templates do not, whatever they are called: they are read, with keys masked."""
    if folder:
        return not _KEY_FOLDERS.isdisjoint(part.lower() for part in path.parts)
    name = _COPY.sub("", path.name)
    is_script = _SHELL.search(name) and not name.lower().startswith((".env", ".secrets"))
    if is_script or _CODE.search(name) or _TEMPLATE.search(name):
        return False
    return (
        bool(_KEYS.match(name) or _SETTINGS_WITH_KEYS.fullmatch(name))
        or f"{path.parent.name}/{name}".lower() in _KEY_PATHS
        or holds_keys(path.parent, folder=True)
    )


def is_lock(path: PurePath) -> bool:
    return bool(_LOCKS.match(path.name))


def is_media(path: PurePath, start: bytes) -> bool:
    """A picture, font, sound or video is known by its first bytes, else by its extension."""
    import filetype  # type: ignore[import-untyped]

    # An interpreter may skip a picture's first bytes.
    if _CODE.search(path.name) or _SHELL.search(path.name):
        return False
    if kind := start and filetype.guess_mime(start):
        return str(kind).startswith(("image/", "audio/", "video/", "font/", "application/font-"))
    return bool(_MEDIA.search(path.name))
