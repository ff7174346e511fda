"""Prints what a bundle's compiled wheels depend on, such as cp311-linux-x86_64."""

import platform
import sys

print(f"cp{sys.version_info.major}{sys.version_info.minor}-{sys.platform}-{platform.machine()}")
