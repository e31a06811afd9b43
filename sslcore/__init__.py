"""Semi-supervised learning, written to be read beside chapter 48.

The public names are listed in ``__init__.pyi``; each is imported on first use.
"""

import lazy_loader

__version__ = "0.2.1"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
