"""The `rack` cell: a panel of ports at any tilt, for any connector and any arm."""
