"""`python -m handful.cli`, for where the `handful` command is not on the path."""

from .main import main

raise SystemExit(main())
