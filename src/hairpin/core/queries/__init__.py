"""Tests of shapes that push nothing: triggers against cars, and rays against everything."""
