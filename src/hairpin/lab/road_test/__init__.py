"""The proving ground: driving a car through manoeuvres, and measuring it."""
