"""How the mathematics is made fast and accurate. A first reading can skip this package."""
