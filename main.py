"""Launch Sapwood from a checkout: uv run main.py"""

from sapwood.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
