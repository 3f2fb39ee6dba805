"""`python -m voxca`, the same as the `voxca` command."""

import sys

from voxca.cli import main

sys.exit(main())
