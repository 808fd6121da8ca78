"""The playground: the only home of OpenGL, SDL and ImGui."""
