"""What the user can ask for. Each module lists its commands; `shell.actions` makes menus of them."""
