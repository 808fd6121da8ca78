"""Small SVG drawings and line charts."""
