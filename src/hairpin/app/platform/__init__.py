"""The window, the main loop, ImGui's back end and the input devices."""
