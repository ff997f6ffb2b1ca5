"""The parts that a cell is built from: arm, tool, connector, fixtures and cable."""
