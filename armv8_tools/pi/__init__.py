"""The Raspberry Pi: its peripherals, the blink program and the waveform that it makes."""
