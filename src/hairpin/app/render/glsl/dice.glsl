// Three numbers from 0 to 1 that seem random, for a cell of a grid.
vec3 dice(ivec3 cell) {
    uint bits = uint(cell.x) * 73856093u ^ uint(cell.y) * 19349663u ^ uint(cell.z) * 83492791u;
    bits = (bits ^ bits >> 15) * 2246822519u;
    bits = (bits ^ bits >> 13) * 3266489917u;
    return vec3(uvec3(bits >> 2, bits >> 12, bits >> 22) & 1023u) / 1023.0;
}
