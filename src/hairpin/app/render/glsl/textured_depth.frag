// A shadow has the same holes as what casts it.
#include "textured"

void main() {
    if (kept.x > 0.0) base_colour();
}
