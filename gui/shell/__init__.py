"""The frame around the panels: menus, toolbar, status, notices and look."""
