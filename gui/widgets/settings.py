"""What the window remembers between runs."""

from PySide6.QtCore import QSettings

from sapwood.model.common.folders import user_folder


def settings() -> QSettings:
    return QSettings(str(user_folder("config") / "window.ini"), QSettings.Format.IniFormat)


def remembered_list(key: str) -> list[str]:
    stored = settings().value(key) or []
    return [stored] if isinstance(stored, str) else [str(entry) for entry in stored]
