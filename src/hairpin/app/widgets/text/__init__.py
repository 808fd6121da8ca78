"""Text in any script, which ImGui cannot lay out: fonts, order, shaping and pixels."""
