"""The head-up display: what a driver needs to know, drawn over the scene."""
