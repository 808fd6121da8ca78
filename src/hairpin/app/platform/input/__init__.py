"""From keys and game controllers to named actions, and from those to a car's controls."""
