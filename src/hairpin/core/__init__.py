"""All that happens in a tick, as compiled formulas on plain arrays."""
