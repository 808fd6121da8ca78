// Patterns that are averaged over each pixel, so that they fade with distance and never shimmer.

float footprint(float x) {
    return max(fwidth(x), 1e-4);
}

// The share of the pixel in which x is between two values.
float band(float x, float low, float high) {
    float width = footprint(x);
    return clamp((min(x + 0.5 * width, high) - max(x - 0.5 * width, low)) / width, 0.0, 1.0);
}

// The share in which the fraction of x is under `duty`: the slope of that pulse's integral.
float stripes(float x, float duty) {
    float width = 1.3 * footprint(x);
    vec2 ends = fract(x) + vec2(-0.5, 0.5) * width;
    vec2 integral = floor(ends) * duty + min(fract(ends), duty);
    return mix((integral.y - integral.x) / width, duty, smoothstep(0.5, 1.0, width));
}
