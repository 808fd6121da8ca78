"""The panels: the maths of the tyres, engine and drag; plots; and tuning."""
