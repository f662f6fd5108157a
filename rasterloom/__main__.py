"""`python -m rasterloom`."""

from rasterloom.cli import main

raise SystemExit(main())
