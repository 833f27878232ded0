"""Where the stand-alone app starts."""

import os
import sys


def _restore_environment() -> None:
    """The bundle points these at its own libraries, which would break a browser or viewer that the app starts."""
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
        os.environ["LD_LIBRARY_PATH"] = original


if __name__ == "__main__":
    _restore_environment()
    if folder := os.environ.get("EARWITNESS_SELF_TEST"):
        import self_test

        sys.exit(self_test.main(folder))

    from earwitness.__main__ import main

    main()
