import sys

from qpole.cli import main

sys.exit(main())
