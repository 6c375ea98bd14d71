"""From text to events: windows, the network, decoding."""
